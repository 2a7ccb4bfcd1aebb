#pragma once

#include <memory>

#include "engine/resolve/search.hpp"
#include "engine/target/compatibility.hpp"

namespace tfprov {

/// The catalog's products as packages. Each version of a provider is a candidate, so a release
/// newer than the catalog needs no entry, and a product has one provider.
std::unique_ptr<Source> make_product_source(const Compatibility& compatibility, Universe& universe);

/// The products that `packages` hold, asked for or not. The build is the provider's id.
std::map<std::string, Pin> find_products(const Catalog& catalog,
                                         const std::vector<LockedPackage>& packages);

Selection select_versions(PackageKey package, const VersionRange& versions);
/// `source:name`, as the catalog writes a package.
Selection select_named(std::string_view package);
/// Without the candidates that only stand for another package's, which has its own rule.
Selection own_candidates(Selection selection);
/// The files of `project` that are `build`.
Selection select_build(const Compatibility& compatibility, const Build& build,
                       const std::string& project);

}  // namespace tfprov
