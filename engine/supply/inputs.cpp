#include "engine/supply/inputs.hpp"

#include <algorithm>
#include <set>

#include "base/json.hpp"
#include "cache/hash.hpp"

namespace tfprov {
Packages build_inputs(const PackagePlugins& plugins, const LockedPackage& package,
                      const Solution& solution) {
  const std::optional<std::vector<PackageRef>>& seen = package.spec.from_stack;
  Packages inputs;
  for (const LockedPackage& other : solution.packages) {
    if (seen ? has(*seen, other.ref()) : plugins.placer(other.source).serves_builds(other))
      inputs.push_back(&other);
  }
  for (const LockedPackage& tool : package.spec.tools) inputs.push_back(&tool);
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
  for (const LockedPackage* input : build_inputs(plugins, package, solution))
    inputs.push_back(input->is_in_place() ? input->origin + input->version
                                          : store_key(plugins, *input, solution));
  if (const BuildSpec& spec = package.spec; spec.from_stack) {
    // It makes no difference whether a package comes as a tool or from the stack.
    std::sort(inputs.begin() + 2, inputs.end());
    inputs.push_back(to_text(
        {spec.variables, spec.manifest_variables, spec.toolchains, spec.from_machine, spec.gpus}));
  }
  return sha256(join(inputs, "\n"));
}

Packages missing_archives(const PackagePlugins& plugins, const Store& store,
                          const Solution& solution, const Strings& rebuild) {
  Packages archives;
  const std::function<void(const LockedPackage&)> add = [&](const LockedPackage& package) {
    if (package.from_source && !is_among(rebuild, package) &&
        store.contains(store_key(plugins, package, solution)))
      return;
    if (!package.from_source || !package.sha256.empty()) archives.push_back(&package);
    for (const LockedPackage& tool : package.spec.tools) add(tool);
  };
  for (const LockedPackage& package : solution.packages) add(package);
  return missing_among(store, std::move(archives));
}

bool is_among(const Strings& names, const LockedPackage& package) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return fold_name(name) == package.name || (!name.empty() && name == package.origin);
  });
}

}  // namespace tfprov
