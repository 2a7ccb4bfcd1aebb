#pragma once

#include "engine/resolve/search.hpp"
#include "engine/target/compatibility.hpp"

namespace tfprov {

/// The packages that a name in a catalog rule stands for; `from` keeps to those from there.
std::vector<Selection> packages_named(const NamedVersions& named, const Catalog& catalog,
                                      const Universe& universe, const std::string& from = {});

/// Every way for the rule's conditions to hold.
std::vector<std::vector<Selection>> conditions_of(const CatalogRule& rule,
                                                  const Compatibility& compatibility,
                                                  const Universe& universe);

/// Adds the catalog's rules, builds and preferences, as the solver takes them.
void add_catalog_knowledge(const Compatibility& compatibility, const Universe& universe,
                           Problem& problem);

}  // namespace tfprov
