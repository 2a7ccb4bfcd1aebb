#pragma once

#include "engine/target/request.hpp"
#include "plugins/pypi/build_facts.hpp"
#include "plugins/pypi/contents.hpp"
#include "plugins/pypi/settings.hpp"

// The variables of a build that can change its result.
namespace tfprov::pypi {

/// What the manifest's `build` has for a package. `likely_name` is for one whose name no build has
/// shown yet.
BuildSettings build_settings_for(const Manifest& manifest, const LockedPackage& package,
                                 const std::string& likely_name = "");

/// Whether an entry of `build` is for this package in particular.
bool is_named_by(const BuildSettings& entry, const Manifest& manifest,
                 const LockedPackage& package);

/// Whether it only says how many jobs to run.
bool is_job_variable(const BuildFacts& facts, const std::string& name);

/// Those of the manifest's `env` and of `settings`, as a lock has them.
std::vector<EnvEdit> manifest_variables(const Request& request, const BuildSettings& settings);

/// The compute capabilities to compile for: for each of the target's GPUs, the nearest that this
/// CUDA knows. One ends with `+PTX` if the driver must compile it further.
Strings capabilities_for(const Request& request, const Solution& stack);

/// TORCH_CUDA_ARCH_LIST and its kin.
std::vector<EnvEdit> architecture_variables(const BuildFacts& facts, const Strings& capabilities);

/// Has nvcc compile for these, whatever else it is asked for.
EnvEdit nvcc_flags(const Strings& capabilities);

/// Whether the build scripts read one of the variables that depend on the target's GPUs.
bool reads_gpu_variables(const BuildFacts& facts, const SourceContents& contents);

/// The catalog's `switches` that the build scripts read.
std::vector<EnvEdit> switches_for(const BuildFacts& facts, const SourceContents& contents);

/// Whether an entry of the manifest's `build` can change what is built, and not only how fast.
bool changes_the_result(const BuildFacts& facts, const BuildSettings& entry);

}  // namespace tfprov::pypi
