#include "plugins/pypi/build_variables.hpp"

#include <fmt/core.h>

#include "plugins/pypi/toolchains.hpp"

namespace tfprov::pypi {
namespace {

constexpr std::string_view kWithPtx = "+PTX";

Placeholders numbers_of(std::string_view capability) {
  const auto [major, minor] = cut(cut(capability, kWithPtx).first, ".");
  return {{"major", std::string(major)}, {"minor", std::string(minor)}};
}

Strings wanted_capabilities(const Request& request, const Solution& stack) {
  Strings wanted;
  for (const Gpu& gpu : request.target.gpus) wanted.push_back(gpu.capability);
  for (const auto& product : stack.stack) {
    const Build* build =
        request.catalog.build_of(product.first, stack.packages, request.target.platform);
    if (wanted.empty() && build != nullptr) wanted = build->kernels;
  }
  return wanted.empty() ? build_facts(request.catalog).usual_gpus : wanted;
}

std::string nearest_capability(const BuildFacts& facts, const std::string& wanted,
                               const std::string& cuda) {
  std::string best;
  bool knows_all = true;
  for (const auto& [capability, first_cuda] : facts.capabilities) {
    const bool knows = release_numbers(first_cuda) <= release_numbers(cuda);
    knows_all = knows_all && knows;
    if (knows && release_numbers(capability) <= release_numbers(wanted) &&
        release_numbers(capability) > release_numbers(best))
      best = capability;
  }
  // A GPU that is newer than the catalog, with a CUDA that may be so too.
  if (best.empty() || (knows_all && !facts.capabilities.contains(wanted))) return wanted;
  return cut(best, ".").first == cut(wanted, ".").first ? best : best.append(kWithPtx);
}

}  // namespace

bool is_named_by(const BuildSettings& entry, const Manifest& manifest,
                 const LockedPackage& package) {
  const auto place = [&](const std::string& path) {
    return (manifest.folder() / path / "").lexically_normal();
  };
  return fold_name(entry.package) == package.name ||
         (!package.origin.empty() && place(entry.package) == place(package.origin));
}

BuildSettings build_settings_for(const Manifest& manifest, const LockedPackage& package,
                                 const std::string& likely_name) {
  BuildSettings all{package.name, {}, {}};
  for (const BuildSettings& entry : settings_of(manifest).builds) {
    const bool is_likely = package.version.empty() && fold_name(entry.package) == likely_name;
    if (entry.package != "*" && !is_likely && !is_named_by(entry, manifest, package)) continue;
    all.requirements.append_range(entry.requirements);
    all.env.append_range(entry.env);
  }
  return all;
}

bool is_job_variable(const BuildFacts& facts, const std::string& name) {
  return has(facts.job_variables, name) || has(facts.thread_variables, name);
}

std::vector<EnvEdit> manifest_variables(const Request& request, const BuildSettings& settings) {
  const BuildFacts& facts = build_facts(request.catalog);
  std::vector<EnvEdit> edits = request.manifest.env;
  std::erase_if(edits, [&](const EnvEdit& edit) {
    return edit.holds_secret() || edit.is_deferred() ||
           glob_match_any(facts.run_time_variables, edit.name);
  });
  for (const EnvEdit& edit : settings.env)
    edits.push_back(edit.holds_secret() ? EnvEdit{edit.name, EnvEdit::Action::FromManifest} : edit);
  std::erase_if(edits, [&](const EnvEdit& edit) { return is_job_variable(facts, edit.name); });
  return edits;
}

Strings capabilities_for(const Request& request, const Solution& stack) {
  const std::string cuda = cuda_of(request, stack);
  Strings found;
  for (const std::string& wanted : wanted_capabilities(request, stack)) {
    const std::string own = nearest_capability(build_facts(request.catalog), wanted, cuda);
    if (has(found, own) || has(found, fmt::format("{}{}", own, kWithPtx))) continue;
    std::erase(found, cut(own, kWithPtx).first);
    found.push_back(own);
  }
  std::ranges::sort(found, {},
                    [](const std::string& capability) { return release_numbers(capability); });
  return found;
}

std::vector<EnvEdit> architecture_variables(const BuildFacts& facts, const Strings& capabilities) {
  std::vector<EnvEdit> edits;
  for (const auto& [name, variable] : facts.architectures) {
    Strings parts;
    for (const std::string& capability : capabilities) {
      std::string part = filled(capability.ends_with(kWithPtx) ? variable.with_ptx : variable.each,
                                numbers_of(capability));
      if (!has(parts, part)) parts.push_back(std::move(part));
    }
    edits.push_back({name, EnvEdit::Action::Set, join(parts, variable.separator)});
  }
  return edits;
}

EnvEdit nvcc_flags(const Strings& capabilities) {
  Strings flags;
  for (const std::string& capability : capabilities) {
    flags.push_back(filled(capability.ends_with(kWithPtx)
                               ? "-gencode=arch=compute_{major}{minor},code=compute_{major}{minor}"
                               : "-gencode=arch=compute_{major}{minor},code=sm_{major}{minor}",
                           numbers_of(capability)));
  }
  return {"NVCC_APPEND_FLAGS", EnvEdit::Action::Set, join(flags, " ")};
}

bool reads_gpu_variables(const BuildFacts& facts, const SourceContents& contents) {
  Strings names;
  for (const auto& variable : facts.architectures) names.push_back(variable.first);
  for (const EnvEdit& edit : facts.cpu_env) names.push_back(edit.name);
  return contents.mentions_any(names);
}

std::vector<EnvEdit> switches_for(const BuildFacts& facts, const SourceContents& contents) {
  std::vector<EnvEdit> edits;
  for (const std::string_view quoted : words(contents.scripts, "\"'")) {
    for (const auto& [pattern, value] : facts.switches) {
      if (!is_word(quoted, "_") || !glob_match(pattern, quoted)) continue;
      const EnvEdit edit{std::string(quoted), EnvEdit::Action::Set, value};
      if (!has(edits, edit)) edits.push_back(edit);
    }
  }
  return edits;
}

bool changes_the_result(const BuildFacts& facts, const BuildSettings& entry) {
  return !entry.requirements.empty() || std::ranges::any_of(entry.env, [&](const EnvEdit& edit) {
    return !is_job_variable(facts, edit.name);
  });
}

}  // namespace tfprov::pypi
