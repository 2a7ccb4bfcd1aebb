#pragma once

#include "plugins/pypi/toolchains.hpp"

// Planning a build. Nothing here runs a source's code.
namespace tfprov::pypi {

BuildNeeds build_needs(const Request& request, const BuildQuery& query,
                       const SourceContents& contents);

/// See Builder::staleness.
std::optional<std::string> build_staleness(const Request& request, const LockedPackage& package);

/// See Builder::describe.
std::string describe_build(const LockedPackage& package, const BuildFacts& facts);

/// No tools of an earlier day are known to run with this stack's Python and frameworks.
std::string earliest_tools_day(const Catalog& catalog, const Solution& stack,
                               const Strings& frameworks);

}  // namespace tfprov::pypi
