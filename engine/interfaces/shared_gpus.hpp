#pragma once

#include <span>

#include "engine/interfaces/check.hpp"

// A GPU that others are using proves nothing against a stack. It is checked later.
namespace tfprov {

/// What in a failure shows that others are using the GPU. Empty if nothing does, or if it is none.
std::string sign_of_others(const Catalog& catalog, const GpuUse& use, const Verdict& verdict);

/// One verdict from one for each GPU. Those of the busy ones do not count.
Verdict combined(std::span<const GpuUse> gpus, const std::vector<Verdict>& verdicts);

}  // namespace tfprov
