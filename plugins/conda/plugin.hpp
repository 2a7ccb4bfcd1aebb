#pragma once

#include "engine/plugin.hpp"

namespace tfprov::conda {

std::unique_ptr<Plugin> make_plugin(const Session& session);

}  // namespace tfprov::conda
