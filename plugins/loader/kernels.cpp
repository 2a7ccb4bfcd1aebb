#include "plugins/loader/kernels.hpp"

#include <fmt/core.h>

#include "plugins/loader/binary.hpp"
#include "plugins/loader/roots.hpp"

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

}  // namespace

Verdict check_kernels(const CheckContext& context, const std::vector<const CatalogRule*>& rules) {
  const std::vector<Gpu>& gpus = context.compatibility.target.gpus.empty()
                                     ? context.machine().gpus
                                     : context.compatibility.target.gpus;
  Strings lines;
  bool fails = false;
  for (const CatalogRule* rule : rules) {
    const std::string& name = rule->when[0].name;
    const GpuCode code = code_in(expand(context.subject, rule->loading.kernels));
    if (code.machine_code.empty() && code.ptx.empty()) continue;
    lines.push_back(fmt::format("{} has kernels for {}, and PTX for {}", name,
                                listed(code.machine_code), listed(code.ptx)));
    for (const Gpu& gpu : gpus) {
      const uint64_t own = parse_number(replace_all(gpu.capability, ".", "")).value_or(0);
      if (std::ranges::any_of(code.machine_code, [&](uint64_t built) {
            return built / 10 == own / 10 && built <= own;
          }))
        continue;
      const bool compiles = !code.ptx.empty() && *code.ptx.begin() <= own;
      lines.back() += fmt::format("; {} {} ({})",
                                  compiles ? "the driver must compile them for" : "none runs on",
                                  gpu.name, gpu.capability);
      fails = fails || (!compiles && !context.compatibility.ignores(name + "-kernels"));
    }
  }
  if (fails)
    return {CheckResult::Status::Failed, join(lines, "\n"),
            "choose a build for this GPU; `tfprov search NAME` lists them"};
  if (lines.empty()) return {CheckResult::Status::Skipped, "no GPU code was found in the binaries"};
  if (gpus.empty())
    return {CheckResult::Status::Skipped,
            "there is no GPU to hold these against:\n" + join(lines, "\n")};
  return Verdict::passed(join(lines, "\n"));
}

}  // namespace tfprov::loader
