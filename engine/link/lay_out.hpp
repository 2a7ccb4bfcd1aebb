#pragma once

#include "engine/interfaces/package_plugin.hpp"

namespace tfprov {

/// Has each source lay its packages out in an empty layout, and settles the result.
void lay_out(const PackagePlugins& plugins, const std::vector<StoredPackage>& packages,
             Layout& layout, Progress& progress);

}  // namespace tfprov
