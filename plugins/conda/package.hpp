#pragma once

#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"

namespace tfprov::conda {

/// Where a Python says that its packages go, if not in the usual place.
constexpr Detail<std::string> kSitePackages{"site_packages"};

/// Unpacks a `.conda` or `.tar.bz2`. The list has `info/` and the paths that the package says
/// it installs, with the offsets of their placeholders.
FileList unpack_package(const LockedPackage& package, ByteStream& bytes, const Path& folder);

/// The path of the package's post-link script, if it has one.
std::optional<std::string> post_link_script(const LockedPackage& package, const StoreEntry& entry,
                                            const Platform& platform);

/// Lays packages out in dependency order, so that of two with one path the dependent wins.
void lay_out_packages(const std::vector<const StoredPackage*>& packages, Layout& layout);

}  // namespace tfprov::conda
