#include "cache/http.hpp"

#include <thread>

#include <fmt/core.h>

#include "cache/server_state.hpp"
#include "cache/transfer.hpp"
#include "cache/url.hpp"

namespace tfprov {
namespace {

// In a row that bring no new bytes.
constexpr int kAttempts = 4;
constexpr int kAttemptsWhenBusy = 10;

ErrorCode code_for(long status) {
  if (status == 401 || status == 403) return ErrorCode::Refused;
  return status == 404 || status == 410 ? ErrorCode::NotFound : ErrorCode::Download;
}

bool is_about_certificates(CURLcode failure) {
  return failure == CURLE_PEER_FAILED_VERIFICATION || failure == CURLE_SSL_CACERT_BADFILE;
}

const Route& route_of(const HttpRequest& request) {
  static const Route kDirect;
  return request.route != nullptr ? request.route() : kDirect;
}

std::string remedy_for(const HttpRequest& request, CURLcode failure, ErrorCode code) {
  const Route& route = route_of(request);
  if (is_about_certificates(failure)) {
    std::string text =
        "if your site has its own certificate authority, name its bundle in SSL_CERT_FILE, or in "
        "pip's `cert` or conda's `ssl_verify`";
    for (const Setting& tried : route.authorities) {
      if (!tried.value.empty())
        text += fmt::format("\n{} ({}) does not vouch for it", tried.value, tried.where.str());
    }
    for (const Setting& off : route.not_followed)
      text += fmt::format("\ntfprov always checks certificates, and does not follow `{}` ({})",
                          off.value, off.where.str());
    return text;
  }
  if (const Setting proxy = route.proxy_for(request.url);
      failure != CURLE_OK && !proxy.value.empty())
    return fmt::format(
        "check the address, the network and the proxy ({}), then run the command again",
        proxy.where.str());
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
  ResponseHead start(HttpRequest request) {
    const std::vector<Setting>& authorities = route_of(request).authorities;
    const size_t count = std::max<size_t>(authorities.size(), 1);
    size_t untried = count;
    for (size_t turn = server_.authority;;) {
      transfer_.reset();
      turn %= count;
      {
        const ServerState::Turn open(server_);
        transfer_ = std::make_unique<Transfer>(
            request, turn < authorities.size() ? authorities[turn].value : "");
        transfer_->wait();
      }
      ResponseHead head = transfer_->head();
      const CURLcode failure = transfer_->failure();
      if (is_about_certificates(failure)) {
        // That a certificate has expired says more than that the next authority does not know it.
        if (untried == count) first_refusal_ = transfer_->explain(failure);
        if (--untried == 0)
          fail(ErrorCode::Download, first_refusal_, remedy_for(request, failure, {}));
        ++turn;
        continue;
      }
      server_.authority = turn;
      if (failure == CURLE_OK && (head.status < 300 || head.status == 304 || head.status == 416 ||
                                  (head.status == 401 && request.takes_challenge))) {
        return head;
      }
      if (HttpError({}, head.status).is_unsupported() && !request.range.empty()) {
        request.range.clear();
      } else {
        back_off(failure, head.status);
      }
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
    constexpr std::array kLasting{CURLE_SSL_CERTPROBLEM, CURLE_URL_MALFORMAT,
                                  CURLE_UNSUPPORTED_PROTOCOL, CURLE_TOO_MANY_REDIRECTS};
    const bool passing = failure != CURLE_OK
                             ? !has(kLasting, failure)
                             : status == 408 || status == 429 || (status >= 500 && status != 501);
    const bool is_silent = failure == CURLE_OPERATION_TIMEDOUT;
    const int attempts = status == 429              ? kAttemptsWhenBusy
                         : !request_.is_dispensable ? kAttempts
                         : is_silent                ? 1
                                                    : 2;
    if (!passing || ++failures_ >= attempts) {
      fail(code_for(status),
           failure != CURLE_OK ? transfer_->explain(failure)
                               : fmt::format("the server answered HTTP {}", status),
           remedy_for(request_, failure, code_for(status)), failure == CURLE_OK ? status : 0);
    }
    const uint64_t asked =
        std::min<uint64_t>(parse_number(transfer_->header("Retry-After")).value_or(0), 60);
    const auto pause = static_cast<uint64_t>(failures_ - 1) * 500;
    const std::chrono::milliseconds wait(std::max(asked * 1000, pause));
    if (status == 429) return server_.slow_down(std::max(wait, std::chrono::milliseconds(100)));
    std::this_thread::sleep_for(wait);
  }

  [[noreturn]] void fail(ErrorCode code, std::string cause, std::string remedy,
                         long status = 0) const {
    throw HttpError({.code = code,
                     .what = "cannot download " + without_secrets(request_.url),
                     .cause = std::move(cause),
                     .remedy = std::move(remedy)},
                    status);
  }

  HttpRequest request_;
  ServerState& server_ = ServerState::of(request_.url);
  std::unique_ptr<Transfer> transfer_;
  std::string first_refusal_;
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
