#pragma once

#include "engine/interfaces/registry.hpp"

namespace tfprov::installers {

/// `installers`. What one has installed is recorded below TFPROV_HOME with the stacks that list it,
/// and is uninstalled when the last of them lets go. What was there before is never uninstalled.
void register_plugin(Registry& registry);

}  // namespace tfprov::installers
