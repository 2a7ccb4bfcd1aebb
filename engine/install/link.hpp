#pragma once

#include "engine/install/layout.hpp"

namespace tfprov {

/// Writes a settled layout into its new prefix and runs its scripts. Returns what is there then.
FileList link_layout(const Layout& layout, Progress& progress);

/// Writes the `damaged` paths of a linked layout again, each replaced in one step.
void restore_files(const Layout& layout, const std::vector<const FileRecord*>& damaged);

}  // namespace tfprov
