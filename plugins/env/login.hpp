#pragma once

#include "engine/interfaces/registry.hpp"

namespace tfprov::env {

/// `persist`: the login environment, in the shells' profiles or the registry.
void register_plugin(Registry& registry);

}  // namespace tfprov::env
