#pragma once

#include "engine/interfaces/package_plugin.hpp"
#include "engine/resolve/graph.hpp"
#include "engine/target/request.hpp"

namespace tfprov {

/// Gives each package of `solution` that comes as source its `BuildSpec`, or puts its maker's build
/// in its place. `graph` is the answer that `solution` was made from. Those of `lessons` that have
/// found their package are added to the solution.
void resolve_builds(const Request& request, const PackagePlugins& plugins, const Graph& graph,
                    const std::vector<LockedPackage>& pins, const std::vector<Lesson>& lessons,
                    Solution& solution);

}  // namespace tfprov
