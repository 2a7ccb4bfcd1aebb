#include "plugins/pypi/review.hpp"

#include <fmt/core.h>

#include "plugins/binaries/binary.hpp"
#include "plugins/pypi/build_facts.hpp"
#include "plugins/pypi/projects.hpp"
#include "plugins/pypi/settings.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

bool allows(const Requirement& requirement, const LockedPackage& package) {
  const std::optional<Version> version = Version::parse(package.version);
  return !version || requirement.versions.contains(*version);
}

const LockedPackage* provider_of(const Request& request, const std::string& project,
                                 const Solution& stack) {
  if (const LockedPackage* own = stack.find({kSource, project})) return own;
  const auto found = std::ranges::find_if(stack.packages, [&](const LockedPackage& package) {
    return has(
        python::provided_projects(request, package.name).value_or(Strings{fold_name(package.name)}),
        project);
  });
  return found == stack.packages.end() ? nullptr : &*found;
}

}  // namespace

std::optional<Requirement> active_requirement(const std::string& line, const std::string& python,
                                              const Target& target) {
  std::optional<Requirement> requirement = Requirement::parse(line, Requirement::Author::Publisher);
  const bool holds =
      requirement && !requirement->is_for_extra() &&
      (!requirement->marker || requirement->marker->holds(marker_values(python, target)));
  return holds ? requirement : std::nullopt;
}

Strings unmet_requirements(const Request& request, const Strings& lines,
                           const LockedPackage& package, const Solution& stack) {
  Strings unmet;
  for (const std::string& line : lines) {
    const auto requirement = active_requirement(line, stack.stack.at("python"), request.target);
    if (!requirement || has(package.depends, requirement->url.empty() ? line : requirement->name))
      continue;
    const LockedPackage* own = provider_of(request, requirement->name, stack);
    if (own == nullptr || !allows(*requirement, *own)) unmet.push_back(line);
  }
  return unmet;
}

std::optional<Lesson> review_metadata(const Request& request, Metadata actual,
                                      const LockedPackage& package, const Solution& stack,
                                      BuildFindings& findings) {
  const std::optional<Version> version = Version::parse(actual.version);
  // Many an extension adds the CUDA or the commit that it was built with to its version.
  const bool same_release =
      actual.name == package.name && version &&
      std::is_eq(version->compare_public(Version::parse(package.version).value_or(Version{})));
  if (!same_release && package.origin.empty()) {
    throw Error({.what = fmt::format("cannot build {} from source", package.label()),
                 .cause = fmt::format("it builds {} {} instead", actual.name, actual.version),
                 .remedy = "choose another version of it, and tell its publisher"});
  }
  const std::string& python = stack.stack.at("python");
  const auto names = [&](const Strings& lines) {
    std::set<std::string> result;
    for (const std::string& line : lines) {
      if (const auto requirement = active_requirement(line, python, request.target))
        result.insert(requirement->name);
    }
    return result;
  };
  Strings needed = actual.dependencies.value_or(Strings());
  const Strings unmet = unmet_requirements(request, needed, package, stack);
  if (same_release && !package.incomplete && unmet.empty() &&
      std::ranges::includes(names(package.depends), names(needed)))
    return std::nullopt;

  // A pin that only repeats what it was built against says nothing of the next build.
  const BuildFacts& facts = build_facts(request.catalog);
  for (std::string& line : needed) {
    const auto requirement = active_requirement(line, python, request.target);
    if (requirement && !has(unmet, line) && requirement->versions.is_pin() &&
        has(facts.frameworks, requirement->name))
      line = requirement->name;
  }
  actual.dependencies = needed;
  const std::set<std::string> found = names(needed);
  const std::string words = !package.incomplete && !unmet.empty() ? join(unmet, ", ")
                            : found.empty() ? "nothing else"
                                            : join({found.begin(), found.end()}, ", ");
  findings.add_wheel(source_id(request.manifest, package), python, actual);
  return Lesson{package.name,
                fmt::format("{} {} turns out to need {}", actual.name, actual.version, words)};
}

std::optional<Lesson> review_tools(const Request& request, const BuildJob& job,
                                   const Strings& asked, BuildFindings& findings) {
  const LockedPackage& package = job.package;
  const std::string& python = python::interpreter(job.tools, package.label()).version;
  Strings missing;
  for (const std::string& line : asked) {
    const std::optional<Requirement> requirement = active_requirement(line, python, request.target);
    const auto meets_it = [&](const StoredPackage& input) {
      return input.package.source == kSource && input.package.name == requirement->name &&
             allows(*requirement, input.package);
    };
    if (requirement && std::ranges::none_of(job.inputs, meets_it) &&
        !has(package.details.get(kBuildRequires), line))
      missing.push_back(line);
  }
  if (missing.empty()) return std::nullopt;
  findings.add_tools(source_id(request.manifest, package), python, missing);
  return Lesson{package.name,
                fmt::format("{} also needs {} to build", package.label(), join(missing, ", "))};
}

std::optional<Lesson> review_kernels(const StoredPackage& built) {
  const BuildSpec& spec = built.package.spec;
  if (spec.gpus.empty() ||
      std::ranges::contains(spec.variables, "NVCC_APPEND_FLAGS", &EnvEdit::name))
    return std::nullopt;
  GpuCode code;
  for (const FileRecord& file : built.entry.files) {
    if (file.type != FileRecord::Type::File || !python::is_binary(file.path)) continue;
    const MappedFile mapped(built.entry.root / file.path);
    if (const std::optional<Binary> binary = Binary::parse(mapped.bytes()))
      code.add(binary->fatbin);
  }
  for (const std::string& gpu : spec.gpus) {
    const std::string_view capability = cut(gpu, "+").first;
    if (code.empty() || code.has_machine_code_for(capability) || code.has_ptx_for(capability))
      continue;
    return Lesson{
        .package = kGpuFlagsToolchain,
        .reason = fmt::format("its build compiled nothing for compute capability {}", capability),
        .kind = Lesson::Kind::Toolchain,
        .cause = built.package.build_ref()};
  }
  return std::nullopt;
}

}  // namespace tfprov::pypi
