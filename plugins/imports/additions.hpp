#pragma once

#include <optional>
#include <set>
#include <string>

#include "plugins/python/installed.hpp"

namespace tfprov::imports {

/// The names by which a program would have to ask for a package, for it to make any difference to
/// that program: those of the project, its top-level modules and its programs, all folded.
///
/// Empty if it can make a difference unasked, as through a `.pth` file, a plugin's entry point, a
/// shared library or a file outside the folder of packages.
std::optional<std::set<std::string>> names_of_addition(const LockedPackage& package,
                                                       const Subject& subject,
                                                       python::Inventory& inventory);

}  // namespace tfprov::imports
