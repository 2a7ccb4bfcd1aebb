#pragma once

#include "engine/interfaces/builder.hpp"

// What is done to the binaries of a wheel that was built here.
namespace tfprov::pypi {

/// Compilers write the build's prefix into the search path of what they link, and that prefix will
/// be gone. This has each such folder start from the binary's own, so it leads into any stack.
void make_search_paths_relative(const BuildJob& job, FileList& files);

/// Makes the binaries in an editable project's folder those of this build. Some projects load them
/// by path, and another stack's build may have replaced them.
void restore_binaries(const StoreEntry& built, const Path& project);

}  // namespace tfprov::pypi
