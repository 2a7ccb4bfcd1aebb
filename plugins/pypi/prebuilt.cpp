#include "plugins/pypi/prebuilt.hpp"

#include <fmt/core.h>

#include "plugins/pypi/build_variables.hpp"
#include "plugins/pypi/review.hpp"
#include "plugins/pypi/toolchains.hpp"

namespace tfprov::pypi {
namespace {

/// The manifest wants a build of its own.
bool has_own_settings(const Request& request, const LockedPackage& package) {
  const auto changes_the_result = [&](const EnvEdit& edit) {
    return !is_job_variable(build_facts(request.catalog), edit.name);
  };
  return std::ranges::any_of(settings_of(request.manifest).builds, [&](const BuildSettings& entry) {
    return is_named_by(entry, request.manifest, package) &&
           (!entry.requirements.empty() || std::ranges::any_of(entry.env, changes_the_result));
  });
}

/// The page or the file, below a site.
std::string place_of(const Request& request, const PrebuiltFacts& maker, const BuildQuery& query,
                     const LockedPackage& torch) {
  const BuildFacts& facts = build_facts(request.catalog);
  const std::string cuda = request.target.gpu_builds ? cuda_of(request, query.stack) : "";
  Placeholders values{
      {"name", replace_all(query.package.name, "-", "_")},
      {"version", query.package.version},
      {"torch", minor_version(torch.version)},
      {"label", cuda.empty() ? "cpu" : "cu" + replace_all(cuda, ".", "")},
      {"cuda_major", std::string(cut(cuda, ".").first)},
      {"abi", facts.new_abi.contains(torch.version) ? "TRUE" : "FALSE"},
      {"python", replace_all(minor_version(query.stack.stack.at("python")), ".", "")},
      {"platform", request.target.platform.wheel_tag}};
  values["wheel"] = filled(facts.prebuilt_wheel, values);
  return filled(maker.page.empty() ? maker.file : maker.page, values);
}

bool fits(const std::string& file, const Request& request, const BuildQuery& query) {
  const std::optional<WheelName> wheel = WheelName::parse(file);
  const std::optional<Version> version = Version::parse(query.package.version);
  const LockedPackage* python = request.catalog.find("python", query.stack.packages);
  return wheel && version && python != nullptr && wheel->name == query.package.name &&
         std::is_eq(wheel->version.compare_public(*version)) &&
         std::ranges::any_of(python_fits(*wheel, request.target), [&](const PythonFit& fit) {
           return fit.allows(python->version, python->build);
         });
}

std::optional<LockedPackage> look_up(const Request& request, Projects& projects,
                                     const BuildQuery& query, const std::string& place) {
  for (const IndexFile& file : projects.index().site_page(place)) {
    if (!fits(file.name, request, query)) continue;
    const Metadata& metadata = projects.reader().read(file);
    if (!unmet_requirements(request, metadata.dependencies.value_or(Strings()), query.package,
                            query.stack)
             .empty())
      continue;
    LockedPackage package{.source = kSource,
                          .name = query.package.name,
                          .version = query.package.version,
                          .file = file.name,
                          .sha256 = metadata.sha256,
                          .size = metadata.size,
                          .depends = query.package.depends};
    package.details.set(kPage, place);
    package.details.set(kPrebuilt, true);
    package.details.set(kCompiled, true);
    if (request.target.gpu_builds) package.details.set(kCompiledForGpu, true);
    return package;
  }
  return std::nullopt;
}

}  // namespace

std::optional<LockedPackage> find_prebuilt(const Request& request, Projects& projects,
                                           const BuildQuery& query, Strings& notes) {
  const LockedPackage& package = query.package;
  const auto& makers = build_facts(request.catalog).prebuilt;
  const auto maker = std::ranges::find_if(
      makers, [&](const auto& entry) { return has(entry.second.projects, package.name); });
  const LockedPackage* torch = query.stack.find({kSource, "torch"});
  if (maker == makers.end() || torch == nullptr || !package.origin.empty() ||
      has_own_settings(request, package) ||
      std::ranges::contains(query.lessons, Lesson::Kind::FromSource, &Lesson::kind))
    return std::nullopt;

  const std::string place = place_of(request, maker->second, query, *torch);
  std::optional<LockedPackage> found;
  const LockedPackage* pin = query.earlier;
  if (pin != nullptr && pin->version == package.version && pin->spec.from_stack &&
      has(*pin->spec.from_stack, torch->ref()))
    return std::nullopt;  // The lock has settled on a build for this very PyTorch.
  try {
    const bool keeps_pin =
        pin != nullptr && pin->details.get(kPage) == place && fits(pin->file, request, query);
    found = keeps_pin ? *pin : look_up(request, projects, query, place);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Checksum) throw;
    notes.push_back(fmt::format(
        "{} is built from source, since its maker's site cannot be asked for a wheel: {}",
        package.label(), error.what()));
  }
  if (found && package.details.get(kRequested)) found->details.set(kRequested, true);
  return found;
}

}  // namespace tfprov::pypi
