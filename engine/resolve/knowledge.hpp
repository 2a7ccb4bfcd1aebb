#pragma once

#include "engine/resolve/search.hpp"
#include "engine/target/compatibility.hpp"

namespace tfprov {

/// Adds the catalog's rules, builds and preferences, as the solver takes them.
void add_catalog_knowledge(const Compatibility& compatibility, const Universe& universe,
                           Problem& problem);

}  // namespace tfprov
