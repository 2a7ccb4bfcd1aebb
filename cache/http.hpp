#pragma once

#include <memory>
#include <string>

#include "base/stream.hpp"
#include "base/text.hpp"

namespace tfprov {

struct HttpRequest {
  std::string url;
  Strings headers{};
  std::string range{};        // As in a Range header: `10-19`, or `-10` for the last ten bytes.
  bool compressible = false;  // The server may compress it on the way, which rules out ranges.
  std::string
      sha256{};  // Of the file, if known. With it, a copy or an earlier run's part may serve.
  bool takes_challenge = false;  // 401 is an answer, not an error.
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
/// resumed if the connection drops. Throws NotFound, Refused, or Download once retries are
/// spent. 304 and 416 are returned.
Response http_get(const HttpRequest& request);

}  // namespace tfprov
