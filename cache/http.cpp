#include "cache/http.hpp"

#include <array>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/process.hpp"
#include "cache/curl.hpp"
#include "cache/url.hpp"

namespace tfprov {
namespace {

constexpr int kAttempts = 4;  // In a row that bring no new bytes.
constexpr size_t kMostBuffered = 256 << 10;

/// The site's, or else the system's, if libcurl was not built for this distribution.
std::optional<std::string> certificate_bundle() {
  if (auto own = environment_variable("SSL_CERT_FILE")) return own;
#ifdef TFPROV_PORTABLE
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (fs::exists(file)) return file;
  }
#endif
  return std::nullopt;
}

/// For how many seconds a server may be silent.
long patience() {
  return static_cast<long>(std::clamp<uint64_t>(
      parse_number(environment_variable("TFPROV_TIMEOUT").value_or("")).value_or(60), 1, 3600));
}

using Multi = std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)>;

/// A multi handle owns its open connections, so the idle ones are kept.
class Multis {
 public:
  /// Never destroyed: threads may outlive `main`.
  static Multis& idle() {
    static auto* const kIdle = new Multis;
    return *kIdle;
  }

  Multi take() {
    const std::lock_guard guard(mutex_);
    if (idle_.empty()) return {TFPROV_CURL(multi_init)(), TFPROV_CURL(multi_cleanup)};
    Multi multi = std::move(idle_.back());
    idle_.pop_back();
    return multi;
  }

  void give_back(Multi multi) {
    const std::lock_guard guard(mutex_);
    idle_.push_back(std::move(multi));
  }

 private:
  Multis() { TFPROV_CURL(global_init)(CURL_GLOBAL_DEFAULT); }

  std::mutex mutex_;
  std::vector<Multi> idle_;
};

