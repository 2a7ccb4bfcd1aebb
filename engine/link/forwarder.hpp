#pragma once

#include <cstdint>
#include <string>

namespace tfprov {

/// A shared library, in ELF for this processor, that has nothing but a need for the library `name`.
/// Whoever opens it finds that one's functions. Unlike a link, it works wherever `name` is.
std::string forwarding_library(const std::string& name, uint64_t processor);

}  // namespace tfprov
