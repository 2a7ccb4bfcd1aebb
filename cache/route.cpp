#include "cache/route.hpp"

#include "base/process.hpp"
#include "cache/url.hpp"

namespace tfprov {

Setting Route::proxy_for(const std::string& url) const {
  const std::string scheme = lower(cut(url, "://").first);
  const bool is_secure = scheme == "https";
  for (const char* name : {is_secure ? "https_proxy" : "http_proxy",
                           is_secure ? "HTTPS_PROXY" : "HTTP_PROXY", "all_proxy", "ALL_PROXY"}) {
    if (const auto proxy = environment_variable(name)) return {*proxy, {name}};
  }
  if (proxies.empty()) return {};
  const std::string server = server_of(url);
  const std::string without_port = server.substr(0, server.find(':', scheme.size() + 1));
  for (const std::string& key : {server, without_port, scheme, std::string("all")}) {
    if (const auto proxy = proxies.find(key); proxy != proxies.end()) return proxy->second;
  }
  return {};
}

}  // namespace tfprov
