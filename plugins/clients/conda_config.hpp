#pragma once

#include <optional>

#include "cache/route.hpp"

namespace tfprov::clients {

/// What conda's and mamba's files and variables say of channels and the network.
struct CondaConfig {
  Setting alias{};                                              // Channel names are appended to it,
  std::map<std::string, Setting> custom_channels{};             // or to one of these.
  std::map<std::string, std::vector<Setting>> multichannels{};  // `defaults` is one.
  std::map<std::string, Setting> mirrors{};                     // The first of each channel's.
  std::vector<Setting> channels{};                              // Names and addresses.
  Route route{};
  /// Set if a file cannot be read. That matters only where an address would come from it.
  std::optional<Diagnostic> problem{};

  bool names_an_address() const;
};

/// Read once for the process.
const CondaConfig& conda_config();

}  // namespace tfprov::clients
