#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/catalog/catalog.hpp"

namespace tfprov {

struct Gpu {
  std::string name;
  std::string capability;  // Such as 6.1.
};

/// What NVIDIA's driver says of this machine.
struct GpuReport {
  std::vector<Gpu> gpus{};
  std::string cuda{};     // The newest CUDA that the driver runs.
  std::string problem{};  // Set when there is NVIDIA hardware but no usable driver.
  std::string driver{};   // Its own version, if it tells.

  /// Such as `driver 535.54.03 (CUDA 12.2) with NVIDIA A100`.
  std::string str() const;
};

/// This machine's GPUs. Asking starts the driver, so that is put off until the answer matters.
class GpuQuery {
 public:
  explicit GpuQuery(std::function<GpuReport()> ask) : ask_(std::move(ask)) {}

  const GpuReport& operator()() const { return report_ ? *report_ : report_.emplace(ask_()); }
  bool was_asked() const { return report_.has_value(); }

 private:
  std::function<GpuReport()> ask_;
  mutable std::optional<GpuReport> report_;
};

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

  /// What a lock files its solution under, such as `linux-64/cpu` or `linux-64/gpu/sm_61`.
  std::string kind() const;
};

/// The catalog's GPU of that name, however it is spelled.
std::optional<Gpu> find_gpu(std::string_view name, const Catalog& catalog);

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
