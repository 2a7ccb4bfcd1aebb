#pragma once

#include <vector>

#include "engine/interfaces/check.hpp"

namespace tfprov::loader {

/// Whether the binaries that each rule names have code for the target's GPUs, or else the
/// machine's.
Verdict check_kernels(const CheckContext& context, const std::vector<const CatalogRule*>& rules);

/// The same for packages that were compiled for this stack, by the files that each has installed.
Verdict check_compiled_kernels(const CheckContext& context, const Strings& names);

}  // namespace tfprov::loader
