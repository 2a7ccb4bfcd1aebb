#pragma once

#include "engine/target/target.hpp"

namespace tfprov::probe {

/// Asks NVIDIA's driver library, if there is one, for the visible GPUs.
GpuReport query_driver();

}  // namespace tfprov::probe
