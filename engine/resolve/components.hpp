#pragma once

#include <memory>

#include "engine/resolve/search.hpp"
#include "engine/target/target.hpp"

namespace tfprov {

/// The catalog's components as packages. Each version of a provider is a candidate, so a release
/// newer than the catalog needs no entry, and a component has one provider.
std::unique_ptr<Source> make_component_source(const Catalog& catalog, const Manifest& manifest,
                                              const Target& target, Universe& universe);

/// Adds the catalog's rules and preferences.
void add_catalog_knowledge(const Catalog& catalog, const Target& target, const Universe& universe,
                           Problem& problem);

/// The components that `packages` hold, asked for or not. The build is the provider's id.
std::map<std::string, Pin> find_components(const Catalog& catalog,
                                           const std::vector<LockedPackage>& packages);

}  // namespace tfprov
