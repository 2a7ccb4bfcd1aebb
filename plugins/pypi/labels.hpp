#pragma once

#include <set>
#include <string>

#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"

namespace tfprov::pypi {

/// The labelled builds, such as `cu118`, to fetch from a maker's index: those that the manifest
/// names, and the best one for the target where the ordinary index's build will not do.
std::set<std::string> wanted_labels(const Request& request, const MakerIndex& index);

}  // namespace tfprov::pypi
