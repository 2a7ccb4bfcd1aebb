#pragma once

#include <string>

#include "engine/manifest/manifest.hpp"

namespace tfprov {

enum class Shell { Posix, Fish, Cmd, PowerShell };

/// Lines that make an edit.
std::string edit_code(const EnvEdit& edit, Shell shell);
/// For the profile of a POSIX shell or of fish, which may be read twice: nothing is added again.
std::string profile_code(const EnvEdit& edit, Shell shell);
/// `code` as a whole script, that reads the same in every code page.
std::string whole_script(std::string code, Shell shell);

/// A line that runs a program, and evaluates what it prints.
std::string evaluating_code(const Strings& command, Shell shell);

}  // namespace tfprov
