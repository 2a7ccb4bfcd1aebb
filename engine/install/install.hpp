#pragma once

#include "engine/plugin.hpp"
#include "engine/stack/generation.hpp"
#include "engine/stack/rescue.hpp"

namespace tfprov {

/// All that a generation at `prefix` will hold, with its activation.
Layout plan_layout(const Session& session, const Recipe& recipe,
                   const std::vector<StoredPackage>& packages, const Path& prefix);

/// All under `kOwnFolder` but the record. `tfprov` is the program that its launchers start.
void write_own_files(const GenerationPaths& paths, const Layout& layout, const FileList& files,
                     const Path& tfprov);

/// Makes a generation in a folder that does not exist yet. It is neither verified nor synced.
Generation install_generation(const Session& session, const Recipe& recipe,
                              const GenerationPaths& paths);

/// Restores the files of a generation that differ from what was installed; returns their paths.
/// What stood there goes to `rescue`. Uses the network only for a file whose copy in the store was
/// damaged with it.
Strings repair_generation(const Session& session, const Generation& generation, Scrutiny scrutiny,
                          Rescue& rescue);

}  // namespace tfprov
