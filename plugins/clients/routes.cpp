#include "plugins/clients/routes.hpp"

#include "base/process.hpp"
#include "plugins/clients/conda_config.hpp"
#include "plugins/clients/pip_config.hpp"

namespace tfprov::clients {
namespace {

Route completed(Route own, const Route& other, bool has_own_address) {
  if (own.proxies.empty() && !has_own_address) own.proxies = other.proxies;
  std::vector<Setting> named;
  const auto add_variable = [&](const char* name) {
    if (const auto bundle = environment_variable(name)) named.push_back({*bundle, {name}});
  };
  add_variable("SSL_CERT_FILE");
  named.append_range(std::exchange(own.authorities, {}));
  add_variable("REQUESTS_CA_BUNDLE");
  add_variable("CURL_CA_BUNDLE");
  add_variable("SSL_CERT_DIR");
  named.append_range(other.authorities);
  if (!environment_variable("SSL_CERT_FILE")) named.push_back({"", {"the built-in default"}});
  for (Setting& authority : named) {
    if (!std::ranges::contains(own.authorities, authority.value, &Setting::value))
      own.authorities.push_back(std::move(authority));
  }
  own.not_followed.append_range(other.not_followed);
  return own;
}

}  // namespace

const Route& pip_route() {
  static const Route kRoute =
      completed(pip_config().route, conda_config().route,
                pip_config().names_an_index() || environment_variable("TFPROV_PYPI_INDEX"));
  return kRoute;
}

const Route& conda_route() {
  static const Route kRoute =
      completed(conda_config().route, pip_config().route,
                conda_config().names_an_address() || environment_variable("TFPROV_CONDA_BASE"));
  return kRoute;
}

const Route& other_route() {
  static const Route kRoute = [] {
    Route route = completed(pip_config().route, conda_config().route, false);
    route.client_certificate = {};
    return route;
  }();
  return kRoute;
}

}  // namespace tfprov::clients
