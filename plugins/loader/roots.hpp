#pragma once

#include <vector>

#include "engine/interfaces/check.hpp"

namespace tfprov::loader {

/// The files that the catalog's patterns name in a subject.
std::vector<Path> expand(const Subject& subject, const Strings& patterns);

/// The extension modules that importing a package loads for certain: those of the packages that
/// were asked for by name, which stand alone or which `__init__.py` imports unconditionally.
std::vector<Path> requested_extensions(const Subject& subject);

}  // namespace tfprov::loader
