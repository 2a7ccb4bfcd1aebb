#pragma once

#include "plugins/pypi/projects.hpp"

namespace tfprov::pypi {

/// See Builder::prebuilt. Such a wheel is for one Python, one PyTorch and one CUDA.
std::optional<LockedPackage> find_prebuilt(const Request& request, Projects& projects,
                                           const BuildQuery& query, Strings& notes);

}  // namespace tfprov::pypi
