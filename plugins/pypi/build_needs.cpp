#include "plugins/pypi/build_needs.hpp"

#include <fmt/core.h>

#include "cache/url.hpp"
#include "plugins/pypi/build_variables.hpp"
#include "plugins/pypi/folder.hpp"
#include "plugins/pypi/projects.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

Strings learned(const BuildQuery& query, Lesson::Kind kind) {
  Strings found;
  for (const Lesson& lesson : query.lessons) {
    if (lesson.kind == kind)
      found.push_back(kind == Lesson::Kind::ToolsOfDay ? lesson.day : lesson.package);
  }
  return found;
}

/// What setup.py imports without declaring it. An import that is conditional counts only if the
/// stack has the module: many a script leaves its extension out, without a word, when one fails.
struct Undeclared {
  Strings in_stack;
  Strings others;
};

Undeclared undeclared_requirements(const Request& request, const BuildQuery& query,
                                   const SourceContents& contents) {
  Strings names;
  for (const SourceContents::Import& import : contents.imports()) {
    const auto known = python::well_known_project(
        request.catalog.sections.get<python::ModuleFacts>(), import.module);
    const std::string name = fold_name(known.value_or(std::string(cut(import.module, ".").first)));
    if (query.names_in_stack.contains(name) || (known && import.is_unconditional))
      names.push_back(name);
  }
  if (!contents.without_c.empty() && contents.mentions_any({"Cython", "cython"}))
    names.emplace_back("cython");
  // The table has `python` for modules that only earlier Pythons had.
  Undeclared found;
  for (const std::string& name : names) {
    if (name == query.package.name || name == "python" || name == "setuptools") continue;
    (query.names_in_stack.contains(name) ? found.in_stack : found.others).push_back(name);
  }
  return found;
}

/// Empty for today's.
std::string tools_day(const Request& request, const BuildQuery& query,
                      const SourceContents& contents) {
  constexpr std::chrono::days kYear(365);
  if (const Strings days = learned(query, Lesson::Kind::ToolsOfDay); !days.empty())
    return days.back();
  if (request.manifest.prefers_newest) return "";
  const std::string earliest =
      earliest_tools_day(request.catalog, query.stack, frameworks_of(request.catalog, contents));
  // A lock must not change merely because time has passed.
  const LockedPackage* pin = query.earlier;
  if (pin != nullptr && pin->from_source && pin->version == query.package.version &&
      pin->sha256 == query.package.sha256 &&
      pin->details.get(kCommit) == query.package.details.get(kCommit))
    return pin->spec.day.empty() ? "" : std::max(pin->spec.day, earliest);
  const std::optional<Day> own = query.day ? query.day : parse_day(contents.day);
  if (!own) return "";
  const std::string day = std::max(day_text(*own), earliest);
  return parse_day(day) < std::chrono::system_clock::now() - kYear ? day : "";
}

std::string first_difference(const std::vector<EnvEdit>& ours, const std::vector<EnvEdit>& theirs) {
  const auto [one, other] =
      std::ranges::mismatch(ours, theirs, [](const EnvEdit& a, const EnvEdit& b) {
        return std::tie(a.name, a.action, a.value) == std::tie(b.name, b.action, b.value);
      });
  return one != ours.end() ? one->name : other != theirs.end() ? other->name : "";
}

}  // namespace

std::string earliest_tools_day(const Catalog& catalog, const Solution& stack,
                               const Strings& frameworks) {
  std::string day = build_facts(catalog).earliest_day;
  for (const std::string& name : concatenated({{"python"}, frameworks})) {
    const LockedPackage* package = catalog.find(name, stack.packages);
    if (const auto month =
            parse_day(package == nullptr ? "" : catalog.month_of(name, package->version)))
      day = std::max(day, day_text(*month));
  }
  return day;
}

