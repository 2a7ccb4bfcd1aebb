#pragma once

#include <memory>

#include "plugins/nvidia/facts.hpp"

namespace tfprov::nvidia {

/// NVIDIA's files for the solver. `cuda` and `cudnn` have a candidate for each installer, archive
/// and redistributable release, or the one that the manifest points at. A redistributable release
/// needs a package for each further archive of it.
std::unique_ptr<Source> make_source(const Request& request, const Fetcher& fetcher,
                                    const Facts& facts, const SourceQuery& query);

/// Where the checksum is kept that was first seen for a file that the catalog has none for.
Path first_checksum_file(const Fetcher& fetcher, const LockedPackage& package);

}  // namespace tfprov::nvidia
