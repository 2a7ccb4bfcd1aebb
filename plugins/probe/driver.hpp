#pragma once

#include "engine/target/gpu.hpp"

namespace tfprov::probe {

struct Driver;

/// Asks NVIDIA's driver library, if there is one, for the visible GPUs.
GpuReport query_driver();

/// Starts the driver. Throws if that starts and then fails.
GpuReport ask(const Driver& driver);

}  // namespace tfprov::probe
