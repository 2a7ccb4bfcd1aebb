#include "engine/resolve/reasons.hpp"

#include <fmt/core.h>

namespace tfprov {
namespace {

/// An optional feature counts as the package that has it.
std::string name_of(Universe& universe, const PackageKey& key) {
  const std::optional<Feature>& feature = universe.listing(key).feature;
  return feature ? feature->package : key.name;
}

std::string speaker_of(Universe& universe, const Fact& fact) {
  if (fact.want) return kTheManifest;
  return name_of(universe, fact.owner ? *fact.owner : fact.rule.when.at(0).package);
}

std::string sentence(Universe& universe, const Fact& fact) {
  const Rule& rule = fact.rule;
  if (fact.want) return fmt::format("{} asks for {}", kTheManifest, rule.then.text);
  const std::string extra =
      fact.owner && !rule.when.empty()
          ? universe.listing(rule.when[0].package).feature.value_or(Feature{}).name
          : "";
  return fmt::format("{} {} {}{}{}", speaker_of(universe, fact),
                     rule.kind == Rule::Kind::Needs ? "needs" : "allows only", rule.then.text,
                     extra.empty() ? "" : fmt::format(" for its extra {}", extra),
                     rule.reason.empty() ? "" : " (" + rule.reason + ")");
}

/// Why the build of a framework is not the one that its name alone would bring.
std::string build_choice(const Compatibility& compatibility, const std::string& product,
                         const Build& chosen) {
  const StackEntry* entry = compatibility.entry(product);
  const std::vector<const Build*> builds =
      compatibility.builds(product, entry != nullptr ? entry->versions : chosen.versions);
  std::string text;
  for (const Build* build : builds) {
    const bool is_sibling = build->versions.text() == chosen.versions.text() &&
                            (compatibility.is_standard(*build) ||
                             (!compatibility.is_standard(chosen) && build > &chosen));
    const bool is_newest = build == builds.back() && build->versions.outlasts(chosen.versions);
    const std::optional<Objection> refusal =
        is_sibling || is_newest ? compatibility.refusal(*build) : std::nullopt;
    if (!refusal || (!text.empty() && !compatibility.is_standard(*build))) continue;
    text =
        fmt::format("not {} for CUDA {}: {}", build->versions.text(), build->cuda, refusal->str());
    if (is_sibling) break;
  }
  return text;
}

}  // namespace

void add_reason(Solution& solution, const std::string& name, const std::string& by, Rule::Kind kind,
                std::string line) {
  if (has(solution.reasons[name], line)) return;
  solution.reasons[name].push_back(std::move(line));
  Strings& edges = (kind == Rule::Kind::Needs ? solution.needed_by : solution.limited_by)[name];
  if (!has(edges, by)) edges.push_back(by);
}

void record_reasons(const Compatibility& compatibility, Universe& universe, const Answer& answer,
                    Solution& solution) {
  std::map<std::string, std::string>
      binding;  // The first reason that rules a better candidate out.
  for (const Fact& fact : answer.grounds) {
    const Rule& rule = fact.rule;
    const auto chosen = answer.chosen.find(rule.then.package);
    if (chosen == answer.chosen.end() ||
        (rule.structural && (!fact.owner || fact.owner->source != kStackSource)))
      continue;
    const std::string name = name_of(universe, rule.then.package);
    const std::string by = speaker_of(universe, fact);
    if (rule.structural) {
      if (by != name)
        add_reason(solution, name, by, Rule::Kind::Needs, by + " comes as this package");
      continue;
    }
    const bool binds = (~universe.select(rule.then)).first().value_or(SIZE_MAX) < chosen->second;
    const std::string line = sentence(universe, fact);
    // Nearly every package needs the interpreter, which explains nothing.
    const Product* product = compatibility.catalog.product(name);
    const bool is_interpreter = product != nullptr && product->role == Product::Role::Interpreter;
    const bool is_idle = rule.kind == Rule::Kind::Limits
                             ? !binds
                             : is_interpreter && solution.reasons.contains(name) && !fact.want;
    if (binds && !fact.want) binding.emplace(name, line);
    if (binds && !rule.reason.empty()) solution.choices.emplace(name, line);
    if (!is_idle && by != name && !universe.listing(rule.then.package).is_virtual)
      add_reason(solution, name, by, rule.kind, line);
  }

  for (const auto& product : solution.stack) {
    const std::string& name = product.first;
    const Build* build =
        compatibility.catalog.build_of(name, solution.packages, compatibility.target.platform);
    const std::string passed_over =
        build != nullptr ? build_choice(compatibility, name, *build) : "";
    const LockedPackage* package = compatibility.catalog.find(name, solution.packages);
    if (!passed_over.empty()) {
      solution.choices[name] = passed_over;
    } else if (compatibility.entry(name) != nullptr || package == nullptr) {
      continue;
    } else if (binding.contains(name) || binding.contains(package->name)) {
      solution.choices[name] = binding[binding.contains(name) ? name : package->name];
    } else if (const auto own =
                   solution.reasons.find(solution.reasons.contains(name) ? name : package->name);
               own != solution.reasons.end()) {
      solution.choices[name] = own->second[0] + "; this is the best that fits";
    }
  }
}

}  // namespace tfprov
