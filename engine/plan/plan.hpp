#pragma once

#include <string>
#include <vector>

#include "cache/fetcher.hpp"
#include "engine/interfaces/outside.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/stack/stack.hpp"
#include "engine/target/request.hpp"
#include "engine/values/step.hpp"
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

struct PlanOptions {
  std::optional<VerifyOptions> checks = VerifyOptions{};  // Empty when they are turned off.
  /// A generation that was changed by hand is restored where it is, and not made anew.
  bool repair = false;
  Strings rebuild{};  // Packages to build again, whatever the store has.
};

/// Turns a solution into a recipe, and a recipe into the steps for one stack. It changes nothing.
class Planner {
 public:
  Planner(const Request& request, const PackagePlugins& plugins, const OutsidePlugins& outside,
          const Checker& checker, const Fetcher& fetcher, const Store& store)
      : request_(request),
        plugins_(plugins),
        outside_(outside),
        checker_(checker),
        fetcher_(fetcher),
        store_(store) {}

  /// The request's manifest with its solution.
  Recipe make_recipe(Solution solution) const;
  Plan make_plan(const Stack& stack, Recipe recipe, const PlanOptions& options) const;
  /// Equal for recipes that give the same files and activation.
  std::string digest_of(const Recipe& recipe) const;
  /// As far as the indexes tell the sizes.
  uint64_t bytes_to_download(const Solution& solution) const;
  /// Why `solution` cannot run on the request's target.
  std::optional<std::string> incompatibility(const Solution& solution) const;

 private:
  const Request& request_;
  const PackagePlugins& plugins_;
  const OutsidePlugins& outside_;
  const Checker& checker_;
  const Fetcher& fetcher_;
  const Store& store_;
};

}  // namespace tfprov
