#pragma once

#include <string>
#include <vector>

#include "engine/stack/generation.hpp"

namespace tfprov {

/// What the caller's PYTHONPATH does to a generation. Checks and `run` both honour that variable.
struct Shadows {
  static constexpr const char* kVariable = "PYTHONPATH";

  Strings folders{};  // Absolute. Empty if it is unset, or the manifest replaces it.
  Strings modules{};  // The files and folders there that are imported in place of the stack's.

  static Shadows in(const GenerationPaths& paths);

  /// Changes whenever a check might come out differently.
  std::string identity() const;
  /// Empty if nothing is shadowed.
  std::string warning() const;
};

}  // namespace tfprov
