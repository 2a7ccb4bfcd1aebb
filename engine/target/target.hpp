#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/catalog/catalog.hpp"
#include "engine/target/gpu.hpp"

namespace tfprov {

/// The GPUs and driver as the user named them in one place.
struct GivenTarget {
  Strings gpus{};
  std::string driver{};

  bool operator==(const GivenTarget&) const = default;
};

/// The machine that a stack is for.
struct Target {
  Platform platform = Platform::host();
  bool gpu_builds = false;
  bool without_gpu = false;  // The user said `gpu: none`.
  std::vector<Gpu> gpus{};
  std::string driver_cuda{};  // Empty when no driver constrains the solve.
  std::string glibc{};
  std::string kernel{};
  std::string reason{};   // Why GPU or CPU builds.
  std::string driver{};   // Its own version, if known.
  GivenTarget flags{};    // The options in force, of this command or an earlier one.
  GivenTarget written{};  // What the manifest said at the time.
  /// Set if it takes CPU builds only because the driver is broken. That will do for a stack that
  /// has no use for a GPU, and is this error for any other. It is not stored.
  std::optional<Diagnostic> broken_driver{};

  bool names_gpus() const { return !flags.gpus.empty() || !written.gpus.empty(); }

  /// What a lock files its solution under, such as `linux-64/cpu` or `linux-64/gpu/sm_61`.
  std::string kind() const;
};

/// Throws a Usage error unless this release supports the platform.
const Platform& read_platform(const Written& name);

/// Its platform, C library and kernel; nothing of its GPUs.
Target this_machine();

/// What an applied stack hands on to the next command.
struct EarlierTarget {
  Target target;
  /// Whether its options still override a manifest whose `target` has not changed.
  bool overrides_manifest = false;
};

/// The options `given` override the `target` that is `written` beside `stack` in the manifest.
/// What both leave out comes from the options
/// that the stack was applied with, and then from the machine, where GPUs that are hidden now still
/// count. The flag `auto` forgets the earlier target.
Target choose_target(const TargetSpec& written, std::span<const StackEntry> stack,
                     const TargetSpec& given, const Catalog& catalog, const GpuQuery& machine,
                     const std::optional<EarlierTarget>& earlier);

}  // namespace tfprov
