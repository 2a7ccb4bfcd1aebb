#pragma once

#include "engine/interfaces/package_plugin.hpp"

// What a solution takes from the store, and what the store still lacks.

namespace tfprov {

using Packages = std::vector<const LockedPackage*>;

/// Where a package of `solution` lies in the store once it can be linked. For one built from
/// source, that depends on everything it is built with.
std::string store_key(const PackagePlugins& plugins, const LockedPackage& package,
                      const Solution& solution);

/// What is linked for the build of `package`: what it sees of the stack, and its tools.
Packages build_inputs(const PackagePlugins& plugins, const LockedPackage& package,
                      const Solution& solution);

/// Those that the store lacks, each once, largest first.
Packages missing_among(const Store& store, Packages archives);

/// The archives that installing `solution` would download, largest first.
Packages missing_archives(const PackagePlugins& plugins, const Store& store,
                          const Solution& solution, const Strings& rebuild = {});

/// Whether one of `names`, as a user has typed them, is the package's.
bool is_among(const Strings& names, const LockedPackage& package);

}  // namespace tfprov
