#include "engine/supply/inputs.hpp"

#include <algorithm>
#include <set>

#include "cache/hash.hpp"

namespace tfprov {
namespace {

Packages build_tools(const PackagePlugins& plugins, const LockedPackage& package,
                     const Solution& solution) {
  Packages tools;
  for (const LockedPackage& other : solution.packages) {
    if (plugins.placer(other.source).serves_builds(other)) tools.push_back(&other);
  }
  for (const LockedPackage& tool : package.build_with) tools.push_back(&tool);
  return tools;
}

}  // namespace
Packages build_inputs(const PackagePlugins& plugins, const LockedPackage& package,
                      const Solution& solution) {
  Packages inputs = build_tools(plugins, package, solution);
  if (!package.sha256.empty()) inputs.push_back(&package);
  return inputs;
}

Packages missing_among(const Store& store, Packages archives) {
  std::set<std::string> seen;
  std::erase_if(archives, [&](const LockedPackage* package) {
    const std::string key = package->content_key();
    if (key.empty()) return !package->incomplete;
    return store.contains(key) || !seen.insert(key).second;
  });
  std::ranges::stable_sort(archives, std::greater(), &LockedPackage::size);
  return archives;
}

std::string store_key(const PackagePlugins& plugins, const LockedPackage& package,
                      const Solution& solution) {
  if (!package.from_source) return package.content_key();
  Strings inputs{"built", plugins.builder(package.source).fingerprint(package)};
  for (const LockedPackage* tool : build_tools(plugins, package, solution))
    inputs.push_back(tool->sha256);
  return sha256(join(inputs, "\n"));
}

Packages missing_archives(const PackagePlugins& plugins, const Store& store,
                          const Solution& solution) {
  Packages archives;
  for (const LockedPackage& package : solution.packages) {
    if (!package.from_source) {
      archives.push_back(&package);
    } else if (!store.contains(store_key(plugins, package, solution))) {
      archives.append_range(build_inputs(plugins, package, solution));
    }
  }
  return missing_among(store, std::move(archives));
}

}  // namespace tfprov