/// One attempt at a request, driven by whoever reads it.
class Transfer {
 public:
  explicit Transfer(const HttpRequest& request) {
    easy_ = TFPROV_CURL(easy_init)();
    for (const std::string& line : request.headers) {
      headers_ = TFPROV_CURL(slist_append)(headers_, line.c_str());
    }
    if (easy_ == nullptr || !multi_) throw std::bad_alloc();
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_OPENSOCKETFUNCTION, &Transfer::open_socket);
    set(CURLOPT_OPENSOCKETDATA, this);
    set(CURLOPT_HTTPHEADER, headers_);
    if (!request.range.empty()) set(CURLOPT_RANGE, request.range.c_str());
    set(CURLOPT_USERAGENT, "tfprov");
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    if (request.url.starts_with("https:")) set(CURLOPT_REDIR_PROTOCOLS_STR, "https");
    if (request.compressible) set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_NETRC, long{CURL_NETRC_OPTIONAL});
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, patience());
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, patience());
    set(CURLOPT_BUFFERSIZE, 256L << 10);
    set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_DEBUGFUNCTION, &Transfer::watch);
    set(CURLOPT_DEBUGDATA, this);
    set(CURLOPT_VERBOSE, 1L);
    // As browsers do: behind a lab's firewall, Windows often cannot fetch a revocation list.
    set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
    if (const auto bundle = certificate_bundle()) {
      set(CURLOPT_CAINFO, bundle->c_str());
      set(CURLOPT_PROXY_CAINFO, bundle->c_str());
    }
    TFPROV_CURL(multi_add_handle)(multi_.get(), easy_);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  ~Transfer() {
    TFPROV_CURL(multi_remove_handle)(multi_.get(), easy_);
    TFPROV_CURL(easy_cleanup)(easy_);
    TFPROV_CURL(slist_free_all)(headers_);
    Multis::idle().give_back(std::move(multi_));
  }

  /// Returns when there are bytes to take or the transfer has ended.
  void wait() {
    if (std::exchange(paused_, false)) TFPROV_CURL(easy_pause)(easy_, CURLPAUSE_CONT);
    while (buffer_.empty() && !result_) {
      int count = 0;
      TFPROV_CURL(multi_perform)(multi_.get(), &count);
      if (const CURLMsg* message = TFPROV_CURL(multi_info_read)(multi_.get(), &count)) {
        result_ = message->data.result;
        if (result_ == CURLE_OUT_OF_MEMORY) throw std::bad_alloc();
        if (result_ != CURLE_OK && is_shortage(socket_error_))
          throw std::system_error(socket_error_, "cannot open a connection");
      } else if (buffer_.empty()) {
        TFPROV_CURL(multi_poll)(multi_.get(), nullptr, 0, 1000, nullptr);
      }
    }
  }

  void take(std::string& block) {
    block.clear();
    std::swap(block, buffer_);
  }

  /// Why it broke off, once every byte before that is taken.
  CURLcode failure() const { return buffer_.empty() ? result_.value_or(CURLE_OK) : CURLE_OK; }

  /// Only of certificates: other messages may quote a proxy's address, with its password.
  std::string explain(CURLcode failure) const {
    return failure == CURLE_PEER_FAILED_VERIFICATION && detail_[0] != '\0'
               ? detail_.data()
               : TFPROV_CURL(easy_strerror)(failure);
  }

  /// What a proxy said when it was asked for a tunnel; 0 if none was.
  long tunnel_status() const {
    long status = 0;
    TFPROV_CURL(easy_getinfo)(easy_, CURLINFO_HTTP_CONNECTCODE, &status);
    return status;
  }

  std::string header(const char* name) const {
    curl_header* found = nullptr;
    return TFPROV_CURL(easy_header)(easy_, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK
               ? found->value
               : "";
  }

  ResponseHead head() const {
    ResponseHead head{.etag = header("ETag"), .last_modified = header("Last-Modified")};
    head.takes_ranges = header("Accept-Ranges") == "bytes";
    head.took_password = sent_password_;
    head.challenge = header("WWW-Authenticate");
    const char* url = nullptr;
    TFPROV_CURL(easy_getinfo)(easy_, CURLINFO_EFFECTIVE_URL, &url);
    TFPROV_CURL(easy_getinfo)(easy_, CURLINFO_RESPONSE_CODE, &head.status);
    head.url = url != nullptr ? url : "";
    const std::string size = head.status == 206
                                 ? std::string(cut(header("Content-Range"), "/").second)
                                 : header("Content-Length");
    head.file_size = parse_number(size).value_or(0);
    return head;
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    TFPROV_CURL(easy_setopt)(easy_, option, value);
  }

  /// libcurl would report a lack of descriptors as a server that cannot be reached.
  static curl_socket_t open_socket(void* context, curlsocktype /*purpose*/,
                                   curl_sockaddr* address) {
    const curl_socket_t opened = socket(address->family, address->socktype, address->protocol);
    if (opened == CURL_SOCKET_BAD)
      static_cast<Transfer*>(context)->socket_error_ = {errno, std::generic_category()};
    return opened;
  }

  /// libcurl tells in no other way whether .netrc had an entry for the host.
  static int watch(CURL* /*easy*/, curl_infotype type, char* text, size_t size, void* context) {
    if (type == CURLINFO_HEADER_OUT && contains(lower({text, size}), "\nauthorization:"))
      static_cast<Transfer*>(context)->sent_password_ = true;
    return 0;
  }

  static size_t receive(char* bytes, size_t /*one*/, size_t size, void* context) {
    auto& self = *static_cast<Transfer*>(context);
    self.paused_ = self.buffer_.size() >= kMostBuffered;
    if (self.paused_) return CURL_WRITEFUNC_PAUSE;
    self.buffer_.append(bytes, size);
    return size;
  }

  Multi multi_ = Multis::idle().take();
  CURL* easy_;
  curl_slist* headers_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::string buffer_;
  bool paused_ = false;
  bool sent_password_ = false;
  std::optional<CURLcode> result_;
  std::error_code socket_error_;
};

ErrorCode code_for(long status) {
  if (status == 401 || status == 403) return ErrorCode::Refused;
  return status == 404 || status == 410 ? ErrorCode::NotFound : ErrorCode::Download;
}

std::string remedy_for(CURLcode failure, ErrorCode code) {
  if (failure == CURLE_PEER_FAILED_VERIFICATION || failure == CURLE_SSL_CACERT_BADFILE) {
    return "if your site has its own certificate authority, name its bundle in SSL_CERT_FILE";
  }
  if (code == ErrorCode::Refused) return "put your credentials for this server in ~/.netrc";
  if (code == ErrorCode::NotFound) return "check the address, or use a mirror that has the file";
  return "check the address, the network and any proxy, then run the command again";
}

