#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/yaml.hpp"
#include "engine/lock/lock.hpp"
#include "engine/manifest/manifest.hpp"
#include "engine/values/platform.hpp"

namespace tfprov {

/// Which builds something applies to.
enum class Device { Any, Cpu, Gpu };

constexpr bool applies(Device device, bool gpu_builds) {
  return device == Device::Any || (device == Device::Gpu) == gpu_builds;
}

/// A package that can be a product, for some versions.
struct Provider {
  std::string source;
  std::string package;
  std::string from;  // What a manifest's `from` calls it; mostly its source.
  VersionRange versions;
  Device device;
  PlatformSet platforms;
  bool on_request;  // Chosen only when the manifest says `from`.
  bool on_cpu_too;  // Or else for a target that takes CPU builds.
  /// Installed beside it, as `source:name`. A closing `=` asks for the same minor version.
  Strings with;
  /// The same for each of the product's components that it offers; empty if it picks them itself.
  std::optional<std::map<std::string, Strings>> components;
  VersionRange cuda;  // That it is built for.

  std::string id() const { return source + ":" + package; }
};

/// A name that `stack:` accepts: a framework, an interpreter, a library or a component of the GPU
/// toolkit. The catalog's files list these under the key `components`.
struct Product {
  /// Versions are chosen in this order, so a toolkit is picked to suit the framework.
  enum class Role { Framework, Interpreter, Library, Toolkit };

  std::string name;
  std::string about;
  Role role;
  bool leads;  // It asks for exact releases of frameworks, so it is chosen before them.
  bool selects_gpu;
  std::optional<VersionRange> prefer;
  Strings components;
  bool has_layouts;
  std::string follows;              // It comes from NVIDIA if the manifest says so of this one.
  std::vector<Provider> providers;  // Best first.
};

/// One GPU build of a release.
struct Build {
  std::string product;
  VersionRange versions;
  std::string date;    // YYYY-MM.
  std::string python;  // For people: the wheels' own tags decide.
  PlatformSet platforms;
  std::string package;  // That has the kernels, if not the product's provider.
  std::string label;    // Under which its makers' own index has it.
  bool standard;        // The ordinary index has it, with no label, for Linux.
  bool bundled;         // CUDA is inside the wheel.
  std::string cuda;
  std::string cudnn;
  Strings kernels;  // Compute capabilities; none if unknown.
  std::string ptx;  // The lowest capability that it has PTX for.
};

/// Projects that a maker's own index serves.
struct MakerIndex {
  std::string name;
  Strings projects;  // Patterns.
  std::string page;  // Below a site; `{project}` and `{label}` are filled in.
  /// If set, the page has this product's labelled builds, and adds to the ordinary index.
  std::string builds_of;
  std::string cpu_label;  // Of its builds that have no CUDA.
  /// Releases of the projects after the first that go with any build of it.
  std::map<std::string, VersionRange> for_any_build;
  Strings archives;  // Pages like `page`, with releases that the ordinary index has dropped.
};

/// Versions of a product, or else of a package of that name in any source.
struct NamedVersions {
  std::string name;
  VersionRange versions;
};

/// What a package has the system's loader do. Paths are patterns, from the prefix or `${site}`.
struct Loading {
  Strings loads;    // Files that importing it loads.
  Strings opens;    // Libraries that the first of those then asks for by name.
  Strings folders;  // Where its own code looks, if the loader finds nothing.
  Strings kernels;  // Files that between them must have code for the GPU.
};

struct CatalogRule {
  std::string name;
  std::vector<NamedVersions> when;
  Strings unless;    // Products that switch `env` off.
  std::string from;  // Where the first of `when` must come from, or empty.
  Device device;
  PlatformSet platforms;
  std::string component;              // Of the first of `when`, which the manifest must ask for.
  std::vector<NamedVersions> need;    // Products that must be installed.
  std::vector<NamedVersions> limit;   // Holds if they are installed.
  std::vector<NamedVersions> prefer;  // The same, unless something asks for another version.
  Strings with;                       // Packages that must be installed, as `source:name`.
  VersionRange gpu;                   // The compute capabilities that it runs on.
  VersionRange driver;                // The CUDA releases that a driver must go up to.
  VersionRange driver_version;
  bool always;  // It objects whatever the machine.
  bool warn;    // An objection is a warning, not a refusal.
  std::vector<EnvEdit> env;
  Loading loading;
  std::string reason;
};

/// A line to offer when the GPU cannot run what the manifest asks for.
struct Alternative {
  std::string name;
  NamedVersions when;
  VersionRange gpu;
  PlatformSet platforms;
  std::string line;
};

/// A requirement that some releases of a project state too widely.
struct Repair {
  std::string name;
  Strings projects;
  VersionRange versions;
  std::string requirement;
  std::string marker;  // Under which it really holds.
  std::string reason;
};

struct Licence {
  std::string name;
  std::string url;
  Strings packages;  // Patterns. A package has the first licence that matches.
};

struct CatalogCheck {
  std::string when;  // A product or package.
  CommandCheck check;
  bool needs_gpu;
  bool only_if_named;  // Not when it merely comes with another package.
};

/// What to do when a check's output shows one of these texts.
struct Symptom {
  std::string name;
  Strings shows;
  std::string checks;  // The front of their names.
  std::string remedy;
  /// For a check on a GPU: it shows that others are using that, and not that the stack is broken.
  enum class Busy { Never, Always, IfCrowded };
  Busy busy;
};

struct Driver {
  Platform::System system;
  std::string version;  // The oldest that runs
  std::string cuda;     // this CUDA release.
};

struct Catalog {
  std::vector<Product> products;
  std::vector<Build> builds;  // Oldest first within a product; of one release, best last.
  std::vector<MakerIndex> indexes;
  std::vector<CatalogRule> rules;
  std::vector<Alternative> alternatives;
  std::vector<Repair> repairs;
  std::vector<Licence> licences;
  std::vector<CatalogCheck> checks;
  std::vector<CatalogCheck> benchmarks;
  std::vector<Symptom> symptoms;
  std::map<std::string, std::map<std::string, std::string>> dates;  // By project, then release.
  std::map<std::string, std::string> sites;                         // From name to address.
  std::map<std::string, std::string> gpus;  // From name to compute capability.
  Strings gpu_series;                       // Words of a GPU's name that people leave out.
  Strings gpu_details;  // Patterns for those that say nothing of its capability.
  std::vector<Driver> drivers;
  std::vector<EnvEdit> check_env;  // For the built-in checks.
  std::vector<EnvEdit> jit_env;    // For a build whose PTX the driver must compile.
  Strings library_folders;         // Patterns for folders that hold CUDA's libraries alone.
  Strings library_files;           // Patterns for CUDA's libraries among others.
  Strings driver_libraries;
  /// By the name of a library: those that it opens with no version, each with patterns for its
  /// file.
  std::map<std::string, std::map<std::string, Strings>> unversioned;
  Strings system_libraries;  // Patterns for those that Windows itself has.
  std::map<std::string, std::string> library_remedies;  // By pattern, for one that is missing.
  std::map<std::string, std::string>
      library_packages;  // By pattern: the `source:name` that has it.
  Strings keep_fresh;    // Packages that are never held to a dependent's time.
  /// For projects that are flavours of one another: those that each can stand in for. Best first.
  std::vector<std::pair<std::string, Strings>> stand_ins;
  Strings caches;  // Patterns for what programs write into a stack.
  std::map<std::string, InstallerEntry> installers;
  Sections sections;  // What the plugins have read from their own keys.
  // As the vocabulary has them.
  std::string release_source;
  std::string place_source;

