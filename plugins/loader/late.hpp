#pragma once

#include "engine/interfaces/check.hpp"
#include "plugins/binaries/binary.hpp"
#include "plugins/python/installed.hpp"

namespace tfprov::loader {

/// A library that one of a package's binaries needs, and that is nowhere.
struct Lack {
  Path binary;
  std::string library;
};

struct LateBinaries {
  size_t count = 0;
  /// Of a package none of whose CUDA binaries can load, because the stack has another CUDA.
  std::vector<Lack> wrong_cuda;
  /// Any other. A binary that is loaded late is mostly an optional one.
  std::vector<Lack> optional;
};

/// Looks at every binary of a package, whether or not importing it loads them. `exists` tells
/// whether a library, or one that matches a pattern, is in the stack or else on the machine.
LateBinaries examine_binaries(
    const python::Installed& package, const CheckContext& context,
    const std::function<bool(const std::string&, bool must_be_own)>& exists);

}  // namespace tfprov::loader
