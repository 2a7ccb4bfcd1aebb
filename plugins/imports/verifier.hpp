#pragma once

#include "engine/interfaces/registry.hpp"

namespace tfprov::imports {

/// The check `modules`, a check `import NAME` for all that the manifest names, and the reading of
/// Python's tracebacks.
void register_plugin(Registry& registry);

}  // namespace tfprov::imports
