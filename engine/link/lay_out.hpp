#pragma once

#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/compatibility.hpp"

namespace tfprov {

/// What the catalog and the plugins set for these packages, as a manifest's `env` would write it.
std::vector<EnvEdit> environment_of(const Compatibility& compatibility,
                                    const PackagePlugins& plugins, const Solution& solution);

/// Works out all that a prefix with these packages holds, and its activation, which ends with
/// `env`.
void lay_out(const Catalog& catalog, const PackagePlugins& plugins,
             const std::vector<StoredPackage>& packages, const std::vector<EnvEdit>& env,
             Layout& layout, Progress& progress);

}  // namespace tfprov
