#pragma once

#include "engine/interfaces/registry.hpp"

namespace tfprov::archives {

void register_plugin(Registry& registry);

}  // namespace tfprov::archives
