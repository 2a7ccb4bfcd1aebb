#pragma once

#include "engine/layout/layout.hpp"
#include "engine/stack/rescue.hpp"

namespace tfprov {

/// Writes a settled layout into its new prefix and runs its scripts. Returns what is there then.
FileList link_layout(const Layout& layout, Progress& progress);

// The steps of that, for a layout that is written to another folder than its prefix.

FileList link_files(const Layout& layout, const Path& folder);
void run_scripts(const Layout& layout, Progress& progress);
/// What scripts did is part of the installation, not damage. The files that they made are mostly
/// caches, and could not be restored in any case.
void accept_changes(const Path& folder, FileList& files);

/// Writes the `damaged` paths of a generation again. What stood there goes to `rescue` only once
/// its replacement is ready.
void restore_files(const Layout& layout, const std::vector<const FileRecord*>& damaged,
                   Rescue& rescue);

}  // namespace tfprov
