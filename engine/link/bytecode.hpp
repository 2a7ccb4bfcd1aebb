#pragma once

#include <vector>

#include "cache/store.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/layout/layout.hpp"

namespace tfprov {

/// Makes the interpreter's cache folders links into the store, so that a module is compiled once
/// for all the generations and stacks that have it. The interpreter still compares each result with
/// its source before it uses it.
///
/// It does nothing for a prefix outside the store's home, which may be used where the store is not.
void share_bytecode(const Store& store, const std::vector<StoredPackage>& packages, Layout& layout);

}  // namespace tfprov
