#pragma once

#include "engine/stack/generation.hpp"
#include "engine/stack/rescue.hpp"

namespace tfprov {

// A launcher activates and pins the active generation, for callers that can only name a program.

/// Gives a new generation its own, which the stack's `bin` will be a link to.
void write_launchers(const GenerationPaths& paths, const Path& tfprov, const Path& stack_folder);
/// Throws unless `publish_launchers` can work in this folder, which must be known before a switch.
void require_symbolic_links(const Path& stack_folder);
/// Makes the stack's `bin` and `current` those of this generation, whatever a killed run has left.
/// Windows has no links, so there `bin` is a folder, and there is no `current`.
void publish_launchers(const GenerationPaths& paths, Rescue& rescue);
/// Deletes the `bin` and `current` of a stack that has no generations.
void withdraw_launchers(const Path& stack_folder);

/// Whether the generation was installed with this program and no longer has it.
bool has_lost_program(const GenerationPaths& paths, const std::string& name);
/// Whether any program may have been deleted. It costs two looks at a folder's time.
bool may_have_lost_programs(const GenerationPaths& paths);

}  // namespace tfprov
