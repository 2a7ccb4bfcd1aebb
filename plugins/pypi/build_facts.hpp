#pragma once

#include "engine/catalog/catalog.hpp"

namespace tfprov::pypi {

// The toolchains that the code itself knows.
constexpr const char* kCToolchain = "c";
constexpr const char* kCudaToolchain = "cuda";
/// As a lesson: the source needs the machine's own headers, and so its compilers.
constexpr const char* kMachineToolchain = "machine";
/// As a lesson: the source ignores the variables that name architectures, so nvcc itself is told.
constexpr const char* kGpuFlagsToolchain = "gpu-flags";

/// Its texts may have placeholders such as `{platform}`.
struct ToolFacts {
  std::string package;  // As `source:name`.
  std::string versions;
  std::string preferred;
  std::map<std::string, std::string> preferred_before;  // By month, for tools of an earlier day.
  bool is_optional;
};

struct ToolchainFacts {
  std::string name;
  std::string title;
  Device device;
  PlatformSet platforms;  // On others there is no package for it.
  Strings files;
  Strings mentions;
  Strings with;      // Other toolchains.
  Strings programs;  // Patterns.
  Strings shows;
  std::vector<std::vector<ToolFacts>> ways;
  Strings headers_of;
  std::map<std::string, Strings> runtime;  // By `source:name`: the files whose binaries need it.
  bool is_required;                        // The machine's own programs must not stand in.
  uint64_t megabytes_per_job;
  std::string remedy;
  std::string windows_remedy;
};

/// A variable that lists the GPU architectures to compile for.
struct ArchitectureVariable {
  std::string each;
  std::string with_ptx;
  std::string separator;
};

struct PrebuiltFacts {
  Strings projects;
  std::string page;  // Below a site, as is
  std::string file;
};

/// The catalog's `builds`. manifests/builds.yaml says what each member is for.
struct BuildFacts {
  std::vector<ToolchainFacts> toolchains;
  Strings headers;
  Strings frameworks;
  Strings binding;
  Strings independent;
  std::string earliest_day;
  Strings other_days;
  std::map<std::string, std::string> capabilities;
  Strings usual_gpus;
  std::map<std::string, ArchitectureVariable> architectures;
  std::vector<EnvEdit> gpu_env;
  std::vector<EnvEdit> cpu_env;
  std::map<std::string, std::string> switches;
  Strings job_variables;
  Strings thread_variables;
  Strings kept_variables;
  Strings run_time_variables;
  Strings downloads;
  std::map<std::string, std::string> header_packages;
  std::map<std::string, PrebuiltFacts> prebuilt;
  std::string prebuilt_wheel;
  VersionRange new_abi;

  /// Adds the section of one file.
  void add(const Yaml& section);
  const ToolchainFacts* toolchain(std::string_view name) const;
};

inline const BuildFacts& build_facts(const Catalog& catalog) {
  return catalog.sections.get<BuildFacts>();
}

/// By name, without the braces.
using Placeholders = std::map<std::string, std::string>;
std::string filled(std::string text, const Placeholders& values);

}  // namespace tfprov::pypi
