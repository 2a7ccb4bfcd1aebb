#pragma once

#include "cache/route.hpp"

namespace tfprov::clients {

/// What pip's files and variables say of indexes and the network. Addresses are as they are
/// written.
struct PipConfig {
  Setting index{};
  std::vector<Setting> extra_indexes{};
  std::vector<Setting> link_pages{};
  bool has_no_index = false;
  Route route{};

  bool names_an_index() const { return !index.value.empty() || has_no_index; }
};

/// Read once for the process.
const PipConfig& pip_config();

}  // namespace tfprov::clients