  /// Adds one file. What has a name replaces an earlier one of that name.
  void add(const Vocabulary& vocabulary, const Yaml& root);

  const Product* product(std::string_view name) const;
  /// The product whose role that is, if any.
  const Product* interpreter() const;
  /// Throws a Usage error for a name that is not a product.
  const Product& product(const StackEntry& entry) const;

  /// The package that is the product `name`, or else the one of that name, if any.
  const LockedPackage* find(std::string_view name,
                            const std::vector<LockedPackage>& packages) const;
  /// The first provider that a package is at this version, if any.
  const Provider* provider(std::string_view source, std::string_view package,
                           std::string_view version, const Platform& platform) const;
  /// Whether a package provides a product, and at this version only for the CPU.
  bool is_cpu_only(std::string_view source, std::string_view package, std::string_view version,
                   const Platform& platform) const;

  /// The projects that `build` may be a file of.
  Strings projects_of(const Build& build) const;
  /// Whether a file of one of those projects is `build`.
  bool is_build(const Build& build, std::string_view project, std::string_view version,
                const Platform& platform) const;
  const Build* build_of(std::string_view product, const std::vector<LockedPackage>& packages,
                        const Platform& platform) const;

  /// The month of the newest release up to `version` that has one; empty if none has.
  std::string month_of(const std::string& project, std::string_view version) const;
};

// Readers of single values, which the plugins use too.
Device read_device(const Yaml& value);
PlatformSet read_platforms(const Yaml& value);

/// The catalog in the program, then every `*.yaml` in `site_folder`.
Catalog load_catalog(const Vocabulary& vocabulary, const std::optional<Path>& site_folder);

}  // namespace tfprov
