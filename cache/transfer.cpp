#include "cache/transfer.hpp"

#include <condition_variable>
#include <utility>

#include "base/process.hpp"
#include "base/system.hpp"
#include "base/threads.hpp"
#include "cache/curl.hpp"

namespace tfprov {
namespace {

constexpr size_t kMostBuffered = 256 << 10;
constexpr long kSecondsForDispensable = 5;

/// Empty if libcurl knows where this distribution keeps it.
std::string system_bundle() {
#ifdef TFPROV_PORTABLE
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (fs::exists(file)) return file;
  }
#endif
  return "";
}

/// For how many seconds a server may be silent.
long patience() {
  return static_cast<long>(std::clamp<uint64_t>(
      parse_number(environment_variable("TFPROV_TIMEOUT").value_or("")).value_or(60), 1, 3600));
}

/// libcurl's multi handles, which own the open connections.
class Connections {
 public:
  /// Never destroyed: threads may outlive `main`.
  static Connections& all() {
    static auto* const kAll = new Connections;
    return *kAll;
  }

  /// For one transfer at a time.
  CURLM* take() {
    const std::lock_guard guard(mutex_);
    if (idle_.empty()) return made();
    CURLM* multi = idle_.back();
    idle_.pop_back();
    return multi;
  }

  void give_back(CURLM* multi) {
    const std::lock_guard guard(mutex_);
    idle_.push_back(multi);
  }

  /// Runs a transfer to its end on the shared connections. One of the waiting threads drives them
  /// all, and hands that on when its own has ended.
  CURLcode complete(CURL* easy) {
    std::unique_lock lock(mutex_);
    Waiter waiter;
    waiters_[easy] = &waiter;
    arrived_.push_back(easy);
    if (is_driven_) TFPROV_CURL(multi_wakeup)(shared_);
    waiter.woken.wait(lock, [&] { return waiter.result || !is_driven_; });
    if (waiter.result) return *waiter.result;
    is_driven_ = true;
    while (!waiter.result) drive(lock);
    is_driven_ = false;
    if (!waiters_.empty()) waiters_.begin()->second->woken.notify_one();
    return waiter.result.value();
  }

 private:
  struct Waiter {
    std::condition_variable woken;
    std::optional<CURLcode> result;
  };

  Connections() {
    TFPROV_CURL(global_init)(CURL_GLOBAL_DEFAULT);
    shared_ = made();
    // The default follows the number of transfers, and would close connections between two waves.
    TFPROV_CURL(multi_setopt)(shared_, CURLMOPT_MAXCONNECTS, 256L);
  }

  static CURLM* made() {
    CURLM* multi = TFPROV_CURL(multi_init)();
    if (multi == nullptr) throw std::bad_alloc();
    return multi;
  }

  /// One step. It waits for the network only if no transfer has ended.
  void drive(std::unique_lock<std::mutex>& lock) {
    const std::vector<CURL*> arrived = std::exchange(arrived_, {});
    lock.unlock();
    for (CURL* easy : arrived) TFPROV_CURL(multi_add_handle)(shared_, easy);
    int count = 0;
    TFPROV_CURL(multi_perform)(shared_, &count);
    std::vector<std::pair<CURL*, CURLcode>> ended;
    while (const CURLMsg* message = TFPROV_CURL(multi_info_read)(shared_, &count)) {
      ended.emplace_back(message->easy_handle, message->data.result);
      TFPROV_CURL(multi_remove_handle)(shared_, ended.back().first);
    }
    if (ended.empty()) TFPROV_CURL(multi_poll)(shared_, nullptr, 0, 1000, nullptr);
    lock.lock();
    for (const auto& [easy, result] : ended) {
      Waiter& waiter = *waiters_.extract(easy).mapped();
      waiter.result = result;
      waiter.woken.notify_one();
    }
  }

  std::mutex mutex_;
  std::vector<CURLM*> idle_;
  CURLM* shared_;
  std::vector<CURL*> arrived_;
  std::map<CURL*, Waiter*> waiters_;
  bool is_driven_ = false;
};

}  // namespace

template <class Value>
void Transfer::set(CURLoption option, Value value) {
  TFPROV_CURL(easy_setopt)(easy_, option, value);
}

Transfer::Transfer(const HttpRequest& request, const std::string& authority)
    : most_bytes_(request.most_bytes) {
  Connections& connections = Connections::all();
  if (most_bytes_ == 0) own_ = connections.take();
  easy_ = TFPROV_CURL(easy_init)();
  if (easy_ == nullptr) throw std::bad_alloc();
  for (const std::string& line : request.headers)
    headers_ = TFPROV_CURL(slist_append)(headers_, line.c_str());
  const long seconds =
      request.is_dispensable ? std::min(kSecondsForDispensable, patience()) : patience();
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_OPENSOCKETFUNCTION, &Transfer::open_socket);
  set(CURLOPT_OPENSOCKETDATA, this);
  set(CURLOPT_HTTPHEADER, headers_);
  if (!request.range.empty()) set(CURLOPT_RANGE, request.range.c_str());
  set(CURLOPT_USERAGENT, "tfprov");
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  if (request.url.starts_with("https:")) {
    set(CURLOPT_REDIR_PROTOCOLS_STR, "https");
    set(CURLOPT_PIPEWAIT, 1L);
  }
  if (request.compressible) set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_NETRC, long{CURL_NETRC_OPTIONAL});
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, seconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, request.is_dispensable ? std::min(3 * seconds, patience()) : seconds);
  if (own_ != nullptr) set(CURLOPT_BUFFERSIZE, 256L << 10);
  set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_DEBUGFUNCTION, &Transfer::watch);
  set(CURLOPT_DEBUGDATA, this);
  set(CURLOPT_VERBOSE, 1L);
  // As browsers do: behind a lab's firewall, Windows often cannot fetch a revocation list.
  set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
  set_route(request, authority.empty() ? system_bundle() : authority);
  if (own_ != nullptr) TFPROV_CURL(multi_add_handle)(own_, easy_);
}