BuildNeeds build_needs(const Request& request, const BuildQuery& query,
                       const SourceContents& contents) {
  const BuildFacts& facts = build_facts(request.catalog);
  const BuildSettings settings =
      build_settings_for(request.manifest, query.package, contents.likely_name());
  const Undeclared undeclared = undeclared_requirements(request, query, contents);
  BuildNeeds needs{.requirements = concatenated({query.package.details.get(kBuildRequires),
                                                 settings.requirements, undeclared.in_stack,
                                                 learned(query, Lesson::Kind::BuildRequirement)}),
                   .likely_requirements = undeclared.others,
                   .binding = concatenated({facts.frameworks, facts.binding}),
                   .independent = facts.independent};
  BuildSpec& spec = needs.spec;
  spec.day = tools_day(request, query, contents);

  const Strings taught = learned(query, Lesson::Kind::Toolchain);
  for (const ToolchainFacts* toolchain : toolchains_for(request, contents, taught)) {
    spec.toolchains.push_back(toolchain->name);
    needs.toolchains.push_back(toolchain_in(request, *toolchain, query, spec.day));
    if (has(taught, kMachineToolchain) && !toolchain->is_required)
      needs.toolchains.back().ways.clear();
  }

  const bool compiles_cuda = has(spec.toolchains, kCudaToolchain);
  const bool uses_framework = !frameworks_of(request.catalog, contents).empty();
  if (compiles_cuda) needs.products = {"cuda", "cudnn"};
  // A framework warns, or does not import, without NumPy beside it.
  if (uses_framework && query.names_in_stack.contains("numpy"))
    needs.requirements.emplace_back("numpy");
  if (compiles_cuda || contents.kinds.contains(".cu") || reads_gpu_variables(facts, contents) ||
      (uses_framework && !spec.toolchains.empty())) {
    spec.variables = request.target.gpu_builds ? facts.gpu_env : facts.cpu_env;
    const Strings capabilities =
        request.target.gpu_builds ? capabilities_for(request, query.stack) : Strings();
    if (!capabilities.empty())
      spec.variables.append_range(architecture_variables(facts, capabilities));
    if (compiles_cuda) spec.gpus = capabilities;
    if (has(taught, kGpuFlagsToolchain)) spec.variables.push_back(nvcc_flags(capabilities));
  }
  spec.variables.append_range(switches_for(facts, contents));
  spec.manifest_variables = manifest_variables(request, settings);
  for (const std::string& sign : facts.downloads) {
    if (contents.mentions_any({sign})) spec.downloads.push_back(sign);
  }
  return needs;
}

std::optional<std::string> build_staleness(const Request& request, const LockedPackage& package) {
  const BuildFacts& facts = build_facts(request.catalog);
  const BuildSpec& spec = package.spec;
  const std::string variable =
      first_difference(manifest_variables(request, build_settings_for(request.manifest, package)),
                       spec.manifest_variables);
  if (!variable.empty())
    return fmt::format("{} has changed for the build of {}", variable, package.label());

  if (!spec.from_stack) {
    for (const LockedPackage& tool : spec.tools) {
      if (has(facts.frameworks, tool.name) || has(facts.binding, tool.name))
        return fmt::format("it builds {} against a {} of its own, not the stack's", package.label(),
                           tool.name);
    }
  }
  if (!package.sha256.empty() || package.details.has(kCommit)) return std::nullopt;
  const Path folder = local_path(direct_of(request.manifest, package).url).value_or("") /
                      package.details.get(kSubdirectory);
  for (const ToolchainFacts* toolchain :
       toolchains_for(request, read_folder_contents(folder, request.manifest, facts))) {
    if (!has(spec.toolchains, toolchain->name))
      return fmt::format("{} now needs {}", package.label(), toolchain->title);
  }
  return std::nullopt;
}

std::string describe_build(const LockedPackage& package, const BuildFacts& facts) {
  const BuildSpec& spec = package.spec;
  Strings compilers;
  Strings tools;
  for (const std::string& name : spec.toolchains) {
    const ToolchainFacts* toolchain = facts.toolchain(name);
    if (toolchain == nullptr) continue;
    if (has(spec.from_machine, name)) compilers.push_back(toolchain->title + " of this machine");
    for (const std::vector<ToolFacts>& way : toolchain->ways) {
      const std::string pattern = way.empty() ? "" : replace_all(way[0].package, "{platform}", "*");
      const auto add = [&](const PackageRef& own) {
        if (glob_match(pattern, own.source + ":" + own.name))
          compilers.push_back(fmt::format("{} {}", cut(own.name, "_").first, own.version));
      };
      for (const LockedPackage& tool : spec.tools) add(tool.ref());
      for (const PackageRef& seen : spec.from_stack.value_or(std::vector<PackageRef>())) add(seen);
    }
  }
  for (const LockedPackage& tool : spec.tools) {
    if (tool.source == kSource) tools.push_back(tool.label());
  }
  Strings against;
  for (const PackageRef& seen : spec.from_stack.value_or(std::vector<PackageRef>())) {
    if (has(facts.frameworks, seen.name) || has(facts.binding, seen.name))
      against.push_back(seen.label());
  }
  Strings parts;
  const auto add = [&](std::string_view words, const Strings& items) {
    if (!items.empty()) parts.push_back(fmt::format("{} {}", words, join(items, ", ")));
  };
  add("compiled with", compilers);
  add("for compute capability", spec.gpus);
  add("against", against);
  add(spec.day.empty() ? "using" : fmt::format("using, as of {},", spec.day), tools);
  return parts.empty() ? "from source" : join(parts, "; ");
}

}  // namespace tfprov::pypi
