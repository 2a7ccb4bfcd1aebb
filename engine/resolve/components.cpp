#include "engine/resolve/components.hpp"

#include <set>

#include <fmt/core.h>

namespace tfprov {
namespace {

PackageKey key_of(const Provider& provider) {
  return {provider.source, provider.package};
}

Selection select_versions(PackageKey package, const VersionRange& versions) {
  if (versions.is_any()) return {package, package.name};
  const std::string text = package.name + " " + versions.text();
  return {std::move(package), text,
          [versions](const Candidate& c) { return versions.contains(c.version); }, "catalog"};
}

/// Without the candidates that only stand for another source's, which has its own rule.
Selection own_candidates(Selection selection) {
  selection.borrowed_too = false;
  return selection;
}

class ComponentSource final : public Source {
 public:
  ComponentSource(const Catalog& catalog, const Manifest& manifest, const Target& target,
                  Universe& universe)
      : catalog_(catalog), manifest_(manifest), target_(target), universe_(universe) {}

  std::vector<Want> wants() override {
    std::vector<Want> result;
    for (const StackEntry& entry : manifest_.stack) {
      if (usable_providers(catalog_.component(entry)).empty()) {
        fail_at(entry.where, fmt::format("the catalog has no {} from there", entry.name),
                "remove `from`");
      }
      result.push_back({select_versions({kStackSource, entry.name}, entry.versions), entry.where});
    }
    return result;
  }

  void prefetch_listing(const std::string& name) override {
    if (const Component* component = catalog_.component(name)) {
      for (const Provider* provider : usable_providers(*component))
        universe_.prefetch(key_of(*provider));
    }
  }

  Listing list(const std::string& name) override {
    const Component* component = catalog_.component(name);
    if (component == nullptr) return {};
    Listing listing{.priority = component->turn == Component::Turn::First    ? Priority::Framework
                                : component->turn == Component::Turn::Second ? Priority::Interpreter
                                                                             : Priority::Last};
    if (std::ranges::count(component->providers, Device::Gpu, &Provider::device) > 0) {
      listing.note = target_.gpu_builds ? "for the GPU" : "for the CPU";
    }
    std::vector<const Provider*> provider_of;
    for (const bool prereleases : {false, true}) {
      for (const Provider* provider : usable_providers(*component)) {
        std::set<std::string> seen;
        for (const Candidate& candidate : universe_.listing(key_of(*provider)).candidates) {
          if (candidate.prerelease == prereleases && !candidate.borrowed &&
              provider->versions.contains(candidate.version) &&
              seen.insert(candidate.version).second) {
            listing.candidates.push_back({candidate.version, provider->id(), prereleases});
            provider_of.push_back(provider);
          }
        }
      }
    }
    for (size_t i = 0; i < provider_of.size(); ++i) {
      const std::string version = listing.candidates[i].version;
      listing.rules.push_back(
          {.subject = CandidateSet::only(provider_of.size(), i),
           .then = own_candidates({key_of(*provider_of[i]), "==" + version,
                                   [version](const Candidate& c) { return c.version == version; },
                                   "identity"}),
           .structural = true});
    }
    for (const Provider& provider : component->providers) {
      add_provider_rules(*component, provider, provider_of, listing);
    }
    return listing;
  }

  std::optional<LockedPackage> lock(const std::string& /*name*/, size_t /*candidate*/) override {
    return std::nullopt;
  }

 private:
  std::vector<const Provider*> usable_providers(const Component& component) const {
    const auto entry = std::ranges::find(manifest_.stack, component.name, &StackEntry::name);
    const std::string from = entry == manifest_.stack.end() ? "" : entry->from;
    std::vector<const Provider*> usable;
    for (const Provider& provider : component.providers) {
      if (applies(provider.device, target_.gpu_builds) &&
          (from.empty() ? !provider.on_request : from == provider.source)) {
        usable.push_back(&provider);
      }
    }
    return usable;
  }

  static void add_provider_rules(const Component& component, const Provider& provider,
                                 const std::vector<const Provider*>& provider_of,
                                 Listing& listing) {
    CandidateSet own(provider_of.size());
    CandidateSet others(provider_of.size());
    for (size_t i = 0; i < provider_of.size(); ++i) {
      if (provider_of[i] == &provider) own.add(i);
      if (provider_of[i]->id() != provider.id()) others.add(i);
    }
    for (const std::string& companion : provider.with) {
      const auto [source, name] = cut(companion, ":");
      listing.rules.push_back(
          {.subject = own, .then = {{std::string(source), std::string(name)}, std::string(name)}});
    }
    listing.rules.push_back({.subject = others,
                             .when = {own_candidates({key_of(provider), provider.package})},
                             .kind = Rule::Kind::Unusable,
                             .reason = fmt::format("that would install {} twice", component.name)});
  }

