#include "cli/reports.hpp"

#include <set>

#include <fmt/chrono.h>

#include "base/json.hpp"

namespace tfprov::cli {
namespace {

void describe_target(const Target& target, Json& report) {
  report["target"] = target.kind();
  report["builds"] = target.gpu_builds ? "GPU" : "CPU";
  report["reason"] = target.reason;
}

/// `+`, `~` or `-` and a package. A name that two sources have comes with its source.
Strings differences(const std::vector<LockedPackage>& before,
                    const std::vector<LockedPackage>& after) {
  std::map<PackageKey, const LockedPackage*> gone;
  std::map<std::string, std::set<std::string>> sources;
  for (const LockedPackage& package : before) gone[{package.source, package.name}] = &package;
  for (const auto* packages : {&before, &after}) {
    for (const LockedPackage& package : *packages) sources[package.name].insert(package.source);
  }
  Strings lines;
  const auto add = [&](const std::string& line, const LockedPackage& package) {
    lines.push_back(sources[package.name].size() > 1 ? fmt::format("{} ({})", line, package.source)
                                                     : line);
  };
  for (const LockedPackage& package : after) {
    const auto old = gone.extract({package.source, package.name});
    if (!old || old.mapped()->version != package.version)
      add((old ? "~" : "+") + package.label(), package);
  }
  for (const auto& entry : gone) add("-" + entry.second->name, *entry.second);
  return lines;
}

Json generation_report(const Generation& generation, uint64_t number) {
  Json report = checks_report(generation.results);
  report["generation"] = number;
  report["created"] = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(generation.created));
  report["prefix"] = generation.paths.prefix.string();
  report["stack"] = generation.recipe.solution.stack;
  report["package_count"] = generation.recipe.solution.packages.size();
  describe_target(generation.recipe.target, report);
  return report;
}

}  // namespace

Json package_report(const LockedPackage& package) {
  Json entry;
  entry["name"] = package.name;
  entry["version"] = package.version;
  entry["source"] = package.source;
  entry["file"] = package.file.empty() ? package.origin : package.file;
  for (const LockedPackage& tool : package.spec.tools)
    entry["build_with"].push_back(package_report(tool));
  return entry;
}

Json packages_report(const Solution& solution) {
  Json report;
  report["stack"] = solution.stack;
  report["packages"] = Json::array();
  for (const LockedPackage& package : solution.packages)
    report["packages"].push_back(package_report(package));
  return report;
}

Json installed_report(const Solution& solution, const HandChanges& changes) {
  Json report = packages_report(solution);
  auto& packages = report["packages"].get_ref<Json::array_t&>();
  for (const HandInstalled& package : changes.packages) {
    // conda may have installed the project, or something else of the same name.
    const bool has_own_source =
        std::ranges::any_of(solution.packages, [&](const LockedPackage& locked) {
          return locked.source == package.source && locked.name == package.name;
        });
    std::erase_if(packages, [&](const Json& entry) {
      return package.replaces && fold_name(text_at(entry, "name")) == package.name &&
             (!has_own_source || entry["source"] == package.source);
    });
    if (package.is_removed) continue;
    packages.push_back({{"name", package.name},
                        {"version", package.version},
                        {"source", package.source},
                        {"file", ""},
                        {"by_hand", true}});
  }
  return report;
}

Json set_aside_report(const std::vector<SetAside>& all) {
  Json list = Json::array();
  for (const SetAside& aside : all)
    list.push_back(
        {{"from", aside.from.string()}, {"to", aside.to.string()}, {"files", aside.files}});
  return list;
}

Json steps_report(const std::vector<Step>& steps) {
  Json list = Json::array();
  for (const Step& step : steps) {
    Json& entry = list.emplace_back();
    entry["kind"] = kind_name(step.kind);
    entry["name"] = step.name;
    if (!step.version.empty()) entry["version"] = step.version;
    if (!step.source.empty()) entry["source"] = step.source;
    if (!step.detail.empty()) entry["detail"] = step.detail;
    if (step.bytes > 0) entry["bytes"] = step.bytes;
    if (step.system) entry["system"] = true;
    if (step.elevated) entry["elevated"] = true;
    if (step.irreversible) entry["irreversible"] = true;
  }
  return list;
}

Json plan_report(const Plan& plan, const std::string& name) {
  Json report = packages_report(plan.recipe.solution);
  report["name"] = name;
  report["changes"] = plan.changes;
  report["notes"] = plan.notes;
  report["warnings"] = plan.warnings;
  report["choices"] = plan.recipe.solution.choices;
  report["lessons"] = Json::array();
  for (const Lesson& lesson : plan.recipe.solution.lessons)
    report["lessons"].push_back(
        {{"package", lesson.package}, {"reason", lesson.reason}, {"change", lesson.demand()}});
  report["licences"] = Json::array();
  for (const Licence& licence : plan.licences) {
    Json& entry = report["licences"].emplace_back();
    entry["name"] = licence.name;
    entry["url"] = licence.url;
    entry["packages"] = licence.packages;
  }
  report["unknown_scripts"] = plan.unknown_scripts;
  describe_target(plan.recipe.target, report);
  report["steps"] = steps_report(plan.steps);
  return report;
}

Json apply_report(const Applied& applied) {
  Json report = plan_report(applied.plan, applied.stack.name);
  report.update(checks_report(applied.results));
  report["generation"] = applied.stack.active;
  report["restored"] = applied.restored;
  report["set_aside"] = set_aside_report(applied.set_aside);
  report["prefix"] = applied.stack.paths(applied.stack.active).prefix.string();
  return report;
}

Json lock_report(const Locked& locked, const Request& request) {
  Json report = packages_report(locked.solution);
  report["lock"] = request.manifest.lock_path().string();
  report["changes"] = locked.changed;
  describe_target(request.target, report);
  return report;
}

Json checks_report(const std::vector<CheckResult>& results) {
  Json report;
  report["checks"] = Json::array();
  for (const CheckResult& result : results) {
    Json& entry = report["checks"].emplace_back();
    entry["name"] = result.name;
    entry["status"] = status_name(result.status);
    entry["detail"] = result.detail;
    if (!result.remedy.empty()) entry["remedy"] = result.remedy;
    if (!result.machine.empty()) entry["machine"] = result.machine;
    if (!result.waiting_gpus.empty()) entry["waiting_gpus"] = result.waiting_gpus;
  }
  return report;
}

Json stack_report(const Stack& stack) {
  Json report = generation_report(stack.generation(stack.active), stack.active);
  report["name"] = stack.name;
  report["manifest"] = stack.manifest.string();
  report["folder"] = stack.folder.string();
  return report;
}

Json history_report(const Stack& stack) {
  Json report;
  report["name"] = stack.name;
  std::vector<LockedPackage> before;
  for (const uint64_t number : stack.generations) {
    Generation generation = stack.generation(number);
    Json& entry = report["generations"].emplace_back(generation_report(generation, number));
    entry["active"] = number == stack.active;
    entry["differences"] = differences(before, generation.recipe.solution.packages);
    before = std::move(generation.recipe.solution.packages);
  }
  return report;
}

}  // namespace tfprov::cli
