#include "engine/resolve/products.hpp"

#include <set>

#include <fmt/core.h>

namespace tfprov {
namespace {

PackageKey provider_key(const Provider& provider) {
  return {provider.source, provider.package};
}

Priority priority_of(Product::Role role) {
  switch (role) {
    case Product::Role::Framework:
      return Priority::Framework;
    case Product::Role::Interpreter:
      return Priority::Interpreter;
    case Product::Role::Library:
      return Priority::Product;
    case Product::Role::Toolkit:
      break;
  }
  return Priority::Last;
}

class ProductSource final : public Source {
 public:
  ProductSource(const Compatibility& compatibility, Universe& universe)
      : compatibility_(compatibility),
        catalog_(compatibility.catalog),
        target_(compatibility.target),
        universe_(universe) {}

  std::vector<Want> wants() override {
    std::vector<Want> result;
    for (const StackEntry& entry : compatibility_.stack) {
      if (usable_providers(catalog_.product(entry)).empty()) {
        fail_at(entry.where,
                fmt::format("the catalog has no such {} for the {} on {}", entry.name,
                            target_.gpu_builds ? "GPU" : "CPU", target_.platform.name),
                entry.from.empty() && entry.components.empty()
                    ? "choose another target, such as `--gpu none`"
                    : "remove `from` or `components`");
      }
      result.push_back({select_versions({kStackSource, entry.name}, entry.versions), entry.where});
    }
    return result;
  }

  void prefetch_listing(const std::string& name) override {
    if (const Product* product = catalog_.product(name)) {
      for (const Provider* provider : usable_providers(*product))
        universe_.prefetch(provider_key(*provider));
    }
  }

  Listing list(const std::string& name) override {
    const Product* product = catalog_.product(name);
    if (product == nullptr) return {};
    Listing listing{.priority = product->leads ? Priority::Leader : priority_of(product->role)};
    if (std::ranges::contains(product->providers, Device::Gpu, &Provider::device)) {
      listing.note = target_.gpu_builds ? "for the GPU" : "for the CPU";
    }
    std::vector<Selection> meanings = add_bundled(name, listing);
    std::vector<const Provider*> provider_of(meanings.size());
    for (const bool prereleases : {false, true}) {
      for (const Provider* provider : usable_providers(*product)) {
        std::set<std::string> seen;
        for (const Candidate& candidate : universe_.listing(provider_key(*provider)).candidates) {
          const std::string& version = candidate.version;
          if (candidate.prerelease != prereleases || candidate.is_alias ||
              !offers(*provider, version) || !seen.insert(version).second)
            continue;
          listing.candidates.push_back({version, provider->id(), prereleases});
          provider_of.push_back(provider);
          meanings.push_back(own_candidates(
              {provider_key(*provider), "==" + version,
               [version](const Candidate& c) { return c.version == version; }, "identity"}));
        }
      }
    }
    for (size_t i = 0; i < meanings.size(); ++i) {
      listing.rules.push_back({.subject = CandidateSet::only(meanings.size(), i),
                               .then = meanings[i],
                               .structural = true});
    }
    for (const Provider& provider : product->providers)
      add_provider_rules(*product, provider, provider_of, listing);
    return listing;
  }

  std::optional<LockedPackage> lock(const std::string& /*name*/, size_t /*candidate*/) override {
    return std::nullopt;
  }

 private:
  bool offers(const Provider& provider, const std::string& version) const {
    return provider.versions.contains(version) &&
           !(target_.gpu_builds &&
             catalog_.is_cpu_only(provider.source, provider.package, version, target_.platform));
  }

  /// The components that the manifest lists.
  Strings components_of(const Product& product) const {
    Strings components;
    if (const StackEntry* entry = compatibility_.entry(product.name)) {
      for (const Written& component : entry->components)
        components.push_back(lower(component.text));
    }
    return components;
  }

  std::string from_of(const Product& product) const {
    const StackEntry* entry = compatibility_.entry(product.name);
    if (entry != nullptr && !entry->from.empty()) return entry->from;
    const StackEntry* leader = compatibility_.entry(product.follows);
    const bool has_layout = entry != nullptr && !entry->layout.empty();
    return has_layout || (leader != nullptr && leader->from == catalog_.place_source)
               ? catalog_.place_source
               : "";
  }

  std::vector<const Provider*> usable_providers(const Product& product) const {
    const std::string from = from_of(product);
    std::vector<const Provider*> usable;
    for (const Provider& provider : product.providers) {
      const auto has_component = [&](const std::string& component) {
        return !provider.components || provider.components->contains(component);
      };
      if (applies(provider.device, target_.gpu_builds) &&
          provider.platforms.includes(target_.platform) &&
          (from.empty() ? !provider.on_request || (provider.on_cpu_too && !target_.gpu_builds)
                        : from == provider.from) &&
          std::ranges::all_of(components_of(product), has_component)) {
        usable.push_back(&provider);
      }
    }
    return usable;
  }

