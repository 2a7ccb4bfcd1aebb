#include "engine/plan/plan.hpp"

#include <set>

#include <fmt/core.h>

#include "base/json.hpp"
#include "cache/hash.hpp"
#include "engine/link/lay_out.hpp"
#include "engine/outside/change.hpp"
#include "engine/supply/inputs.hpp"
#include "engine/verify/hand_changes.hpp"

namespace tfprov {
namespace {

std::string full_version(const LockedPackage& package) {
  return std::string(trim(package.version + " " + package.build));
}

/// Tools that are built in turn come first.
void add_build_steps(const PackagePlugins& plugins, const Store& store,
                     const LockedPackage& package, Plan& plan) {
  const Solution& solution = plan.recipe.solution;
  for (const LockedPackage& tool : package.spec.tools) {
    if (tool.from_source && !store.contains(store_key(plugins, tool, solution)))
      add_build_steps(plugins, store, tool, plan);
  }
  plan.steps.push_back({Step::Kind::Build, package.name, package.version,
                        plugins.builder(package.source).describe(package)});
  if (package.spec.downloads.empty()) return;
  plan.warnings.push_back(
      fmt::format("the build of {} can download files that the lock does not pin (it has {})",
                  package.label(), join(package.spec.downloads, ", ")));
}

void require_sources(const Solution& solution, const Strings& names) {
  for (const std::string& name : names) {
    const auto is_it = [&](const LockedPackage& package) {
      return package.from_source && is_among({name}, package);
    };
    if (std::ranges::any_of(solution.packages, is_it)) continue;
    Strings others;
    for (const LockedPackage& package : solution.packages) {
      if (package.from_source) others.push_back(package.name);
    }
    fail_at({"--rebuild"}, fmt::format("`{}` is not built from source in this stack", name),
            others.empty() ? "leave the option out, since nothing is" : suggest(name, others));
  }
}

void add_package_steps(const PackagePlugins& plugins, const Store& store, const Solution& before,
                       const Strings& rebuild, Plan& plan) {
  const Solution& after = plan.recipe.solution;
  for (const LockedPackage* package : missing_archives(plugins, store, after, rebuild)) {
    plan.steps.push_back({.kind = Step::Kind::Download,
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
        package.from_source &&
        (is_among(rebuild, package) || !store.contains(store_key(plugins, package, after)));
    if (builds) add_build_steps(plugins, store, package, plan);
    const size_t first_step = plan.steps.size();
    const auto old = gone.extract({package.source, package.name});
    if (!old) {
      plan.steps.push_back(
          {Step::Kind::Install, package.name, full_version(package), package.source});
    } else if (builds || old.mapped()->sha256 != package.sha256 ||
               old.mapped()->details != package.details) {
      plan.steps.push_back({Step::Kind::Change, package.name, full_version(package),
                            "was " + full_version(*old.mapped())});
    }
    if (plan.steps.size() > first_step) plan.steps.back().source = package.source;
    if (const auto known = plugins.describer(package.source).scripts(package, store)) {
      for (const std::string& script : *known)
        scripts.push_back({Step::Kind::Script, package.name, package.version, script});
    } else {
      ++plan.unknown_scripts;
    }
    plan.notes.append_range(plugins.describer(package.source).notes(package));
    if (package.incomplete && package.from_source) {
      plan.notes.push_back(
          fmt::format("{} does not declare its dependencies, so this plan may lack some; `lock` "
                      "and `apply` build it to learn them",
                      package.label()));
    }
  }
  for (const auto& entry : gone) {
    plan.steps.push_back({Step::Kind::Remove, entry.second->name, full_version(*entry.second),
                          entry.second->source});
  }
  std::ranges::move(scripts, std::back_inserter(plan.steps));
}

/// No index tells what a package unpacks to. It is more than its archive, and seldom four times
/// that.
void require_room(const Store& store, Plan& plan) {
  uint64_t least = 0;
  for (const Step& step : plan.steps) least += step.kind == Step::Kind::Download ? step.bytes : 0;
  if (least == 0 || !plan.recipe.target.platform.is_host()) return;
  const uint64_t free = store.free_bytes();
  const std::string cause =
      fmt::format("the downloads need at least {} ({} bytes) and up to about {}, and {} are free",
                  human_size(least), least, human_size(4 * least), human_size(free));
  if (free < least)
    throw Error({.what = "there is too little room in " + store.folder().string(),
                 .cause = cause,
                 .remedy = "run `tfprov gc`, or set TFPROV_HOME to a folder on a larger disk"});
  if (free < 4 * least) plan.warnings.push_back("the disk may fill: " + cause);
}

void add_cautions(const Request& request, Plan& plan) {
  const Solution& solution = plan.recipe.solution;
  const Compatibility with_every_rule(request.catalog, request.target, request.manifest.stack);
  Strings ignored;
  for (const Written& rule : request.manifest.ignored_rules) ignored.push_back(lower(rule.text));
  for (const Objection& objection : with_every_rule.objections(solution.packages)) {
    plan.warnings.push_back(
        (std::erase(ignored, objection.rule) > 0 ? "ignored, as the manifest says: " : "") +
        objection.str());
  }
  for (const std::string& rule : ignored)
    plan.warnings.push_back("the manifest ignores the rule " + rule);
  plan.notes = solution.notes;
  for (const Lesson& lesson : solution.lessons)
    plan.notes.push_back(fmt::format("{}, since {}", lesson.demand(), lesson.reason));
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

ImportSpec imports_of(const Request& request, const Solution& solution) {
  ImportSpec imports{.modules = request.manifest.imports,
                     .skipped = request.manifest.skipped_imports};
  std::set<std::string> names;
  for (const StackEntry& entry : request.manifest.stack) {
    if (const LockedPackage* package = request.catalog.find(entry.name, solution.packages))
      names.insert(package->name);
  }
  // Not only among the packages: one of another name, in another source, may install a project.
  for (const auto& entry : solution.needed_by) {
    if (solution.is_named(entry.first) && request.manifest.entry(entry.first) == nullptr)
      names.insert(entry.first);
  }
  for (const LockedPackage& package : solution.packages) {
    if (package.details.get(kCompiled)) names.insert(package.name);
  }
  imports.packages.assign(names.begin(), names.end());
  return imports;
}

void add_environment_steps(const std::vector<EnvEdit>& before, Plan& plan) {
  const auto add_difference = [&](const std::vector<EnvEdit>& edits,
                                  const std::vector<EnvEdit>& others, const std::string& words) {
    for (const EnvEdit& edit : edits) {
      if (!has(others, edit))
        plan.steps.push_back({Step::Kind::Environment, edit.name, "", words + describe(edit)});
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

std::string Planner::digest_of(const Recipe& recipe) const {
  Hasher digest;
  const auto add = [&](const std::string& text) { digest.add({text.c_str(), text.size() + 1}); };
  add(recipe.target.kind());
  for (const LockedPackage& package : recipe.solution.packages) {
    add(package.source);
    add(package.name);
    add(store_key(plugins_, package, recipe.solution));
    for (const auto& [key, value] : package.details.stored()) add(fmt::format("{}={}", key, value));
  }
  for (const EnvEdit& edit : recipe.env) add(describe_in_full(edit));
  if (recipe.persist != Persist::None) add("persist " + persist_name(recipe.persist));
  if (!recipe.installers.empty()) add(to_text(recipe.installers));
  return digest.finish();
}

Recipe Planner::make_recipe(Solution solution) const {
  Recipe recipe{request_.target, std::move(solution)};
  recipe.imports = imports_of(request_, recipe.solution);
  for (const CommandCheck& check : request_.manifest.checks)
    recipe.checks.push_back(redacted(check, request_.manifest.secrets()));
  recipe.env = environment_of(request_.compatibility(), plugins_, recipe.solution);
  recipe.env.append_range(with_secrets_deferred(request_.manifest.env));
  add_outside(request_, fetcher_, recipe);
  recipe.digest = digest_of(recipe);
  return recipe;
}

Plan Planner::make_plan(const Stack& stack, Recipe recipe, const PlanOptions& options) const {
  Plan plan{.stack = stack, .recipe = std::move(recipe)};
  Generation active = stack.generation(stack.active);
  // Until it is built, a folder's own name may be unknown.
  if (std::ranges::none_of(plan.recipe.solution.packages, &LockedPackage::incomplete))
    require_sources(plan.recipe.solution, options.rebuild);
  plan.changes = active.recipe.digest != plan.recipe.digest || !options.rebuild.empty();
  const HandChanges by_hand =
      active.recipe.digest.empty() || (options.repair && !plan.changes)
          ? HandChanges()
          : find_hand_changes(plugins_, checker_.runtime(), active.paths, Search::Quick);
  plan.changes = plan.changes || by_hand.breaks_the_lock();
  plan.wanted = {.paths = stack.paths(plan.changes ? stack.next_generation() : stack.active),
                 .recipe = {.target = plan.recipe.target,
                            .persist = plan.recipe.persist,
                            .login = plan.recipe.login,
                            .installers = plan.recipe.installers}};
  add_cautions(request_, plan);
  if (plan.changes) {
    plan.licences = licences_of(request_.catalog, plan.recipe.solution);
    add_package_steps(plugins_, store_, active.recipe.solution, options.rebuild, plan);
    require_room(store_, plan);
    add_environment_steps(active.recipe.env, plan);
    active.results.clear();
  }
  add_hand_changes(by_hand, stack.active, plan);
  if (options.checks) {
    active.recipe = plan.recipe;
    for (const PendingCheck& check :
         checker_.pending_checks(request_.manifest, active, *options.checks)) {
      plan.steps.push_back({Step::Kind::Verify, check.name, "",
                            check.obstacle.empty() ? "" : "cannot run: " + check.obstacle});
    }
  }
  std::ptrdiff_t installers = 0;
  for (Step& step : outside_steps(outside_, plan.wanted))
    plan.steps.insert(
        step.kind == Step::Kind::Installer ? plan.steps.begin() + installers++ : plan.steps.end(),
        std::move(step));
  if (plan.changes) {
    plan.steps.push_back(
        {Step::Kind::Switch, "generation " + std::to_string(stack.next_generation())});
  }
  return plan;
}

uint64_t Planner::bytes_to_download(const Solution& solution) const {
  uint64_t bytes = 0;
  for (const LockedPackage* package : missing_archives(plugins_, store_, solution))
    bytes += package->size;
  return bytes;
}

std::optional<std::string> Planner::incompatibility(const Solution& solution) const {
  for (const Objection& objection : request_.compatibility().objections(solution.packages)) {
    if (objection.refuses) return objection.str();
  }

  for (const LockedPackage& package : solution.packages) {
    if (const auto reason = plugins_.describer(package.source).incompatibility(package)) {
      return fmt::format("{} {}", package.label(), *reason);
    }
    for (const LockedPackage& tool : package.spec.tools) {
      if (const auto reason = plugins_.describer(tool.source).incompatibility(tool))
        return fmt::format("{}, which builds {}, {}", tool.label(), package.label(), *reason);
    }
  }
  return std::nullopt;
}

}  // namespace tfprov
