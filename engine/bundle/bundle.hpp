#pragma once

#include <map>

#include "engine/stack/recipe.hpp"

namespace tfprov {

/// One file with a recipe and all that it installs, as packed store entries.
///
/// An entry goes into the store under the checksum of its packed bytes, not that of its archive,
/// so a bundle can change no stack but its own.
struct Bundle {
  std::string name{};
  Strings ignored_rules{};
  Recipe recipe{};                            // Each package has its key and its packed size.
  std::map<std::string, uint64_t> offsets{};  // By key.

  static bool is_one(const Path& path);
  static Bundle read(const Path& path);
  /// `pieces` are the packed entries of the recipe's packages, in order. Each is deleted once it
  /// has been copied. `offsets` is not used.
  void write(const Path& path, const std::vector<Path>& pieces) const;
};

/// Throws a Usage error if the stack rests on something that cannot go with it.
void require_portable(const Recipe& recipe);

}  // namespace tfprov