void Transfer::set_route(const HttpRequest& request, const std::string& authority) {
  if (!authority.empty()) {
    const bool is_folder = fs::is_directory(authority);
    set(is_folder ? CURLOPT_CAPATH : CURLOPT_CAINFO, authority.c_str());
    set(is_folder ? CURLOPT_PROXY_CAPATH : CURLOPT_PROXY_CAINFO, authority.c_str());
  }
  if (request.route == nullptr) return;
  const Route& route = request.route();
  // libcurl reads the variables itself, and chooses among them again after a redirect.
  if (const Setting proxy = route.proxy_for(request.url);
      Route().proxy_for(request.url).value.empty() && !proxy.value.empty())
    set(CURLOPT_PROXY, proxy.value.c_str());
  if (!route.client_certificate.value.empty())
    set(CURLOPT_SSLCERT, route.client_certificate.value.c_str());
  if (!route.client_key.value.empty()) set(CURLOPT_SSLKEY, route.client_key.value.c_str());
}

Transfer::~Transfer() {
  if (own_ != nullptr) TFPROV_CURL(multi_remove_handle)(own_, easy_);
  TFPROV_CURL(easy_cleanup)(easy_);
  TFPROV_CURL(slist_free_all)(headers_);
  if (own_ != nullptr) Connections::all().give_back(own_);
}

void Transfer::end_with(CURLcode result) {
  result_ = result;
  if (result == CURLE_OUT_OF_MEMORY) throw std::bad_alloc();
  if (result != CURLE_OK && is_shortage(socket_error_))
    throw std::system_error(socket_error_, "cannot open a connection");
}

void Transfer::wait() {
  if (own_ == nullptr && !result_) {
    end_with(Connections::all().complete(easy_));
    // The reader sees for itself that an answer is too large. Any other is asked for again, whole.
    if (result_ != CURLE_OK && buffer_.size() <= most_bytes_) buffer_.clear();
  }
  if (std::exchange(paused_, false)) TFPROV_CURL(easy_pause)(easy_, CURLPAUSE_CONT);
  while (buffer_.empty() && !result_) {
    int count = 0;
    TFPROV_CURL(multi_perform)(own_, &count);
    if (const CURLMsg* message = TFPROV_CURL(multi_info_read)(own_, &count)) {
      end_with(message->data.result);
    } else if (buffer_.empty()) {
      TFPROV_CURL(multi_poll)(own_, nullptr, 0, 1000, nullptr);
    }
  }
}

void Transfer::take(std::string& block) {
  block.clear();
  std::swap(block, buffer_);
}

std::string Transfer::explain(CURLcode failure) const {
  // Only of certificates: other messages may quote a proxy's address, with its password.
  return failure == CURLE_PEER_FAILED_VERIFICATION && detail_[0] != '\0'
             ? detail_.data()
             : TFPROV_CURL(easy_strerror)(failure);
}

long Transfer::tunnel_status() const {
  long status = 0;
  TFPROV_CURL(easy_getinfo)(easy_, CURLINFO_HTTP_CONNECTCODE, &status);
  return status;
}

std::string Transfer::header(const char* name) const {
  curl_header* found = nullptr;
  return TFPROV_CURL(easy_header)(easy_, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK
             ? found->value
             : "";
}

ResponseHead Transfer::head() const {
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

/// libcurl would report a lack of descriptors as a server that cannot be reached.
curl_socket_t Transfer::open_socket(void* context, curlsocktype /*purpose*/,
                                    curl_sockaddr* address) {
  const curl_socket_t opened = socket(address->family, address->socktype, address->protocol);
  if (opened == CURL_SOCKET_BAD)
    static_cast<Transfer*>(context)->socket_error_ = {errno, std::generic_category()};
  return opened;
}

/// libcurl tells in no other way whether .netrc had an entry for the host.
int Transfer::watch(CURL* /*easy*/, curl_infotype type, char* text, size_t size, void* context) {
  if (type == CURLINFO_HEADER_OUT && contains(lower({text, size}), "\nauthorization:"))
    static_cast<Transfer*>(context)->sent_password_ = true;
  return 0;
}

size_t Transfer::receive(char* bytes, size_t /*one*/, size_t size, void* context) {
  auto& self = *static_cast<Transfer*>(context);
  if (self.own_ == nullptr && self.buffer_.size() > self.most_bytes_) return 0;
  self.paused_ = self.own_ != nullptr && self.buffer_.size() >= kMostBuffered;
  if (self.paused_) return CURL_WRITEFUNC_PAUSE;
  try {
    self.buffer_.append(bytes, size);
    return size;
  } catch (const std::bad_alloc&) {
    self.socket_error_ = std::make_error_code(std::errc::not_enough_memory);
    return 0;
  }
}

}  // namespace tfprov