  const Catalog& catalog_;
  const Manifest& manifest_;
  const Target& target_;
  Universe& universe_;
};

/// The packages that a name in a catalog rule stands for.
std::vector<Selection> packages_named(const NamedVersions& named, const Catalog& catalog,
                                      const Universe& universe) {
  std::set<PackageKey> keys;
  if (const Component* component = catalog.component(named.name)) {
    for (const Provider& provider : component->providers) keys.insert(key_of(provider));
  } else {
    for (const auto& source : universe.sources()) keys.insert({source.first, named.name});
  }
  std::vector<Selection> selections;
  selections.reserve(keys.size());
  for (const PackageKey& key : keys) selections.push_back(select_versions(key, named.versions));
  return selections;
}

Selection gpu_builds_only(Selection selection, const Catalog& catalog) {
  selection.syntax = "catalog, for the GPU";
  selection.accepts = [&catalog, package = selection.package,
                       inner = std::move(selection.accepts)](const Candidate& c) {
    return (!inner || inner(c)) && !catalog.is_cpu_only(package.source, package.name, c.version);
  };
  return selection;
}

/// Every way for the rule's conditions to hold.
std::vector<std::vector<Selection>> conditions_of(const CatalogRule& rule, const Catalog& catalog,
                                                  const Universe& universe) {
  std::vector<std::vector<Selection>> ways(1);
  for (const NamedVersions& named : rule.when) {
    std::vector<std::vector<Selection>> longer;
    for (const Selection& selection : packages_named(named, catalog, universe)) {
      for (const std::vector<Selection>& way : ways) {
        if (!way.empty()) {
          longer.emplace_back(way).push_back(own_candidates(selection));
        } else if (rule.from.empty() || selection.package.source == rule.from) {
          longer.push_back({own_candidates(
              rule.device == Device::Gpu ? gpu_builds_only(selection, catalog) : selection)});
        }
      }
    }
    ways = std::move(longer);
  }
  return ways;
}

}  // namespace

std::unique_ptr<Source> make_component_source(const Catalog& catalog, const Manifest& manifest,
                                              const Target& target, Universe& universe) {
  return std::make_unique<ComponentSource>(catalog, manifest, target, universe);
}

void add_catalog_knowledge(const Catalog& catalog, const Target& target, const Universe& universe,
                           Problem& problem) {
  for (const CatalogRule& rule : catalog.rules) {
    if (!applies(rule.device, target.gpu_builds)) continue;
    for (const std::vector<Selection>& when : conditions_of(rule, catalog, universe)) {
      if (const std::optional<std::string> obstacle = hardware_obstacle(rule, target)) {
        problem.rules.push_back({.when = when, .kind = Rule::Kind::Unusable, .reason = *obstacle});
      }
      for (const NamedVersions& needed : rule.need) {
        problem.rules.push_back(
            {.when = when,
             .then = select_versions({kStackSource, needed.name}, needed.versions),
             .reason = rule.reason});
      }
      for (const NamedVersions& limited : rule.limit) {
        for (const Selection& then : packages_named(limited, catalog, universe)) {
          problem.rules.push_back(
              {.when = when, .kind = Rule::Kind::Limits, .then = then, .reason = rule.reason});
        }
      }
    }
  }
  for (const Component& component : catalog.components) {
    if (!component.prefer) continue;
    std::vector<Selection> liked =
        packages_named({component.name, *component.prefer}, catalog, universe);
    liked.push_back(select_versions({kStackSource, component.name}, *component.prefer));
    for (const Selection& selection : liked)
      problem.preferences.emplace(selection.package, selection);
  }
}

std::map<std::string, Pin> find_components(const Catalog& catalog,
                                           const std::vector<LockedPackage>& packages) {
  std::map<std::string, Pin> found;
  for (const Component& component : catalog.components) {
    if (const LockedPackage* package = catalog.find(component.name, packages)) {
      found[component.name] = {package->version, package->source + ":" + package->name};
    }
  }
  return found;
}

}  // namespace tfprov
