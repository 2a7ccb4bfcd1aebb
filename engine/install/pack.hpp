#pragma once

#include "engine/supply/supply.hpp"

namespace tfprov {

/// Writes `bundle` to `path` with all that its recipe installs, and without its secrets. Fetches
/// and builds what the store lacks.
void pack(const Supplier& supplier, const Store& store, Progress& progress, Bundle bundle,
          const Path& path);

}  // namespace tfprov
