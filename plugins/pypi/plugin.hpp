#pragma once

#include "engine/interfaces/registry.hpp"

namespace tfprov::pypi {

void register_plugin(Registry& registry);

}  // namespace tfprov::pypi
