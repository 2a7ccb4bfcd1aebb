#include "plugins/pypi/labels.hpp"

#include "plugins/pypi/direct.hpp"
#include "plugins/pypi/settings.hpp"

namespace tfprov::pypi {

std::vector<WantedLabel> wanted_labels(const Request& request, const MakerIndex& index) {
  const Compatibility compatibility = request.compatibility();
  std::set<std::string> labels;
  const auto add_named = [&](const VersionRange& versions) {
    if (is_word(versions.label().value_or(""), ".")) labels.insert(versions.label().value_or(""));
  };
  const StackEntry* entry = request.manifest.entry(index.builds_of);
  const VersionRange in_stack = entry != nullptr ? entry->versions : VersionRange();
  add_named(in_stack);
  VersionRange in_pip;
  for (const Written& written : settings_of(request.manifest).entries) {
    const Requirement requirement = Entry::parse(written, request.manifest.folder()).requirement;
    const VersionRange versions =
        VersionRange::parse(requirement.versions_text).value_or(VersionRange());
    if (has(index.projects, requirement.name)) add_named(versions);
    if (requirement.name == index.projects[0] || requirement.name == index.builds_of)
      in_pip = versions;
  }
  const Build* best = request.target.gpu_builds && labels.empty()
                          ? compatibility.best_build(index.builds_of, in_stack, in_pip)
                          : nullptr;
  if (best != nullptr && !compatibility.is_standard(*best)) labels.insert(best->label);
  std::vector<WantedLabel> wanted;
  wanted.reserve(labels.size());
  for (const std::string& label : labels) wanted.push_back({label, false});
  // No release is that new, so this asks about the newest.
  if (labels.empty() && cpu_fit(request, index.projects[0], "9999") == CpuFit::Oversized)
    wanted.push_back({index.cpu_label, true});
  return wanted;
}

CpuFit cpu_fit(const Request& request, const std::string& project, const std::string& version) {
  const Catalog& catalog = request.catalog;
  const auto index = std::ranges::find_if(catalog.indexes, [&](const MakerIndex& known) {
    return !known.cpu_label.empty() && has(known.projects, project);
  });
  if (request.target.gpu_builds || index == catalog.indexes.end() ||
      build_label(version) == index->cpu_label)
    return CpuFit::Good;
  // The others' versions are not the first one's, so they go by whether it has ever been for the
  // CPU.
  const std::string& first = index->projects[0];
  const auto free = index->for_any_build.find(project);
  if ((free != index->for_any_build.end() && free->second.contains(version)) ||
      catalog.is_cpu_only(kSource, first, project == first ? version : "0",
                          request.target.platform))
    return CpuFit::Good;
  return build_label(version).empty() ? CpuFit::Oversized : CpuFit::Chosen;
}

}  // namespace tfprov::pypi
