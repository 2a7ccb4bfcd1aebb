#include "engine/resolve/advice.hpp"

#include <set>

#include <fmt/core.h>

namespace tfprov {
namespace {

using Ground = Objection::Ground;

std::string place_of_entry(const StackEntry& entry) {
  return fmt::format("{}:{}", entry.where.file, entry.where.line);
}

std::string as_yaml(const VersionRange& versions) {
  return is_word(versions.text(), ".") ? versions.text() : '"' + versions.text() + '"';
}

/// The catalog's builds are those of one source, and say nothing of the others'.
bool is_of_release_source(const Compatibility& compatibility, const StackEntry& entry) {
  return entry.from.empty() || entry.from == compatibility.catalog.release_source;
}
bool is_catalogued(const Compatibility& compatibility, const StackEntry& entry) {
  return !compatibility.builds(entry.name).empty() &&
         (compatibility.catalog.product(entry).selects_gpu ||
          is_of_release_source(compatibility, entry));
}

/// The nearest earlier and later release that the target takes.
std::vector<const Build*> neighbours(const Compatibility& compatibility, const StackEntry& entry,
                                     bool mind_warnings) {
  const std::vector<const Build*> all = compatibility.builds(entry.name);
  for (const bool spotless : {mind_warnings, false}) {
    const Build* earlier = nullptr;
    const Build* later = nullptr;
    for (const Build* build : all) {
      if (spotless ? !compatibility.objections(*build).empty()
                   : compatibility.refusal(*build).has_value())
        continue;
      if (entry.versions.outlasts(build->versions) || entry.versions.meets(build->versions)) {
        earlier = build;
      } else if (later == nullptr) {
        later = build;
      }
    }
    std::vector<const Build*> found{earlier, later};
    std::erase(found, nullptr);
    if (!found.empty()) return found;
  }
  return {};
}

Strings lines_for(const Compatibility& compatibility, const StackEntry& entry) {
  // The lines replace the whole of `stack`, so its other entries do not bind them.
  const Compatibility alone(compatibility.catalog, compatibility.target, {&entry, 1},
                            compatibility.ignored_rules);
  Strings lines;
  for (const Alternative& other : compatibility.catalog.alternatives) {
    const auto runs_it = [&](const Gpu& gpu) { return other.gpu.contains(gpu.capability); };
    if (other.when.name == entry.name && other.when.versions.meets(entry.versions) &&
        other.platforms.includes(compatibility.target.platform) &&
        std::ranges::all_of(compatibility.target.gpus, runs_it))
      lines.push_back(other.line);
  }
  for (const Build* build : neighbours(alone, entry, true)) {
    lines.push_back(fmt::format("stack: {{{}: {}}}", entry.name, as_yaml(build->versions)));
  }
  return lines;
}

std::string offer(const Compatibility& compatibility, Strings lines) {
  const bool names_cuda = std::ranges::any_of(compatibility.stack, [&](const StackEntry& entry) {
    return compatibility.catalog.product(entry).selects_gpu;
  });
  std::set<std::string> capabilities;
  for (const Gpu& gpu : compatibility.target.gpus) {
    const auto is_other = [&](const Gpu& other) { return other.capability != gpu.capability; };
    if (std::ranges::any_of(compatibility.target.gpus, is_other) &&
        capabilities.insert(gpu.capability).second)
      lines.push_back(
          fmt::format("target: {{gpu: \"{}\"}}  # for {} alone", gpu.capability, gpu.name));
  }
  lines.push_back(fmt::format("target: {{gpu: none}}  # the CPU build{}",
                              names_cuda ? ", with no cuda or cudnn under `stack`" : ""));
  return "use one of these lines in the manifest:\n" + join(lines, "\n");
}

[[noreturn]] void refuse(const Compatibility& compatibility, const StackEntry& entry,
                         const VersionRange& release, const Objection& objection) {
  Strings causes{
      fmt::format("{} asks for {} {}", place_of_entry(entry), entry.name, entry.versions.text())};
  std::string what =
      fmt::format("{} {} cannot run on the target's {}", entry.name, entry.versions.text(),
                  objection.ground == Ground::Gpu      ? "GPU"
                  : objection.ground == Ground::Driver ? "driver"
                                                       : "platform");
  std::string remedy;
  if (const StackEntry* other = objection.ground == Ground::Manifest
                                    ? compatibility.entry(objection.instead.name)
                                    : nullptr) {
    what = fmt::format("{} {} does not work with {} {}", entry.name, entry.versions.text(),
                       other->name, other->versions.text());
    causes.push_back(fmt::format("{} asks for {} {}", place_of_entry(*other), other->name,
                                 other->versions.text()));
    remedy = fmt::format("change {} ({}) to {}, or remove it and it is derived", other->name,
                         place_of_entry(*other), as_yaml(objection.instead.versions));
    for (const Build* fitting : neighbours(compatibility, entry, false)) {
      remedy += fmt::format("\nor change {} ({}) to {}", entry.name, place_of_entry(entry),
                            as_yaml(fitting->versions));
    }
  } else {
    Strings lines = lines_for(compatibility, entry);
    remedy = (objection.ground == Ground::Driver ? "update the driver, or " : "") +
             offer(compatibility, std::move(lines));
    remedy += fmt::format("\nignore_rules: [{}]  # at your own risk; the checks still run",
                          objection.rule);
  }
  causes.push_back(fmt::format("{} {}: {}", entry.name, release.text(), objection.str()));
  throw Error({.code = ErrorCode::NoSolution,
               .what = std::move(what),
               .cause = join(causes, "\n"),
               .remedy = std::move(remedy)});
}

/// Frameworks first: what fails CUDA fails them too, and they are what the user cares about.
std::vector<const StackEntry*> catalogued_entries(const Compatibility& compatibility) {
  std::vector<const StackEntry*> entries;
  for (const StackEntry& entry : compatibility.stack) {
    if (is_catalogued(compatibility, entry)) entries.push_back(&entry);
  }
  std::ranges::stable_sort(entries, {}, [&](const StackEntry* entry) {
    return compatibility.catalog.product(*entry).role;
  });
  return entries;
}

/// Of the builds that are refused, the one that comes nearest to working.
std::optional<std::pair<const Build*, Objection>> nearest_miss(
    const Compatibility& compatibility, const std::vector<const Build*>& builds) {
  std::optional<std::pair<const Build*, Objection>> nearest;
  const auto closeness = [&](const Build& build, const Objection& objection) {
    return std::pair(objection.ground == Ground::Manifest ? 2
                     : objection.ground == Ground::Driver ? 1
                                                          : 0,
                     compatibility.is_standard(build));
  };
  for (const Build* build : builds) {
    const std::vector<Objection> all = compatibility.objections(*build);
    if (all.empty() || !all[0].refuses) return std::nullopt;
    // What the GPU refuses, no other driver or manifest entry would mend.
    const Objection& worst = *std::ranges::min_element(
        all, {}, [](const Objection& o) { return std::pair(!o.refuses, o.ground); });
    if (!nearest || closeness(*build, worst) >= closeness(*nearest->first, nearest->second))
      nearest.emplace(build, worst);
  }
  return nearest;
}

/// A release that has no GPU build for the platform is in no table, but a rule may name it.
void refuse_by_rule(const Compatibility& compatibility, const StackEntry& entry) {
  for (const CatalogRule& rule : compatibility.catalog.rules) {
    const bool forbids_gpu = rule.always && !rule.warn && rule.device == Device::Gpu;
    if (!forbids_gpu || rule.when[0].name != entry.name ||
        !is_of_release_source(compatibility, entry) || !compatibility.holds(rule, entry) ||
        !compatibility.builds(entry.name, entry.versions).empty())
      continue;
    refuse(compatibility, entry, entry.versions, {rule.name, rule.reason, Ground::Other});
  }
}

}  // namespace

void refuse_what_cannot_work(const Compatibility& compatibility) {
  for (const StackEntry& entry : compatibility.stack) refuse_by_rule(compatibility, entry);
  for (const StackEntry* entry : catalogued_entries(compatibility)) {
    if (entry->versions.outlasts(compatibility.builds(entry->name).back()->versions)) continue;
    if (const auto miss =
            nearest_miss(compatibility, compatibility.builds(entry->name, entry->versions)))
      refuse(compatibility, *entry, miss->first->versions, miss->second);
  }
}

VersionRange nearest_release(const Compatibility& compatibility, const std::string& product,
                             const VersionRange& versions) {
  if (!nearest_miss(compatibility, compatibility.builds(product, versions))) return versions;
  const std::vector<const Build*> others =
      neighbours(compatibility, {product, versions, "", {}}, true);
  return others.empty() ? versions : others.back()->versions;
}

std::string nearest_stacks(const Compatibility& compatibility) {
  const std::vector<const StackEntry*> entries = catalogued_entries(compatibility);
  return offer(compatibility, entries.empty() ? Strings() : lines_for(compatibility, *entries[0])) +
         "\nA rule in [brackets] can be listed under `ignore_rules`, at your own risk.";
}

}  // namespace tfprov
