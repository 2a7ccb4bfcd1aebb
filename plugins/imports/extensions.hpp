#pragma once

#include "plugins/python/installed.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::imports {

struct Extensions {
  Strings modules{};
  std::string first{};  // A module that loads the libraries which they link to, if they need one.
};

/// A project's compiled modules. Importing the project itself often leaves them for later.
Extensions find_extensions(const python::Installed& project, const python::ModuleFacts& facts);

}  // namespace tfprov::imports
