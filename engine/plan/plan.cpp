#include "engine/plan/plan.hpp"

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "engine/install/supply.hpp"

namespace tfprov {
namespace {

std::string full_version(const LockedPackage& package) {
  return std::string(trim(package.version + " " + package.build));
}

void add_package_steps(const Session& session, const Solution& before, Plan& plan) {
  const Solution& after = plan.recipe.solution;
  for (const LockedPackage* package : missing_archives(session, after)) {
    plan.steps.push_back(
        {"download", package->name, package->version, package->file, package->size});
  }
  std::map<PackageKey, const LockedPackage*> gone;
  for (const LockedPackage& package : before.packages)
    gone[{package.source, package.name}] = &package;
  std::vector<Step> scripts;

  for (const LockedPackage& package : after.packages) {
    const bool builds =
        package.from_source && !session.store.contains(store_key(session, package, after));
    if (builds)
      plan.steps.push_back({"build", package.name, package.version, "runs its own build code"});
    const auto old = gone.extract({package.source, package.name});
    if (!old) {
      plan.steps.push_back({"install", package.name, full_version(package), package.source});
    } else if (builds || old.mapped()->sha256 != package.sha256 ||
               old.mapped()->details != package.details) {
      plan.steps.push_back(
          {"change", package.name, full_version(package), "was " + full_version(*old.mapped())});
    }
    if (const auto known = session.plugin(package.source).scripts(package, session.store)) {
      for (const std::string& script : *known)
        scripts.push_back({"script", package.name, package.version, script});
    } else {
      ++plan.unknown_scripts;
    }
    if (package.incomplete) {
      plan.notes.push_back(
          fmt::format("{} does not declare its dependencies, so this plan may lack some; `lock` "
                      "and `apply` build it to learn them",
                      package.label()));
    }
  }
  for (const auto& entry : gone) {
    plan.steps.push_back(
        {"remove", entry.second->name, full_version(*entry.second), entry.second->source});
  }
  std::ranges::move(scripts, std::back_inserter(plan.steps));
}

void add_environment_steps(const std::vector<EnvEdit>& before, Plan& plan) {
  const auto add_difference = [&](const std::vector<EnvEdit>& edits,
                                  const std::vector<EnvEdit>& others, const std::string& words) {
    for (const EnvEdit& edit : edits) {
      if (!has(others, edit))
        plan.steps.push_back({"environment", edit.name, "", words + describe(edit)});
    }
  };
  add_difference(before, plan.recipe.env, "no longer ");
  add_difference(plan.recipe.env, before, "");
}

}  // namespace

Recipe make_recipe(const Session& session, Solution solution) {
  const Manifest& manifest = session.manifest;
  Hasher digest;
  const auto add = [&](const std::string& text) { digest.add({text.c_str(), text.size() + 1}); };
  add(session.target.kind());
  for (const LockedPackage& package : solution.packages) {
    add(package.source);
    add(package.name);
    add(store_key(session, package, solution));
    for (const auto& [key, value] : package.details) add(fmt::format("{}={}", key, value));
  }
  for (const EnvEdit& edit : manifest.env) add(describe(edit));
  return {session.target, std::move(solution), manifest.env, manifest.checks, digest.finish()};
}

Plan make_plan(const Session& session, const Stack& stack, Recipe recipe,
               std::optional<VerifyOptions> checks) {
  Plan plan{.stack = stack, .recipe = std::move(recipe)};
  Generation active = stack.generation(stack.active);
  plan.changes = active.recipe.digest != plan.recipe.digest;
  if (plan.changes) {
    add_package_steps(session, active.recipe.solution, plan);
    add_environment_steps(active.recipe.env, plan);
    active.results.clear();
    for (const auto& plugin : session.plugins) {
      const Strings dropped = plugin->installed_by_hand(active.paths.prefix);
      if (dropped.empty()) continue;
      plan.notes.push_back(fmt::format(
          "installed by hand, and not in the new generation: {}; keep them with `tfprov add`",
          join(dropped, ", ")));
    }
  }
  if (checks) {
    for (const OwedCheck& check : owed_checks(session, plan.recipe, active.results, *checks)) {
      plan.steps.push_back({"verify", check.name, "",
                            check.obstacle.empty() ? "" : "cannot run: " + check.obstacle});
    }
  }
  if (plan.changes) {
    plan.steps.push_back({"switch", "generation " + std::to_string(stack.next_generation())});
  }
  return plan;
}

std::optional<std::string> misfit(const Session& session, const Solution& solution) {
  const auto is_installed = [&](const NamedVersions& named) {
    const LockedPackage* package = session.catalog.find(named.name, solution.packages);
    return package != nullptr && named.versions.contains(package->version);
  };
  for (const CatalogRule& rule : session.catalog.rules) {
    const std::optional<std::string> obstacle = hardware_obstacle(rule, session.target);
    if (obstacle && std::ranges::all_of(rule.when, is_installed)) return *obstacle;
  }

  for (const LockedPackage& package : solution.packages) {
    if (const auto reason = session.plugin(package.source).misfit(package)) {
      return fmt::format("{} {}", package.label(), *reason);
    }
  }
  return std::nullopt;
}

}  // namespace tfprov
