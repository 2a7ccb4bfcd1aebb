#include "engine/interfaces/shared_gpus.hpp"

#include <fmt/core.h>

namespace tfprov {

std::string sign_of_others(const Catalog& catalog, const GpuUse& use, const Verdict& verdict) {
  if (verdict.status != CheckResult::Status::Failed) return "";
  for (const Symptom& symptom : catalog.symptoms) {
    if (symptom.busy == Symptom::Busy::Never ||
        (symptom.busy == Symptom::Busy::IfCrowded && !use.is_crowded))
      continue;
    for (const std::string& text : symptom.shows) {
      if (verdict.detail.contains(text)) return text;
    }
  }
  return "";
}

Verdict combined(std::span<const GpuUse> gpus, const std::vector<Verdict>& verdicts) {
  Verdict all{CheckResult::Status::Skipped, ""};
  Strings lines;
  Strings busy;
  for (size_t i = 0; i < gpus.size(); ++i) {
    const Gpu& gpu = gpus[i].gpu;
    if (!gpus[i].busy.empty()) {
      all.waiting_gpus.push_back(gpu.id);
      busy.push_back(fmt::format("{} is in use by others, and is checked later ({})", gpu.label(),
                                 gpus[i].busy));
      continue;
    }
    Verdict verdict = verdicts[i];
    if (verdict.status == CheckResult::Status::Failed) {
      if (!gpu.id.empty() && !verdict.detail.contains(gpu.label()))
        verdict.detail = fmt::format("on {}: {}", gpu.label(), verdict.detail);
      return verdict;
    }
    if (verdict.status == CheckResult::Status::Passed) all.status = verdict.status;
    // What all have in common, such as the libraries that were loaded, comes last.
    for (const std::string_view line : words(verdict.detail, "\n")) {
      std::erase(lines, line);
      lines.emplace_back(line);
    }
  }
  all.detail = join(concatenated({lines, busy}), "\n");
  return all;
}

}  // namespace tfprov
