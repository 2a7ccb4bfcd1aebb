#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace tfprov {

/// A value of the user's or the site's, and the variable or the line that has it.
struct Setting {
  std::string value{};
  Location where{};
};

/// How requests reach their servers.
struct Route {
  /// By `scheme://host`, by scheme, or under `all`. The proxy variables win over these.
  std::map<std::string, Setting> proxies{};
  /// Files or folders of certificate authorities. An empty value stands for the system's own.
  std::vector<Setting> authorities{};
  Setting client_certificate{};
  Setting client_key{};
  /// Settings with which other tools skip the check of certificates. tfprov never does.
  std::vector<Setting> not_followed{};

  /// The proxy for an address, if a variable or one of `proxies` names one. NO_PROXY still holds.
  Setting proxy_for(const std::string& url) const;
};

/// Gives a route that lasts as long as the process. Most commands never need one, so the settings
/// are read only when this is called.
using Router = const Route& (*)();

}  // namespace tfprov
