#pragma once

#include "engine/manifest/manifest.hpp"

namespace tfprov::pypi {

constexpr const char* kSource = "pypi";

/// An entry of the manifest's `build`.
struct BuildSettings {
  std::string package;  // Its name, its path or address as `pip` has that, or `*`.
  Strings requirements;
  std::vector<EnvEdit> env;
};

/// What the manifest says under `pip`, `build`, `prereleases`, `sources.pypi` and
/// `sources.projects`.
struct Settings {
  std::vector<Written> entries;
  std::vector<BuildSettings> builds;  // That for `*` comes first.
  bool prereleases = false;
  Strings indexes;
  std::map<std::string, std::string> project_indexes;
};

inline const Settings& settings_of(const Manifest& manifest) {
  return manifest.sections.get<Settings>();
}

/// An entry of the catalog's `projects`: what a source distribution needs, where it does not say
/// so itself.
struct ProjectFacts {
  std::string project;
  VersionRange versions;
  std::optional<Strings> dependencies;
  Strings build_dependencies;
};

/// The catalog's `retired_indexes`: patterns for the addresses of public ones that are gone.
struct RetiredIndexes {
  Strings patterns;
};

/// Adds those keys, with their readers.
void add_keys(Vocabulary& vocabulary);

}  // namespace tfprov::pypi
