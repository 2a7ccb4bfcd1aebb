#pragma once

#include <array>
#include <memory>
#include <optional>
#include <system_error>

#include <curl/curl.h>

#include "cache/http.hpp"

namespace tfprov {

/// One attempt at a request, driven by whoever reads it.
class Transfer {
 public:
  /// `authority` is a file or folder of certificates, or empty for the system's.
  Transfer(const HttpRequest& request, const std::string& authority);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  /// Returns when there are bytes to take or the transfer has ended.
  void wait();
  void take(std::string& block);

  /// Why it broke off, once every byte before that is taken.
  CURLcode failure() const { return buffer_.empty() ? result_.value_or(CURLE_OK) : CURLE_OK; }
  std::string explain(CURLcode failure) const;
  /// What a proxy said when it was asked for a tunnel; 0 if none was.
  long tunnel_status() const;
  std::string header(const char* name) const;
  ResponseHead head() const;

 private:
  template <class Value>
  void set(CURLoption option, Value value);
  void set_route(const HttpRequest& request, const std::string& authority);
  void end_with(CURLcode result);

  static curl_socket_t open_socket(void* context, curlsocktype purpose, curl_sockaddr* address);
  static int watch(CURL* easy, curl_infotype type, char* text, size_t size, void* context);
  static size_t receive(char* bytes, size_t one, size_t size, void* context);

  uint64_t most_bytes_;
  CURLM* own_ = nullptr;  // Unless it shares connections.
  CURL* easy_ = nullptr;
  curl_slist* headers_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::string buffer_;
  bool paused_ = false;
  bool sent_password_ = false;
  std::optional<CURLcode> result_;
  std::error_code socket_error_;
};

}  // namespace tfprov
