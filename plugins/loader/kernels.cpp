#include "plugins/loader/kernels.hpp"

#include <fmt/core.h>

#include "plugins/binaries/binary.hpp"
#include "plugins/loader/roots.hpp"
#include "plugins/python/installed.hpp"

namespace tfprov::loader {
namespace {

std::string listed(const std::set<uint64_t>& capabilities) {
  Strings texts;
  for (const uint64_t capability : capabilities)
    texts.push_back(fmt::format("{}.{}", capability / 10, capability % 10));
  return texts.empty() ? "none" : join(texts, " ");
}

GpuCode code_in(const std::vector<Path>& files) {
  GpuCode code;
  std::set<Path> seen;
  for (const Path& file : files) {
    if (!fs::is_regular_file(file) || !seen.insert(fs::canonical(file)).second) continue;
    const MappedFile mapped(file);
    if (const std::optional<Binary> binary = Binary::parse(mapped.bytes()))
      code.add(binary->fatbin);
  }
  return code;
}

struct Kernels {
  std::string owner;
  GpuCode code;
  std::optional<PackageRef> unknown_release{};  // Set if the catalog does not know it.
};

/// A later release may keep its kernels in any file, also in a plugin that is named after it.
std::vector<Path> binaries_of_release(const LockedPackage& release, const CheckContext& context) {
  python::Inventory inventory(context.subject, context.packages);
  std::vector<Path> files;
  for (const LockedPackage& package : context.packages) {
    const bool is_part =
        package.name == release.name || glob_match(release.name + "-cuda*", package.name);
    if (const python::Installed* project = is_part ? inventory.find(package.name) : nullptr)
      files.append_range(python::binaries_of(*project));
  }
  return files;
}

Verdict judge(const CheckContext& context, const std::vector<Kernels>& found,
              const std::string& remedy) {
  const std::vector<Gpu>& gpus = context.compatibility.target.gpus.empty()
                                     ? context.machine().gpus
                                     : context.compatibility.target.gpus;
  Strings lines;
  bool fails = false;
  Clues clues;
  for (const auto& [name, code, unknown_release] : found) {
    if (code.empty()) continue;
    lines.push_back(fmt::format("{} has kernels for {}, and PTX for {}", name,
                                listed(code.machine_code), listed(code.ptx)));
    for (const Gpu& gpu : gpus) {
      if (code.has_machine_code_for(gpu.capability)) continue;
      const bool compiles = code.has_ptx_for(gpu.capability);
      lines.back() += fmt::format("; {} {} ({})",
                                  compiles ? "the driver must compile them for" : "none runs on",
                                  gpu.name, gpu.capability);
      if (compiles || context.compatibility.ignores(name + "-kernels")) continue;
      fails = true;
      if (unknown_release)
        clues = {fmt::format("{} has no kernels for {}", name, gpu.name),
                 {{Fault::Kind::NoKernels, unknown_release.value(), {}}}};
      const auto package = std::ranges::find(context.packages, name, &LockedPackage::name);
      if (package != context.packages.end() && package->details.get(kPrebuilt))
        clues = {fmt::format("{} has no kernels for {}", name, gpu.name),
                 {{Fault::Kind::Prebuilt, package->ref(), package->ref()}}};
    }
  }
  if (fails) return {CheckResult::Status::Failed, join(lines, "\n"), remedy, "", clues};
  if (lines.empty()) return {CheckResult::Status::Skipped, "no GPU code was found in the binaries"};
  if (gpus.empty())
    return {CheckResult::Status::Skipped,
            "there is no GPU to hold these against:\n" + join(lines, "\n")};
  return Verdict::passed(join(lines, "\n"));
}

}  // namespace

Verdict check_kernels(const CheckContext& context, const std::vector<const CatalogRule*>& rules) {
  std::vector<Kernels> found;
  const Compatibility& compatibility = context.compatibility;
  for (const CatalogRule* rule : rules) {
    const std::string& name = rule->when[0].name;
    Kernels& own =
        found.emplace_back(name, code_in(expand(context.subject, rule->loading.kernels)));
    const LockedPackage* release = compatibility.catalog.find(name, context.packages);
    if (release == nullptr || release->source != compatibility.catalog.release_source ||
        compatibility.catalog.product(name) == nullptr ||
        compatibility.catalog.product(name)->selects_gpu ||
        compatibility.catalog.build_of(name, context.packages, compatibility.target.platform) !=
            nullptr)
      continue;
    own.unknown_release = release->ref();
    if (own.code.empty()) own.code = code_in(binaries_of_release(*release, context));
  }
  return judge(context, found, "choose a build for this GPU; `tfprov search NAME` lists them");
}

Verdict check_compiled_kernels(const CheckContext& context, const Strings& names) {
  python::Inventory inventory(context.subject, context.packages);
  std::vector<Kernels> found;
  for (const std::string& name : names) {
    if (const python::Installed* project = inventory.find(name))
      found.push_back({name, code_in(python::binaries_of(*project))});
  }
  return judge(context, found,
               "its build chooses the architectures itself. Set its own variable for them under "
               "`build`, or change them in its source");
}

}  // namespace tfprov::loader
