#pragma once

#include "engine/interfaces/registry.hpp"

namespace tfprov::cli {

/// With every plugin of this program.
const Registry& registry();

}  // namespace tfprov::cli
