#include "engine/target/target.hpp"

#include <set>

#include <fmt/core.h>

#include "base/process.hpp"
#include "base/system.hpp"

namespace tfprov {
namespace {

/// The same for "NVIDIA GeForce GTX 1070" and "gtx1070".
std::string gpu_key(std::string_view name) {
  std::string key;
  const std::string folded = lower(name);
  for (const std::string_view word : words(folded, " -_")) {
    if (word != "nvidia" && word != "geforce" && word != "tesla") key += word;
  }
  return key;
}

Gpu read_gpu(const Written& written, const Catalog& catalog) {
  if (const std::optional<Gpu> gpu = find_gpu(written.text, catalog)) return *gpu;
  std::map<std::string, std::string> names;
  Strings keys;
  for (const auto& gpu : catalog.gpus) {
    names[keys.emplace_back(gpu_key(gpu.first))] = gpu.first;
  }
  const std::optional<std::string> near = nearest(gpu_key(written.text), keys);
  fail_at(written.where, fmt::format("the catalog has no GPU named `{}`", written.text),
          fmt::format("{}give its compute capability, as in sm_61, or `none` alone",
                      near ? fmt::format("did you mean `{}`? Otherwise ", names[*near]) : ""));
}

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
  return before.flags.gpus.empty() && before.written.gpus.empty() &&
         are_among(found, before.gpus) && !are_among(before.gpus, found);
}

}  // namespace

const Platform& read_platform(const Written& name) {
  if (const Platform* platform = Platform::find(name.text)) return *platform;
  fail_at(name.where, fmt::format("this release does not support the platform `{}`", name.text),
          "use " + Platform::names_in_words());
}

std::string GpuReport::str() const {
  Strings names;
  for (const Gpu& gpu : gpus) names.push_back(gpu.name);
  if (cuda.empty()) return problem.empty() ? "no driver" : "no usable driver";
  return fmt::format("{} with {}",
                     driver.empty() ? "a driver for CUDA " + cuda
                                    : fmt::format("driver {} (CUDA {})", driver, cuda),
                     gpus.empty() ? "no GPU" : join(names, ", "));
}

std::string Target::kind() const {
  std::set<std::string> capabilities;
  for (const Gpu& gpu : gpus) capabilities.insert("sm_" + replace_all(gpu.capability, ".", ""));
  return fmt::format("{}/{}{}{}", platform.name, gpu_builds ? "gpu" : "cpu",
                     gpus.empty() ? "" : "/",
                     join({capabilities.begin(), capabilities.end()}, "+"));
}

std::optional<Gpu> find_gpu(std::string_view name, const Catalog& catalog) {
  if (std::string_view digits = name; consume(digits, "sm_") && parse_number(digits) >= 10U) {
    return Gpu{std::string(name),
               fmt::format("{}.{}", digits.substr(0, digits.size() - 1), digits.back())};
  }
  for (const auto& [known, capability] : catalog.gpus) {
    if (gpu_key(known) == gpu_key(name)) return Gpu{known, capability};
  }
  return std::nullopt;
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
    const GpuReport& found = machine();
    if (!found.problem.empty()) {
      throw Error(
          {.what = "this machine has an NVIDIA GPU but no usable driver",
           .cause = found.problem,
           .remedy = "install or repair the driver; to go without the GPU, pass `--gpu none`"});
    }
    target.gpus = found.gpus;
    if (!found.gpus.empty() && target.platform.is_host()) {
      target.driver_cuda = found.cuda;
      target.driver = found.driver;
    }
    target.reason = "this machine has " + (found.gpus.empty() ? "no GPU" : found.gpus[0].name);
    if (hides_gpus(found.gpus, before.target)) {
      target.gpus = before.target.gpus;
      target.reason = fmt::format("the stack was made for {} (`--gpu auto` goes by this machine)",
                                  target.gpus[0].name);
      if (found.gpus.empty()) {
        target.driver_cuda = before.target.driver_cuda;
        target.driver = before.target.driver;
      }
    }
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
