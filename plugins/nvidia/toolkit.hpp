#pragma once

#include "engine/layout/layout.hpp"

namespace tfprov::nvidia {

/// Where a prefix has conda's nvcc, adds the links that make it look like one of NVIDIA's own
/// toolkits. conda keeps CUDA's headers in a folder that only nvcc searches, and NVIDIA's wheels
/// keep theirs, and their libraries, in folders that nothing searches.
void complete_toolkit(Layout& layout);

}  // namespace tfprov::nvidia
