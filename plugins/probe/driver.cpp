#include "plugins/probe/driver.hpp"

#include <array>

#include <fmt/core.h>

#include "base/process.hpp"
#include "engine/values/version_range.hpp"
#include "plugins/probe/libraries.hpp"

namespace tfprov::probe {
namespace {

constexpr const char* kVisibleDevices = "CUDA_VISIBLE_DEVICES";
constexpr const char* kRepair =
    "install or repair the driver; after an update, restart the machine";

bool is_in_batch_job() {
  return std::ranges::any_of(
      std::array{"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "SGE_TASK_ID", "_CONDOR_SLOT"},
      [](const char* name) { return environment_variable(name).has_value(); });
}

/// Why a machine with a card gives this process none, if that is no fault. `driver_answers` is set
/// if the library has loaded and said that there is no device.
std::string why_withheld(bool driver_answers) {
  const bool is_kept_out = !can_open_nvidia_device();
  if (is_in_container() && (driver_answers || is_kept_out))
    return "this container has been given no GPU";
  if (is_in_batch_job() && (driver_answers || is_kept_out)) return "this job has been given no GPU";
  if (!has_nvidia_kernel_module()) return "";
  if (is_kept_out) return "this process may not open the GPUs";
  return driver_answers ? "the driver offers this process no GPU, as on a login node, or in MIG "
                          "mode with no instance"
                        : "";
}

GpuReport explain_absence(const std::string& problem, bool driver_answers) {
  if (!has_nvidia_hardware()) return {};
  if (std::string why = why_withheld(driver_answers); !why.empty())
    return {.withheld = std::move(why)};
  return {.problem = problem, .remedy = kRepair};
}

GpuReport explain_status(const Driver& driver, int status) {
  const std::string problem = "cuInit failed with " + driver.status_name(status);
  const std::string folder = driver.shared.file().parent_path().string();
  if (status == kNoDevice && current_environment().contains(kVisibleDevices))
    return {.withheld = fmt::format("{} hides every GPU", kVisibleDevices)};
  if (status >= kFirstMpsError && status <= kLastMpsError)
    return {.withheld =
                "the GPUs are shared through MPS, which has turned this process away: " + problem};
  // Only a driver that has found cards gives these.
  if (status == kCompatNotSupported)
    return {.problem = problem,
            .remedy = fmt::format("{} has a forward-compatibility driver, which is only for "
                                  "data-centre GPUs; take it off the library path",
                                  folder)};
  if (status == kDriverMismatch)
    return {.problem = problem,
            .remedy = fmt::format("the driver's library in {} does not suit the kernel's module. "
                                  "After an update, restart the "
                                  "machine; if that folder is a forward-compatibility package, "
                                  "take it off the library path",
                                  folder)};
  if (status == kSystemNotReady)
    return {.problem = problem,
            .remedy = "start nvidia-fabricmanager, in the driver's own version"};
  GpuReport report = explain_absence(problem, status == kNoDevice);
  if (status == kStubLibrary)
    report.remedy =
        fmt::format("take {} off the library path: its driver is a stub for linking", folder);
  return report;
}

/// Only the choice among unequal cards uses it, so a driver without it is no failure.
uint64_t memory_of(const Driver& driver, int device) {
  size_t bytes = 0;
  try {
    driver.shared.function<int(size_t*, int)>("cuDeviceTotalMem_v2")(&bytes, device);
  } catch (const Error&) {
    return 0;
  }
  return bytes;
}

}  // namespace

GpuReport ask(const Driver& driver) {
  if (const int status = driver.cuInit.unchecked(0)) return explain_status(driver, status);
  GpuReport report;
  int version = 0;
  int count = 0;
  driver.cuDriverGetVersion(&version);
  driver.cuDeviceGetCount(&count);
  report.cuda = fmt::format("{}.{}", version / 1000, version % 1000 / 10);
  // The library is named for its version, as in libcuda.so.535.54.03. That of a
  // forward-compatibility package is newer than the kernel's module, and it is what counts.
  const std::string own(cut(driver.shared.file().filename().string(), ".so.").second);
  if (release_numbers(own) > std::vector<uint64_t>{100}) report.driver = own;
  const std::string visible = environment_variable(kVisibleDevices).value_or("");
  const std::vector<std::string_view> ids = words(visible, ", ");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    int major = 0;
    int minor = 0;
    std::array<char, 256> name{};
    driver.cuDeviceGet(&device, ordinal);
    driver.cuDeviceGetName(name.data(), name.size() - 1, device);
    driver.cuDeviceGetAttribute(&major, kCapabilityMajor, device);
    driver.cuDeviceGetAttribute(&minor, kCapabilityMinor, device);
    report.gpus.push_back(
        {name.data(), fmt::format("{}.{}", major, minor),
         ordinal < std::ssize(ids) ? std::string(ids[ordinal]) : std::to_string(ordinal),
         memory_of(driver, device)});
  }
  return report;
}

GpuReport query_driver() {
  try {
    return ask(Driver());
  } catch (const Error& error) {
    return explain_absence(error.what(), false);
  }
}

}  // namespace tfprov::probe
