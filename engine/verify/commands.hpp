#pragma once

#include <vector>

#include "engine/interfaces/check.hpp"

namespace tfprov {

/// The catalog's programs for these packages. `${size}` in one is replaced by `size`.
std::vector<Check> catalog_checks(const Compatibility& compatibility,
                                  const std::vector<CatalogCheck>& known,
                                  const std::vector<LockedPackage>& packages,
                                  const ImportSpec& imports, uint64_t size = 0);

/// One of the manifest's, which runs in its folder. The manifest supplies any secret in it.
Check custom_check(const CommandCheck& stored, const Manifest& manifest);

}  // namespace tfprov
