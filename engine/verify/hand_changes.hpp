#pragma once

#include "engine/interfaces/package_plugin.hpp"
#include "engine/stack/generation.hpp"

namespace tfprov {

/// How a generation differs from what tfprov installed.
struct HandChanges {
  std::vector<HandInstalled> packages{};
  Strings missing{};  // Files, as are
  Strings changed{};

  bool replaces_packages() const;
  /// Whether it no longer has all that its lock says.
  bool breaks_the_lock() const {
    return replaces_packages() || !missing.empty() || !changed.empty();
  }
  /// Such as `numpy 2.0 was installed by hand; bin/pytest is missing`. Empty if there are none.
  std::string str() const;
};

/// The folders whose times change when a package or a program is installed or deleted.
std::vector<Path> watched_folders(const Runtime& runtime, const GenerationPaths& paths);

enum class Search {
  /// Only if a watched folder has changed, and then only near those: at packages, programs and
  /// missing files. That is cheap enough for every `apply`, and leaves a patched module alone.
  Quick,
  EveryFile
};

HandChanges find_hand_changes(const PackagePlugins& plugins, const Runtime& runtime,
                              const GenerationPaths& paths, Search search);

}  // namespace tfprov
