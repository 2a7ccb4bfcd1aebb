#pragma once

#include <set>
#include <string>

#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"

namespace tfprov::pypi {

struct WantedLabel {
  std::string label;
  bool is_dispensable;  // Another build would run too.
};

/// The labelled builds, such as `cu118`, to fetch from a maker's index: those that the manifest
/// names, and the best one for the target where the ordinary index's build will not do.
std::vector<WantedLabel> wanted_labels(const Request& request, const MakerIndex& index);

/// How a file suits a target that takes CPU builds.
enum class CpuFit {
  Good,
  Chosen,    // It is for a GPU, and from an index that the user has named.
  Oversized  // It is the ordinary index's, and brings a CUDA that is never used.
};

CpuFit cpu_fit(const Request& request, const std::string& project, const std::string& version);

}  // namespace tfprov::pypi
