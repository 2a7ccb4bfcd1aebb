#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/lock/lock.hpp"
#include "engine/manifest/manifest.hpp"

namespace tfprov {

/// Which builds something applies to.
enum class Device { Any, Cpu, Gpu };

constexpr bool applies(Device device, bool gpu_builds) {
  return device == Device::Any || (device == Device::Gpu) == gpu_builds;
}

/// A package that can be a component, for some versions.
struct Provider {
  std::string source;
  std::string package;
  VersionRange versions;
  Device device;
  bool on_request;  // Chosen only when the manifest says `from:` its source.
  Strings with;     // Installed beside it, as `source:name`.

  std::string id() const { return source + ":" + package; }
};

/// A name that `stack:` accepts.
struct Component {
  /// When its version is chosen: those chosen later make way for those before.
  enum class Turn { First, Second, Last };

  std::string name;
  Turn turn;
  bool selects_gpu;
  std::optional<VersionRange> prefer;
  std::vector<Provider> providers;  // Best first.
};

/// Versions of a component, or else of a package of that name in any source.
struct NamedVersions {
  std::string name;
  VersionRange versions;
};

struct CatalogRule {
  std::string name;
  std::vector<NamedVersions> when;
  std::string from;  // The source that the first of `when` must come from, or empty.
  Device device;
  std::vector<NamedVersions> need;   // Components that must be installed.
  std::vector<NamedVersions> limit;  // Holds if they are installed.
  VersionRange gpu;                  // The compute capabilities that it runs on.
  VersionRange driver;               // The CUDA releases that a driver must go up to.
  std::string reason;
};

struct CatalogCheck {
  std::string when;  // A component or package.
  CommandCheck check;
};

/// What a source distribution needs, where it does not say so itself.
struct ProjectFacts {
  std::string project;
  VersionRange versions;
  std::optional<Strings> dependencies;
  Strings build_dependencies;
};

struct Driver {
  std::string version;  // The oldest that runs
  std::string cuda;     // this CUDA release.
};

struct Catalog {
  std::vector<Component> components;
  std::vector<CatalogRule> rules;
  std::vector<CatalogCheck> checks;
  std::vector<ProjectFacts> projects;
  std::map<std::string, Strings> provides;
  std::map<std::string, std::string> gpus;  // From name to compute capability.
  std::vector<Driver> drivers;
  Strings library_folders;  // Patterns for folders that hold CUDA's libraries alone.
  Strings library_files;    // Patterns for CUDA's libraries among others.

  /// Adds one file. A component or rule replaces an earlier one of its name.
  void add(const std::string& text, const std::string& file);

  const Component* component(std::string_view name) const;
  /// Throws a Usage error for a name that is not a component.
  const Component& component(const StackEntry& entry) const;
  /// The package that is the component `name`, or else the one of that name, if any.
  const LockedPackage* find(std::string_view name,
                            const std::vector<LockedPackage>& packages) const;
  /// Whether a package provides a component, and at this version only for the CPU.
  bool is_cpu_only(std::string_view source, std::string_view package,
                   std::string_view version) const;
};

/// The catalog in the program, then every `*.yaml` in `site_folder`.
Catalog load_catalog(const std::optional<Path>& site_folder);

}  // namespace tfprov
