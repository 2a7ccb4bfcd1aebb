#pragma once

#include <vector>

#include "engine/interfaces/check.hpp"

namespace tfprov::loader {

/// Whether the binaries that each rule names have code for the target's GPUs, or else the
/// machine's.
Verdict check_kernels(const CheckContext& context, const std::vector<const CatalogRule*>& rules);

}  // namespace tfprov::loader
