#pragma once

#include "engine/interfaces/registry.hpp"

namespace tfprov::exchange {

/// The catalog's `imports`. manifests/imports.yaml says what each member means.
struct ImportFacts {
  using Table = std::vector<std::pair<std::string, Strings>>;

  std::string starter;
  Table lifted;
  Strings minor_only;
  Strings decide_python;
  Strings as_wheels;
  Strings derived;
  Strings runtime;
  Strings not_runtime;
  Strings leftovers;
  Table only_on;
  Strings channels;
};

void register_plugin(Registry& registry);

}  // namespace tfprov::exchange
