#pragma once

#include <memory>

#include "engine/interfaces/registry.hpp"

namespace tfprov::nvidia {

void register_plugin(Registry& registry);

}  // namespace tfprov::nvidia
