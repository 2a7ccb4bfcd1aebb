#pragma once

#include "engine/manifest/manifest.hpp"

namespace tfprov::pypi {

/// Changes when a project folder's name, version or dependencies may have.
std::string declaration_digest(const Path& folder);
/// Changes when any source file in a project folder does, or one that it links to.
std::string tree_digest(const Path& folder, const Manifest& manifest);

}  // namespace tfprov::pypi
