#pragma once

#include "base/filesystem.hpp"
#include "cache/route.hpp"

namespace tfprov::clients {

/// Empty if it is missing or closed to this user, which the other tools pass over too.
std::string read_settings_file(const Path& file);

/// With the home folder in place of a leading `~`.
Setting with_home(Setting setting);

}  // namespace tfprov::clients
