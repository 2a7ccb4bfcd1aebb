#include "engine/plan/plan.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "cache/hash.hpp"
#include "engine/install/supply.hpp"
#include "engine/outside/change.hpp"
#include "engine/stack/hand_changes.hpp"

namespace tfprov {
namespace {

std::string full_version(const LockedPackage& package) {
  return std::string(trim(package.version + " " + package.build));
}

void add_package_steps(const Session& session, const Solution& before, Plan& plan) {
  const Solution& after = plan.recipe.solution;
  for (const LockedPackage* package : missing_archives(session, after)) {
    plan.steps.push_back({.kind = "download",
                          .name = package->name,
                          .version = package->version,
                          .detail = package->file,
                          .bytes = package->size,
                          .source = package->source});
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
    const size_t first_step = plan.steps.size();
    const auto old = gone.extract({package.source, package.name});
    if (!old) {
      plan.steps.push_back({"install", package.name, full_version(package), package.source});
    } else if (builds || old.mapped()->sha256 != package.sha256 ||
               old.mapped()->details != package.details) {
      plan.steps.push_back(
          {"change", package.name, full_version(package), "was " + full_version(*old.mapped())});
    }
    if (plan.steps.size() > first_step) plan.steps.back().source = package.source;
    if (const auto known = session.plugin(package.source).scripts(package, session.store)) {
      for (const std::string& script : *known)
        scripts.push_back({"script", package.name, package.version, script});
    } else {
      ++plan.unknown_scripts;
    }
    std::ranges::move(session.plugin(package.source).notes(package),
                      std::back_inserter(plan.notes));
    if (package.incomplete && package.from_source) {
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

/// No index tells what a package unpacks to. It is more than its archive, and seldom four times
/// that.
void require_room(const Session& session, Plan& plan) {
  uint64_t least = 0;
  for (const Step& step : plan.steps) least += step.kind == "download" ? step.bytes : 0;
  if (least == 0 || session.target.platform != this_machine().platform) return;
  const uint64_t free = session.store.free_bytes();
  const std::string cause =
      fmt::format("the downloads need at least {} ({} bytes) and up to about {}, and {} are free",
                  human_size(least), least, human_size(4 * least), human_size(free));
  if (free < least)
    throw Error({.what = "there is too little room in " + session.store.folder().string(),
                 .cause = cause,
                 .remedy = "run `tfprov gc`, or set TFPROV_HOME to a folder on a larger disk"});
  if (free < 4 * least) plan.warnings.push_back("the disk may fill: " + cause);
}

void add_cautions(const Session& session, Plan& plan) {
  const Solution& solution = plan.recipe.solution;
  const Manifest heeding{.stack = session.manifest.stack};
  Strings ignored;
  for (const Written& rule : session.manifest.ignored_rules) ignored.push_back(lower(rule.text));
  for (const Objection& objection :
       Judge(session.catalog, heeding, session.target).objections(solution.packages)) {
    plan.warnings.push_back(
        (std::erase(ignored, objection.rule) > 0 ? "ignored, as the manifest says: " : "") +
        objection.str());
  }
  for (const std::string& rule : ignored)
    plan.warnings.push_back("the manifest ignores the rule " + rule);
  plan.notes = solution.notes;
}

void add_hand_changes(const HandChanges& changes, uint64_t generation, Plan& plan) {
  Strings extra;
  for (const HandInstalled& package : changes.packages) {
    if (!package.replaces) extra.push_back(fmt::format("{}-{}", package.name, package.version));
  }
  if (plan.changes && changes.breaks_the_lock()) {
    plan.notes.push_back(
        fmt::format("generation {} is no longer as it was installed, and the new one is: {}",
                    generation, changes.str()));
  }
  if (extra.empty()) return;
  plan.notes.push_back(
      fmt::format("installed by hand, and not in {}: {}; keep them with `tfprov add`",
                  plan.changes ? "the new generation" : "the manifest", join(extra, ", ")));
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

std::vector<Licence> licences_of(const Catalog& catalog, const Solution& solution) {
  std::vector<Licence> found;
  for (const Licence& licence : catalog.licences) found.push_back({licence.name, licence.url, {}});
  for (const LockedPackage& package : solution.packages) {
    const auto licence = std::ranges::find_if(catalog.licences, [&](const Licence& known) {
      return glob_match_any(known.packages, package.source + ":" + package.name);
    });
    if (licence != catalog.licences.end())
      found[licence - catalog.licences.begin()].packages.push_back(package.name);
  }
  std::erase_if(found, [](const Licence& licence) { return licence.packages.empty(); });
  return found;
}

std::string digest_of(const Session& session, const Recipe& recipe) {
  Hasher digest;
  const auto add = [&](const std::string& text) { digest.add({text.c_str(), text.size() + 1}); };
  add(recipe.target.kind());
  for (const LockedPackage& package : recipe.solution.packages) {
    add(package.source);
    add(package.name);
    add(store_key(session, package, recipe.solution));
    for (const auto& [key, value] : package.details) add(fmt::format("{}={}", key, value));
  }
  for (const EnvEdit& edit : recipe.env) add(describe_in_full(edit));
  if (!recipe.persist.empty()) add("persist " + recipe.persist);
  if (!recipe.installers.empty()) add(to_text(recipe.installers));
  return digest.finish();
}

Recipe make_recipe(const Session& session, Solution solution) {
  Recipe recipe{session.target, std::move(solution)};
  for (const CommandCheck& check : session.manifest.checks)
    recipe.checks.push_back(redacted(check, session.manifest.secrets()));
  const auto add = [&](const std::vector<EnvEdit>& edits) {
    std::ranges::copy(edits, std::back_inserter(recipe.env));
  };
  add(session.judge().environment(recipe.solution.packages));
  for (const auto& plugin : session.plugins) add(plugin->environment(recipe.solution));
  add(with_secrets_deferred(session.manifest.env));
  add_outside(session, recipe);
  recipe.digest = digest_of(session, recipe);
  return recipe;
}

Plan make_plan(const Session& session, const Stack& stack, Recipe recipe,
               const PlanOptions& options) {
  Plan plan{.stack = stack, .recipe = std::move(recipe)};
  Generation active = stack.generation(stack.active);
  plan.changes = active.recipe.digest != plan.recipe.digest;
  const HandChanges by_hand = active.recipe.digest.empty() || (options.repair && !plan.changes)
                                  ? HandChanges()
                                  : find_hand_changes(session, active.paths, Search::Quick);
  plan.changes = plan.changes || by_hand.breaks_the_lock();
  plan.wanted = {.paths = stack.paths(plan.changes ? stack.next_generation() : stack.active),
                 .recipe = {.target = plan.recipe.target,
                            .persist = plan.recipe.persist,
                            .login = plan.recipe.login,
                            .installers = plan.recipe.installers}};
  add_cautions(session, plan);
  if (plan.changes) {
    plan.licences = licences_of(session.catalog, plan.recipe.solution);
    add_package_steps(session, active.recipe.solution, plan);
    require_room(session, plan);
    add_environment_steps(active.recipe.env, plan);
    active.results.clear();
  }
  add_hand_changes(by_hand, stack.active, plan);
  if (options.checks) {
    active.recipe = plan.recipe;
    for (const OwedCheck& check : owed_checks(session, active, *options.checks)) {
      plan.steps.push_back({"verify", check.name, "",
                            check.obstacle.empty() ? "" : "cannot run: " + check.obstacle});
    }
  }
  std::ptrdiff_t installers = 0;
  for (Step& step : outside_steps(session, plan.wanted))
    plan.steps.insert(
        step.kind == "installer" ? plan.steps.begin() + installers++ : plan.steps.end(),
        std::move(step));
  if (plan.changes) {
    plan.steps.push_back({"switch", "generation " + std::to_string(stack.next_generation())});
  }
  return plan;
}

std::optional<std::string> misfit(const Session& session, const Solution& solution) {
  for (const Objection& objection : session.judge().objections(solution.packages)) {
    if (objection.refuses) return objection.str();
  }

  for (const LockedPackage& package : solution.packages) {
    if (const auto reason = session.plugin(package.source).misfit(package)) {
      return fmt::format("{} {}", package.label(), *reason);
    }
  }
  return std::nullopt;
}

}  // namespace tfprov