class Body final : public ByteStream {
 public:
  explicit Body(HttpRequest request) : request_(std::move(request)), head_(start(request_)) {}

  const ResponseHead& head() const { return head_; }

  std::string_view next() override {
    while (true) {
      transfer_->wait();
      if (const CURLcode failure = transfer_->failure()) {
        resume(failure);
        continue;
      }
      transfer_->take(block_);
      const size_t repeated = std::min<uint64_t>(to_skip_, block_.size());
      to_skip_ -= repeated;
      if (repeated > 0 && repeated == block_.size()) continue;
      delivered_ += block_.size() - repeated;
      failures_ = 0;
      return std::string_view(block_).substr(repeated);
    }
  }

 private:
  ResponseHead start(const HttpRequest& request) {
    while (true) {
      transfer_.reset();
      transfer_ = std::make_unique<Transfer>(request);
      transfer_->wait();
      ResponseHead head = transfer_->head();
      const CURLcode failure = transfer_->failure();
      if (failure == CURLE_OK && (head.status < 300 || head.status == 304 || head.status == 416 ||
                                  (head.status == 401 && request.takes_challenge))) {
        return head;
      }
      back_off(failure, head.status);
    }
  }

  void resume(CURLcode failure) {
    back_off(failure, 0);
    HttpRequest rest = request_;
    const auto [first, last] =
        cut(head_.status == 200 ? "0-" : std::string_view(request_.range), "-");
    const std::optional<uint64_t> begin = rest.compressible ? std::nullopt : parse_number(first);
    if (begin) rest.range = fmt::format("{}-{}", *begin + delivered_, last);
    const ResponseHead again = start(rest);
    if (again.etag != head_.etag || again.last_modified != head_.last_modified ||
        (again.status != 206 && again.status != head_.status) ||
        (head_.file_size > 0 && again.file_size != head_.file_size)) {
      fail(ErrorCode::Download, "the file changed on the server meanwhile",
           "run the command again");
    }
    to_skip_ = begin && again.status == 206 ? 0 : delivered_;
  }

  /// Waits before another attempt, or throws if none is worth making.
  void back_off(CURLcode failure, long status) {
    if (status == 407 || transfer_->tunnel_status() == 407)
      fail(ErrorCode::Download, "the proxy wants a name and password, or other ones",
           "give them as in --proxy http://USER:PASSWORD@HOST:PORT, with @ and : in them as %40 "
           "and %3A");
    constexpr std::array kLasting{CURLE_SSL_CACERT_BADFILE, CURLE_PEER_FAILED_VERIFICATION,
                                  CURLE_URL_MALFORMAT, CURLE_UNSUPPORTED_PROTOCOL,
                                  CURLE_TOO_MANY_REDIRECTS};
    const bool passing = failure != CURLE_OK ? !has(kLasting, failure)
                                             : status == 408 || status == 429 || status >= 500;
    if (!passing || ++failures_ >= kAttempts) {
      fail(code_for(status),
           failure != CURLE_OK ? transfer_->explain(failure)
                               : fmt::format("the server answered HTTP {}", status),
           remedy_for(failure, code_for(status)));
    }
    const uint64_t asked =
        std::min<uint64_t>(parse_number(transfer_->header("Retry-After")).value_or(0), 60);
    const auto pause = static_cast<uint64_t>(failures_ - 1) * 500;
    std::this_thread::sleep_for(std::chrono::milliseconds(std::max(asked * 1000, pause)));
  }

  [[noreturn]] void fail(ErrorCode code, std::string cause, std::string remedy) const {
    throw Error({.code = code,
                 .what = "cannot download " + without_secrets(request_.url),
                 .cause = std::move(cause),
                 .remedy = std::move(remedy)});
  }

  HttpRequest request_;
  std::unique_ptr<Transfer> transfer_;
  std::string block_;
  uint64_t delivered_ = 0;
  uint64_t to_skip_ = 0;  // Sent again by a server that ignores Range.
  int failures_ = 0;
  ResponseHead head_;
};

}  // namespace

Response http_get(const HttpRequest& request) {
  auto body = std::make_unique<Body>(request);
  ResponseHead head = body->head();
  return {std::move(head), std::move(body)};
}

}  // namespace tfprov
