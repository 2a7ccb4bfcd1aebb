#pragma once

#include "cache/file_list.hpp"
#include "engine/catalog/catalog.hpp"
#include "engine/stack/generation.hpp"

namespace tfprov {

/// Compares a generation's files with its list. Only with Scrutiny::Contents does it look for
/// files that were added.
CheckResult check_files(const Catalog& catalog, const Generation& generation, Scrutiny scrutiny);

}  // namespace tfprov
