#pragma once

#include <string>
#include <vector>

#include "engine/plan/step.hpp"
#include "engine/stack/stack.hpp"
#include "engine/verify/verify.hpp"

namespace tfprov {

/// What `apply` would do, and the state of things that this rests on.
struct Plan {
  Stack stack{};  // As it was found.
  Recipe recipe{};
  bool changes = false;  // Whether a new generation is needed.
  Generation wanted{};   // As far as `Outside` needs to know it.
  std::vector<Step> steps{};
  Strings notes{};
  Strings warnings{};  // What is slow or unproven, and the rules that the manifest ignores.
  std::vector<Licence> licences{};  // Each with the packages that have it.
  size_t unknown_scripts = 0;  // Packages that may have a script, as only their archives can tell.
};

/// Those of the catalog that apply, each with the names of its packages.
std::vector<Licence> licences_of(const Catalog& catalog, const Solution& solution);

/// Equal for recipes that give the same files and activation.
std::string digest_of(const Session& session, const Recipe& recipe);

/// The session's manifest with its solution.
Recipe make_recipe(const Session& session, Solution solution);

struct PlanOptions {
  std::optional<VerifyOptions> checks = VerifyOptions{};  // Empty when they are turned off.
  /// A generation that was changed by hand is restored where it is, and not made anew.
  bool repair = false;
};

/// Changes nothing.
Plan make_plan(const Session& session, const Stack& stack, Recipe recipe,
               const PlanOptions& options);

/// Why `solution` cannot run on the session's target.
std::optional<std::string> misfit(const Session& session, const Solution& solution);

}  // namespace tfprov
