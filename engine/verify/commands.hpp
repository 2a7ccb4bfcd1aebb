#pragma once

#include <vector>

#include "engine/verify/check.hpp"

namespace tfprov {

/// The catalog's programs for these packages. `${size}` in one is replaced by `size`.
std::vector<Check> catalog_checks(const Judge& judge, const std::vector<CatalogCheck>& known,
                                  const std::vector<LockedPackage>& packages, uint64_t size = 0);

/// One of the manifest's, which runs in `folder`.
Check custom_check(const CommandCheck& stored, const Path& folder);

}  // namespace tfprov
