#include "engine/target/target.hpp"

#include <set>

#include <fmt/core.h>

#include "base/process.hpp"
#include "base/system.hpp"
#include "engine/target/gpu_choice.hpp"
#include "engine/target/gpu_names.hpp"

namespace tfprov {
namespace {

std::string cuda_of_driver(const Written& written, const Platform& platform,
                           const Catalog& catalog) {
  const std::vector<uint64_t> version = release_numbers(written.text);
  std::string cuda;
  for (const Driver& driver : catalog.drivers) {
    std::vector<uint64_t> oldest = release_numbers(driver.version);
    oldest.resize(version.size());  // So that `535` stands for its whole branch.
    if (driver.system == platform.system && !version.empty() && oldest <= version &&
        release_numbers(cuda) < release_numbers(driver.cuda)) {
      cuda = driver.cuda;
    }
  }
  if (cuda.empty()) {
    fail_at(written.where,
            fmt::format("`{}` is not a driver that runs CUDA 8 or later", written.text),
            "give the version that nvidia-smi shows, as in 535.54.03");
  }
  return cuda;
}

constexpr const char* kDetect = "auto";

GivenTarget given_by(const TargetSpec& spec) {
  GivenTarget given{.driver = spec.driver ? spec.driver->text : ""};
  for (const Written& gpu : spec.gpus) given.gpus.push_back(gpu.text);
  return given;
}

/// `flags` with those of the earlier command that still hold.
TargetSpec flags_in_force(TargetSpec flags, const GivenTarget& written,
                          const EarlierTarget& earlier) {
  const Target& before = earlier.target;
  const auto still_holds = [&](const auto& written_now, const auto& written_before) {
    return written_now.empty() || (earlier.overrides_manifest && written_now == written_before);
  };
  if (flags.gpus.empty() && still_holds(written.gpus, before.written.gpus)) {
    for (const std::string& gpu : before.flags.gpus)
      flags.gpus.push_back({gpu, {"an earlier --gpu"}});
  }
  if (!flags.driver && !before.flags.driver.empty() &&
      still_holds(written.driver, before.written.driver))
    flags.driver = {before.flags.driver, {"an earlier --driver"}};
  return flags;
}

/// Whether the machine shows only a part of the GPUs that it had, as a login node or
/// CUDA_VISIBLE_DEVICES makes it do.
bool hides_gpus(const std::vector<Gpu>& found, const Target& before) {
  const auto are_among = [](const std::vector<Gpu>& some, const std::vector<Gpu>& all) {
    return std::ranges::all_of(some, [&](const Gpu& gpu) {
      return std::ranges::contains(all, gpu.capability, &Gpu::capability);
    });
  };
  return !before.names_gpus() && are_among(found, before.gpus) && !are_among(before.gpus, found);
}

std::string reason_for(const std::vector<Gpu>& used, const GpuReport& machine) {
  if (used.empty())
    return !machine.problem.empty()   ? "this machine has no usable driver"
           : machine.withheld.empty() ? machine.absence()
                                      : machine.withheld + " (`--gpu NAME` takes GPU builds)";
  Strings ids;
  Strings left_out;
  for (const Gpu& gpu : machine.gpus) {
    const bool is_used = std::ranges::contains(used, gpu.id, &Gpu::id);
    (is_used ? ids : left_out).push_back(is_used ? gpu.id : gpu.label());
  }
  if (left_out.empty()) return "this machine has " + used[0].name;
  return fmt::format(
      "this machine has {}; the stack is not for {}, so run it with CUDA_VISIBLE_DEVICES={}",
      used[0].name, join(left_out, " or "), join(ids, ","));
}

/// Gives a target that names no GPU those of this machine.
void take_machine(const GpuReport& found, const Target& before, std::span<const StackEntry> stack,
                  const Catalog& catalog, Target& target) {
  target.gpus = found.gpus;
  if (!found.gpus.empty() && target.platform.is_host()) {
    target.driver_cuda = found.cuda;
    target.driver = found.driver;
  }
  target.gpus = gpus_to_use(target, stack, catalog);
  target.reason = reason_for(target.gpus, found);
  if (hides_gpus(found.gpus, before)) {
    target.gpus = before.gpus;
    target.reason = fmt::format("the stack was made for {} (`--gpu auto` goes by this machine)",
                                target.gpus[0].name);
    if (!found.gpus.empty()) return;
    target.driver_cuda = before.driver_cuda;
    target.driver = before.driver;
  } else if (!found.problem.empty()) {
    target.broken_driver = {
        .what = "this machine has an NVIDIA GPU but no usable driver",
        .cause = found.problem,
        .remedy = found.remedy +
                  "\nOr name the GPU with `--gpu NAME`, or go without one with `--gpu none`."};
  }
}

}  // namespace

const Platform& read_platform(const Written& name) {
  if (const Platform* platform = Platform::find(name.text)) return *platform;
  fail_at(name.where, fmt::format("this release does not support the platform `{}`", name.text),
          "use " + Platform::names_in_words());
}

std::string Target::kind() const {
  std::set<std::string> capabilities;
  for (const Gpu& gpu : gpus) capabilities.insert("sm_" + replace_all(gpu.capability, ".", ""));
  return fmt::format("{}/{}{}{}", platform.name, gpu_builds ? "gpu" : "cpu",
                     gpus.empty() ? "" : "/",
                     join({capabilities.begin(), capabilities.end()}, "+"));
}

Target this_machine() {
  return {.platform = Platform::host(),
          .glibc = environment_variable("CONDA_OVERRIDE_GLIBC").value_or(host_glibc_version()),
          .kernel = host_kernel_version()};
}

Target choose_target(const TargetSpec& written, std::span<const StackEntry> stack,
                     const TargetSpec& given, const Catalog& catalog, const GpuQuery& machine,
                     const std::optional<EarlierTarget>& earlier) {
  Target target = this_machine();
  target.platform = read_platform(given.platform.value_or(
      written.platform.value_or(Written{Platform::host().name, {"this machine"}})));
  target.written = given_by(written);

  const bool starts_afresh = given.gpus.size() == 1 && lower(given.gpus[0].text) == kDetect;
  const EarlierTarget before =
      earlier && earlier->target.platform == target.platform && !starts_afresh ? *earlier
                                                                               : EarlierTarget{};
  TargetSpec flags = flags_in_force(given, target.written, before);
  if (starts_afresh) flags.gpus.clear();
  if (flags.driver && lower(flags.driver->text) == kDetect) flags.driver.reset();
  target.flags = given_by(flags);
  const std::vector<Written>& declared = flags.gpus.empty() ? written.gpus : flags.gpus;
  if (written.glibc) target.glibc = written.glibc->text;
  if (target.platform.is_windows()) target.glibc = target.kernel = "";
  target.without_gpu = declared.size() == 1 && lower(declared[0].text) == "none";
  if (target.without_gpu) {
    target.reason = "the target has no GPU";
  } else if (!declared.empty()) {
    for (const Written& gpu : declared) target.gpus.push_back(read_gpu(gpu, catalog));
    target.reason = "the target has " + target.gpus[0].name;
  } else {
    take_machine(machine(), before.target, stack, catalog, target);
  }
  if (given.gpus.empty() && !flags.gpus.empty()) target.reason += ", as an earlier --gpu said";
  if (const auto& driver = flags.driver ? flags.driver : written.driver) {
    target.driver_cuda = cuda_of_driver(*driver, target.platform, catalog);
    // `535` stands for its whole branch.
    target.driver = has(driver->text, '.') ? driver->text : "";
  }
  target.gpu_builds = !target.gpus.empty();
  for (const StackEntry& entry : stack) {
    if (catalog.product(entry).selects_gpu && !target.gpu_builds) {
      target.gpu_builds = true;
      target.reason = "the manifest names " + entry.name;
    }
  }
  return target;
}

}  // namespace tfprov
