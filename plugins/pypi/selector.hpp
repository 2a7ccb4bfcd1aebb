#pragma once

#include <unordered_map>

#include "plugins/pypi/releases.hpp"

namespace tfprov::pypi {

/// Turns requirements, markers and tags into the solver's selections.
class Selector {
 public:
  explicit Selector(const Target& target) : target_(target) {}

  /// The project, then its extras.
  std::vector<Selection> needs(const Requirement& requirement);
  /// The conditions under which a requirement holds for `extra`; empty if it never does.
  std::optional<std::vector<Selection>> conditions(const Requirement& requirement,
                                                   const std::string& extra);

  Selection python_for(const std::vector<PythonFit>& fits);
  /// Empty if it allows any, or cannot be read.
  std::optional<Selection> python_for(const std::string& requires_python);

 private:
  const std::optional<Version>& parsed(const std::string& version);

  const Target& target_;
  std::unordered_map<std::string, MarkerValues> marker_values_;  // By Python's version.
  std::unordered_map<std::string, std::optional<Version>> versions_;
};

Selection select_extra(const std::string& project, const std::string& extra);

PackageKey python_package();

}  // namespace tfprov::pypi
