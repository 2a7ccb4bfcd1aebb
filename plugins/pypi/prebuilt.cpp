#include "plugins/pypi/prebuilt.hpp"

#include <fmt/core.h>

#include "cache/url.hpp"
#include "plugins/pypi/build_variables.hpp"
#include "plugins/pypi/review.hpp"
#include "plugins/pypi/toolchains.hpp"

namespace tfprov::pypi {
namespace {

/// The manifest wants a build of its own.
bool has_own_settings(const Request& request, const LockedPackage& package) {
  return std::ranges::any_of(settings_of(request.manifest).builds, [&](const BuildSettings& entry) {
    return is_named_by(entry, request.manifest, package) &&
           changes_the_result(build_facts(request.catalog), entry);
  });
}

/// Below a site where the catalog has one for that address, so that it can have a mirror.
std::string page_of_stub(const Catalog& catalog, const std::string& index,
                         const std::string& project) {
  std::string page = fmt::format("{}/{}/", trim(index, "/"), project);
  for (const auto& [name, address] : catalog.sites) {
    if (page.starts_with(address + "/")) return name + page.substr(address.size());
  }
  return page;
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
                          .sha256 = projects.checksum_of(file),
                          .size = projects.reader().read_whole(file).size,
                          .depends = query.package.depends};
    package.details.set(kPage, place);
    if (!projects.contents(query.package).wheel_index.empty()) return package;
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
  const std::string& stub_index = projects.contents(package).wheel_index;
  const bool is_stub = is_url(stub_index) ? !local_path(stub_index) : !stub_index.empty();
  if ((!is_stub && (maker == makers.end() || torch == nullptr)) || !package.origin.empty() ||
      has_own_settings(request, package) ||
      std::ranges::contains(query.lessons, Lesson::Kind::FromSource, &Lesson::kind))
    return std::nullopt;

  const std::string place = is_stub ? page_of_stub(request.catalog, stub_index, package.name)
                                    : place_of(request, maker->second, query, *torch);
  std::optional<LockedPackage> found;
  const LockedPackage* pin = query.earlier;
  if (!is_stub && pin != nullptr && pin->version == package.version && pin->spec.from_stack &&
      has(*pin->spec.from_stack, torch->ref()))
    return std::nullopt;  // The lock has settled on a build for this very PyTorch.
  try {
    const bool keeps_pin =
        pin != nullptr && pin->details.get(kPage) == place && fits(pin->file, request, query);
    found = keeps_pin ? *pin : look_up(request, projects, query, place);
  } catch (const Error& error) {
    // A stub's own build would ask the same site.
    if (error.code() == ErrorCode::Checksum || is_stub) throw;
    notes.push_back(fmt::format(
        "{} is built from source, since its maker's site cannot be asked for a wheel: {}",
        package.label(), error.what()));
  }
  if (found && package.details.get(kRequested)) found->details.set(kRequested, true);
  return found;
}

}  // namespace tfprov::pypi
