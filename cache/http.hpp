#pragma once

#include <memory>
#include <string>

#include "base/stream.hpp"
#include "base/text.hpp"
#include "cache/route.hpp"

namespace tfprov {

struct HttpRequest {
  std::string url;
  Strings headers{};
  std::string range{};        // As in a Range header: `10-19`, or `-10` for the last ten bytes.
  bool compressible = false;  // The server may compress it on the way, which rules out ranges.
  std::string
      sha256{};  // Of the file, if known. With it, a copy or an earlier run's part may serve.
  bool takes_challenge = false;  // 401 is an answer, not an error.
  Router route = nullptr;
  /// If set, the answer is read whole and may be no larger. Such requests share their connections,
  /// as streams of HTTP/2 where the server has that.
  uint64_t most_bytes = 0;
  bool is_dispensable = false;  // The caller can go without, so a silent server is soon given up.
};

/// A request that has failed.
class HttpError : public Error {
 public:
  HttpError(Diagnostic diagnostic, long status) : Error(std::move(diagnostic)), status_(status) {}

  /// 0 if the server has not answered.
  long status() const { return status_; }
  /// The server does not do what was asked, whatever the file.
  bool is_unsupported() const { return status_ == 400 || status_ == 405 || status_ == 501; }

 private:
  long status_;
};

struct ResponseHead {
  long status = 0;
  std::string url{};  // After redirects.

  std::string etag{};
  std::string last_modified{};
  uint64_t file_size = 0;  // Of the whole file, even for a range; 0 if unknown.
  bool takes_ranges = false;
  bool took_password = false;  // From the address or from .netrc.
  std::string challenge{};     // WWW-Authenticate.
};

struct Response {
  ResponseHead head;
  std::unique_ptr<ByteStream> body;
};

/// Sends a GET and returns when the head has come. The body must be read on this thread; it is
/// resumed if the connection drops. Throws an HttpError, which is NotFound, Refused, or Download
/// once retries are spent. 304 and 416 are returned, and a range may be answered with the whole
/// file.
Response http_get(const HttpRequest& request);

}  // namespace tfprov
