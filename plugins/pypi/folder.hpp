#pragma once

#include "engine/manifest/manifest.hpp"
#include "plugins/pypi/build_facts.hpp"
#include "plugins/pypi/contents.hpp"

namespace tfprov::pypi {

/// Changes when a project folder's name, version or dependencies may have.
std::string declaration_digest(const Path& folder);
/// Changes when any source file in a project folder does, or one that it links to.
std::string tree_digest(const Path& folder, const Manifest& manifest);

/// Changes when a build script does, or a file that a compiler reads.
std::string compiled_sources_digest(const Path& folder, const Manifest& manifest,
                                    const BuildFacts& facts);

/// Only if its scripts show that something is compiled does this look below the top of the folder,
/// which may hold a whole data set.
SourceContents read_folder_contents(const Path& folder, const Manifest& manifest,
                                    const BuildFacts& facts);

}  // namespace tfprov::pypi