  /// A `cuda` entry beside a framework that has CUDA inside its wheel is met by that wheel.
  std::vector<Selection> add_bundled(const std::string& name, Listing& listing) const {
    std::vector<Selection> meanings;
    const StackEntry* own = compatibility_.entry(name);
    if (!catalog_.product(name)->selects_gpu || own == nullptr || !own->from.empty() ||
        !own->components.empty())
      return meanings;
    for (const StackEntry& entry : compatibility_.stack) {
      if (!entry.from.empty() && entry.from != catalog_.release_source) continue;
      for (const Build* build : compatibility_.builds(entry.name, entry.versions)) {
        if (!compatibility_.is_bundled(*build) || !compatibility_.cuda_is_for(entry.name)) continue;
        listing.candidates.push_back({.version = name == "cuda" ? build->cuda : build->cudnn,
                                      .build = entry.name,
                                      .is_alias = true});
        meanings.push_back(
            select_build(compatibility_, *build, catalog_.projects_of(*build).at(0)));
      }
    }
    return meanings;
  }

  Strings companions_of(const Product& product, const Provider& provider) const {
    Strings companions =
        compatibility_.wants_usual_components(product.name) ? provider.with : Strings();
    for (const std::string& component : provider.components ? components_of(product) : Strings()) {
      if (const auto found = provider.components.value().find(component);
          found != provider.components.value().end())
        companions.append_range(found->second);
    }
    return companions;
  }

  void add_provider_rules(const Product& product, const Provider& provider,
                          const std::vector<const Provider*>& provider_of, Listing& listing) const {
    const size_t count = provider_of.size();
    CandidateSet own(count);
    CandidateSet rivals(count);
    std::map<std::string, CandidateSet> by_minor;
    for (size_t i = 0; i < count; ++i) {
      const Provider* chosen = provider_of[i];
      if (chosen == nullptr) continue;
      if (chosen->id() != provider.id() &&
          !has(companions_of(product, *chosen), provider.id() + "="))
        rivals.add(i);
      if (chosen != &provider) continue;
      own.add(i);
      std::vector<uint64_t> numbers = release_numbers(listing.candidates[i].version);
      numbers.resize(2);
      by_minor.try_emplace(fmt::format("{}.{}", numbers[0], numbers[1]), count)
          .first->second.add(i);
    }
    listing.rules.push_back({.subject = rivals,
                             .when = {own_candidates({provider_key(provider), provider.package})},
                             .kind = Rule::Kind::Unusable,
                             .reason = fmt::format("that would install {} twice", product.name)});
    if (own.empty()) return;
    for (const std::string& companion : companions_of(product, provider)) {
      const Selection any = select_named(trim(companion, "="));
      if (!companion.ends_with('=')) {
        listing.rules.push_back({.subject = own, .then = any});
        continue;
      }
      for (const auto& [minor, candidates] : by_minor) {
        listing.rules.push_back(
            {.subject = candidates,
             .then = select_versions(any.package,
                                     VersionRange::parse(minor).value_or(VersionRange()))});
      }
    }
    if (provider.cuda.is_any()) return;
    listing.rules.push_back({.subject = own,
                             .kind = Rule::Kind::Limits,
                             .then = select_versions({kStackSource, "cuda"}, provider.cuda),
                             .reason = "it is built for that"});
  }

  Compatibility compatibility_;
  const Catalog& catalog_;
  const Target& target_;
  Universe& universe_;
};

}  // namespace

Selection select_versions(PackageKey package, const VersionRange& versions) {
  if (versions.is_any()) return {package, package.name};
  const std::string text = package.name + " " + versions.text();
  return {std::move(package), text,
          [versions](const Candidate& c) { return versions.contains(c.version); }, "catalog"};
}

Selection select_named(std::string_view package) {
  const auto [source, name] = cut(package, ":");
  return {{std::string(source), std::string(name)}, std::string(name)};
}

Selection own_candidates(Selection selection) {
  selection.includes_aliases = false;
  return selection;
}

Selection select_build(const Compatibility& compatibility, const Build& build,
                       const std::string& project) {
  const auto accepts = [&catalog = compatibility.catalog, &build, project,
                        &platform = compatibility.target.platform](const Candidate& c) {
    return catalog.is_build(build, project, c.version, platform);
  };
  return own_candidates({{compatibility.catalog.release_source, project},
                         fmt::format("{} {}{}{}", project, build.versions.text(),
                                     build.label.empty() ? "" : "+", build.label),
                         accepts,
                         "build"});
}

std::unique_ptr<Source> make_product_source(const Compatibility& compatibility,
                                            Universe& universe) {
  return std::make_unique<ProductSource>(compatibility, universe);
}

std::map<std::string, Pin> find_products(const Catalog& catalog,
                                         const std::vector<LockedPackage>& packages) {
  std::map<std::string, Pin> found;
  for (const Product& product : catalog.products) {
    if (const LockedPackage* package = catalog.find(product.name, packages)) {
      found[product.name] = {package->version, package->source + ":" + package->name};
    }
  }
  return found;
}

}  // namespace tfprov
