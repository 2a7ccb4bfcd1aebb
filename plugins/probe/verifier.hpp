#pragma once

#include <memory>

#include "engine/interfaces/registry.hpp"

namespace tfprov::probe {

/// The checks `cuda device`, `cuda kernel`, `cuda cublas` and `cuda cudnn`, from one run of the
/// probe.
void register_plugin(Registry& registry);

}  // namespace tfprov::probe
