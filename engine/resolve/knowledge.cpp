#include "engine/resolve/knowledge.hpp"

#include <set>

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "engine/resolve/products.hpp"

namespace tfprov {
std::vector<Selection> packages_named(const NamedVersions& named, const Catalog& catalog,
                                      const Universe& universe, const std::string& from) {
  std::set<PackageKey> keys;
  if (const Product* product = catalog.product(named.name)) {
    for (const Provider& provider : product->providers) {
      if (from.empty() || provider.from == from) keys.insert({provider.source, provider.package});
    }
  } else {
    for (const auto& source : universe.sources()) {
      if (from.empty() || source.first == from) keys.insert({source.first, named.name});
    }
  }
  std::vector<Selection> selections;
  selections.reserve(keys.size());
  for (const PackageKey& key : keys) selections.push_back(select_versions(key, named.versions));
  return selections;
}

namespace {

Selection gpu_builds_only(Selection selection, const Compatibility& compatibility) {
  selection.syntax = "catalog, for the GPU";
  selection.accepts = [compatibility, package = selection.package,
                       inner = std::move(selection.accepts)](const Candidate& c) {
    return (!inner || inner(c)) &&
           !compatibility.catalog.is_cpu_only(package.source, package.name, c.version,
                                              compatibility.target.platform);
  };
  return selection;
}

}  // namespace
std::vector<std::vector<Selection>> conditions_of(const CatalogRule& rule,
                                                  const Compatibility& compatibility,
                                                  const Universe& universe) {
  std::vector<std::vector<Selection>> ways;
  for (const Selection& first :
       packages_named(rule.when[0], compatibility.catalog, universe, rule.from)) {
    ways.push_back({own_candidates(
        rule.device == Device::Gpu ? gpu_builds_only(first, compatibility) : first)});
  }
  for (size_t i = 1; i < rule.when.size(); ++i) {
    for (const std::vector<Selection>& way : std::exchange(ways, {})) {
      for (const Selection& selection :
           packages_named(rule.when[i], compatibility.catalog, universe))
        ways.emplace_back(way).push_back(own_candidates(selection));
    }
  }
  return ways;
}

namespace {

void add_rule(const CatalogRule& rule, const Compatibility& compatibility, const Universe& universe,
              Problem& problem) {
  const std::optional<Objection> objection = compatibility.objection(rule);
  if (!objection && rule.need.empty() && rule.with.empty() && rule.limit.empty()) return;
  const std::string reason = fmt::format("{} [{}]", rule.reason, rule.name);
  for (const std::vector<Selection>& when : conditions_of(rule, compatibility, universe)) {
    if (objection && objection->refuses)
      problem.rules.push_back(
          {.when = when, .kind = Rule::Kind::Unusable, .reason = objection->str()});
    for (const NamedVersions& needed : rule.need) {
      problem.rules.push_back(
          {.when = when,
           .then = own_candidates(select_versions({kStackSource, needed.name}, needed.versions)),
           .reason = reason,
           .catalog_rule = rule.name});
    }
    for (const std::string& package : rule.with)
      problem.rules.push_back({.when = when, .then = select_named(package), .reason = reason});
    for (const NamedVersions& limited : rule.limit) {
      for (const Selection& then : packages_named(limited, compatibility.catalog, universe)) {
        problem.rules.push_back({.when = when,
                                 .kind = Rule::Kind::Limits,
                                 .then = then,
                                 .reason = reason,
                                 .catalog_rule = rule.name});
      }
    }
  }
}

void add_build(const Build& build, const Compatibility& compatibility, Problem& problem) {
  for (const std::string& project : compatibility.catalog.projects_of(build)) {
    for (const Objection& objection : compatibility.objections(build)) {
      if (!objection.refuses || objection.ground == Objection::Ground::Other) continue;
      Rule rule{.when = {select_build(compatibility, build, project)},
                .kind = Rule::Kind::Unusable,
                .reason = objection.str()};
      if (objection.ground == Objection::Ground::Manifest) {
        // A rule's `need` says the same already.
        if (std::ranges::contains(compatibility.catalog.rules, objection.rule, &CatalogRule::name))
          continue;
        rule.kind = Rule::Kind::Limits;
        rule.then =
            select_versions({kStackSource, objection.instead.name}, objection.instead.versions);
      }
      problem.rules.push_back(std::move(rule));
      if (objection.ground != Objection::Ground::Manifest) break;
    }
  }
}

/// A release that would come with a warning makes way for one that would not.
void prefer_sound_builds(const Product& product, const Compatibility& compatibility,
                         Problem& problem) {
  std::vector<std::pair<const Build*, bool>> builds;
  for (const Build* build : compatibility.builds(product.name)) {
    if (!product.selects_gpu && !compatibility.refusal(*build))
      builds.emplace_back(build, compatibility.objections(*build).empty());
  }
  // What the newest known release has dropped, a later one is unlikely to bring back.
  const std::vector<const Build*> all = compatibility.builds(product.name);
  const bool is_left_behind =
      !builds.empty() && builds.back().first->versions.text() != all.back()->versions.text();
  const VersionRange newest = is_left_behind ? all.back()->versions : VersionRange();
  const auto is_sound = [builds, newest](const Candidate& candidate) {
    const std::vector<uint64_t> numbers = release_numbers(candidate.version);
    bool doubted = VersionRange::parse(fmt::to_string(fmt::join(numbers, ".")))
                       .value_or(newest)
                       .outlasts(newest);
    for (const auto& [build, sound] : builds) {
      if (!build->versions.contains(candidate.version)) continue;
      if (sound) return !candidate.prerelease;
      doubted = true;
    }
    return !doubted && !candidate.prerelease;
  };
  const PackageKey key{kStackSource, product.name};
  problem.preferences[key].push_back(Selection{key, "without a warning", is_sound, "preference"});
}

/// Projects that come from one index of builds are compiled against each other's.
void add_family(const MakerIndex& index, const Compatibility& compatibility, Problem& problem) {
  const Catalog& catalog = compatibility.catalog;
  const std::vector<const Build*> builds = compatibility.builds(index.builds_of);
  const PackageKey lead{catalog.release_source, index.projects.at(0)};
  std::set<std::string> labels{"", index.cpu_label};
  for (const Build* build : builds) labels.insert(build->label);
  // The label that the ordinary index's build of a release would have. Empty if that is not known.
  const auto usual_label = [compatibility, builds, lead, &index](const std::string& version) {
    const std::string release(cut(version, "+").first);
    if (compatibility.catalog.is_cpu_only(lead.source, lead.name, release,
                                          compatibility.target.platform))
      return index.cpu_label;
    const auto usual = std::ranges::find_if(builds, [&](const Build* build) {
      return compatibility.is_standard(*build) && build->versions.contains(release);
    });
    return usual == builds.end() ? std::string() : (*usual)->label;
  };
  // Unless conda's is asked for, it only stands in for a CPU build, and wheels are not made for it.
  const StackEntry* entry = compatibility.entry(index.builds_of);
  const bool takes_any_alias =
      compatibility.target.gpu_builds || (entry != nullptr && !entry->from.empty());
  for (const std::string& project : std::span(index.projects).subspan(1)) {
    const auto free = index.for_any_build.find(project);
    for (const std::string& label : labels) {
      const auto has_label = [label, free, &index](const Candidate& c) {
        return build_label(c.version) == label &&
               (free == index.for_any_build.end() || !free->second.contains(c.version));
      };
      const auto agrees = [=, &index](const Candidate& c) {
        if (c.is_alias) return takes_any_alias;
        const std::string own(build_label(c.version));
        if (own == label || !labels.contains(own)) return true;
        if (!own.empty() && !label.empty()) return false;
        const std::string usual = usual_label(c.version);
        return usual.empty() ? own.empty() && label != index.cpu_label : usual == own + label;
      };
      const std::string text = label.empty() ? "with no label" : "+" + label;
      problem.rules.push_back(
          {.when = {own_candidates({{lead.source, project}, text, has_label, "label"})},
           .kind = Rule::Kind::Limits,
           .then = {lead, lead.name + " " + text, agrees, "family"},
           .reason = "the two must be built for one CUDA"});
    }
  }
}

}  // namespace

void add_catalog_knowledge(const Compatibility& compatibility, const Universe& universe,
                           Problem& problem) {
  const Catalog& catalog = compatibility.catalog;
  for (const CatalogRule& rule : catalog.rules) {
    if (compatibility.is_in_force(rule)) add_rule(rule, compatibility, universe, problem);
  }
  for (const Build& build : catalog.builds) {
    if (build.platforms.includes(compatibility.target.platform))
      add_build(build, compatibility, problem);
  }
  for (const MakerIndex& index : catalog.indexes) {
    if (!index.builds_of.empty()) add_family(index, compatibility, problem);
  }
  for (const Product& product : catalog.products) {
    if (!product.prefer) prefer_sound_builds(product, compatibility, problem);
    if (!product.prefer) continue;
    std::vector<Selection> liked =
        packages_named({product.name, *product.prefer}, catalog, universe);
    liked.push_back(select_versions({kStackSource, product.name}, *product.prefer));
    for (const Selection& selection : liked)
      problem.preferences[selection.package].push_back(selection);
  }
}

}  // namespace tfprov
