#include "plugins/pypi/labels.hpp"

#include "plugins/pypi/direct.hpp"
#include "plugins/pypi/settings.hpp"

namespace tfprov::pypi {

std::set<std::string> wanted_labels(const Request& request, const MakerIndex& index) {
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
  return labels;
}

}  // namespace tfprov::pypi
