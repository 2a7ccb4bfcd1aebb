#include "plugins/pypi/selector.hpp"

#include <fmt/core.h>

#include "plugins/pypi/settings.hpp"

namespace tfprov::pypi {

PackageKey python_package() {
  return {"conda", "python"};
}

Selection select_extra(const std::string& project, const std::string& extra) {
  const std::string name = fmt::format("{}[{}]", project, extra);
  return {{kSource, name}, name};
}

const std::optional<Version>& Selector::parsed(const std::string& version) {
  const auto [known, is_new] = versions_.try_emplace(version);
  if (is_new) {
    known->second = Version::parse(version);
    // conda writes versions that PEP 440 does not, such as 1.2.3_1.
    if (const auto numbers = release_numbers(version); !known->second && !numbers.empty())
      known->second = Version{.release = numbers};
  }
  return known->second;
}

std::vector<Selection> Selector::needs(const Requirement& requirement) {
  std::vector<Selection> selections{{{kSource, requirement.name},
                                     requirement.name + requirement.versions_text,
                                     nullptr,
                                     kSource}};
  selections[0].is_exact = requirement.versions.is_pin();
  if (!requirement.versions.is_any()) {
    selections[0].accepts = [this, versions = requirement.versions](const Candidate& candidate) {
      const std::optional<Version>& version = parsed(candidate.version);
      // A source tree has no version until it is built.
      return candidate.version.empty() || (version && versions.contains(*version));
    };
  }
  for (const std::string& extra : requirement.extras)
    selections.push_back(select_extra(requirement.name, extra));
  return selections;
}

std::optional<std::vector<Selection>> Selector::conditions(const Requirement& requirement,
                                                           const std::string& extra) {
  if (!requirement.marker) return std::vector<Selection>();
  const auto holds = [marker = *requirement.marker, extra, this](const Candidate& python) {
    const auto [known, is_new] = marker_values_.try_emplace(python.version);
    MarkerValues& values = known->second;
    if (is_new) values = marker_values(python.version, target_);
    values["extra"] = extra;
    return marker.holds(values);
  };
  if (requirement.marker->depends_on_python_version()) {
    return std::vector<Selection>{
        {python_package(), requirement.marker->text(), holds, "marker " + extra}};
  }
  return holds({"3"}) ? std::optional(std::vector<Selection>()) : std::nullopt;
}

Selection Selector::python_for(const std::vector<PythonFit>& fits) {
  Strings texts;
  for (const PythonFit& fit : fits) texts.push_back(fit.str());
  const auto accepts = [fits](const Candidate& python) {
    return std::ranges::any_of(
        fits, [&](const PythonFit& fit) { return fit.allows(python.version, python.build); });
  };
  return {python_package(), "python " + join(texts, " or "), accepts, "tag"};
}

std::optional<Selection> Selector::python_for(const std::string& requires_python) {
  const std::optional<Specifiers> versions = Specifiers::parse_published(requires_python);
  if (!versions || versions->is_any()) return std::nullopt;
  const auto accepts = [this, versions = *versions](const Candidate& python) {
    const std::optional<Version>& version = parsed(python.version);
    return version && versions.contains({.release = version->release});
  };
  return Selection{python_package(), "python " + requires_python, accepts, kSource};
}

}  // namespace tfprov::pypi
