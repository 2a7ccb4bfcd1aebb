#pragma once

#include <string>
#include <vector>

#include "engine/lock/lock.hpp"
#include "engine/target/target.hpp"

namespace tfprov {

/// All that a generation is made and checked from.
struct Recipe {
  Target target{};
  Solution solution{};
  std::vector<EnvEdit> env{};
  std::vector<CommandCheck> checks{};
  /// Equal for recipes that give the same files and activation; checks do not count.
  std::string digest{};
};

void to_json(nlohmann::json& json, const Recipe& recipe);
void from_json(const nlohmann::json& json, Recipe& recipe);

}  // namespace tfprov
