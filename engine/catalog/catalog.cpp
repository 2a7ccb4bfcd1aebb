#include "engine/catalog/catalog.hpp"

#include <fmt/core.h>

namespace tfprov {

const Product* Catalog::product(std::string_view name) const {
  const auto found = std::ranges::find(products, name, &Product::name);
  return found == products.end() ? nullptr : &*found;
}

const Product& Catalog::product(const StackEntry& entry) const {
  if (const Product* known = product(entry.name)) return *known;
  Strings names;
  for (const Product& known : products) names.push_back(known.name);
  fail_at(entry.where, fmt::format("the catalog has no `{}`", entry.name),
          suggest(entry.name, names) + " (other packages go under `pip` or `conda`)");
}

const Product* Catalog::interpreter() const {
  const auto found = std::ranges::find(products, Product::Role::Interpreter, &Product::role);
  return found == products.end() ? nullptr : &*found;
}

const LockedPackage* Catalog::find(std::string_view name,
                                   const std::vector<LockedPackage>& packages) const {
  const Product* known = product(name);
  const auto found = std::ranges::find_if(packages, [&](const LockedPackage& package) {
    if (known == nullptr) return package.name == name;
    return std::ranges::any_of(known->providers, [&](const Provider& provider) {
      return provider.source == package.source && provider.package == package.name;
    });
  });
  return found == packages.end() ? nullptr : &*found;
}

const Provider* Catalog::provider(std::string_view source, std::string_view package,
                                  std::string_view version, const Platform& platform) const {
  for (const Product& product : products) {
    for (const Provider& provider : product.providers) {
      if (provider.package == package && provider.source == source &&
          provider.platforms.includes(platform) && provider.versions.contains(version))
        return &provider;
    }
  }
  return nullptr;
}

bool Catalog::is_cpu_only(std::string_view source, std::string_view package,
                          std::string_view version, const Platform& platform) const {
  const Provider* found = provider(source, package, version, platform);
  return found != nullptr && found->device == Device::Cpu;
}

Strings Catalog::projects_of(const Build& build) const {
  if (!build.package.empty()) return {build.package};
  const Product* known = product(build.product);
  Strings names;
  // The builds of CUDA itself are only listed: its rules say where it runs.
  if (known == nullptr || known->selects_gpu) return names;
  for (const Provider& provider : known->providers) {
    if (provider.from == release_source && !has(names, provider.package))
      names.push_back(provider.package);
  }
  return names;
}

bool Catalog::is_build(const Build& build, std::string_view project, std::string_view version,
                       const Platform& platform) const {
  const std::string_view label = build_label(version);
  return build.platforms.includes(platform) && build.versions.contains(version) &&
         (label == build.label || (label.empty() && build.standard)) &&
         !is_cpu_only(release_source, project, version, platform);
}

const Build* Catalog::build_of(std::string_view product, const std::vector<LockedPackage>& packages,
                               const Platform& platform) const {
  for (const Build& build : builds) {
    if (build.product != product) continue;
    const Strings names = projects_of(build);
    for (const LockedPackage& package : packages) {
      if (has(names, package.name) && package.source == release_source &&
          is_build(build, package.name, package.version, platform))
        return &build;
    }
  }
  return nullptr;
}

std::string Catalog::month_of(const std::string& project, std::string_view version) const {
  std::pair<std::vector<uint64_t>, std::string> newest;
  const auto consider = [&](std::string_view release, const std::string& month) {
    std::vector<uint64_t> numbers = release_numbers(trim(release, ">= "));
    if (!month.empty() && numbers <= release_numbers(version) && numbers > newest.first)
      newest = {std::move(numbers), month};
  };
  if (const auto found = dates.find(project); found != dates.end()) {
    for (const auto& [release, month] : found->second) consider(release, month);
  }
  for (const Build& build : builds) {
    if (project == build.product || has(projects_of(build), project))
      consider(build.versions.text(), build.date);
  }
  return newest.second;
}

}  // namespace tfprov
