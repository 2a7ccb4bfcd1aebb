#pragma once

#include "engine/interfaces/registry.hpp"

namespace tfprov::conda {

void register_plugin(Registry& registry);

}  // namespace tfprov::conda
