#pragma once

#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"
#include "plugins/pypi/requirement.hpp"

namespace tfprov::pypi {

/// A package that the manifest points at, in place of an index.
struct Direct {
  enum class Kind { Archive, Folder, Git };

  Kind kind = Kind::Archive;
  std::string origin{};  // As written, less secrets and fragment: what the lock says.
  std::string url{};     // Absolute. For git, without `git+` and the revision.
  std::string revision{};
  std::string subdirectory{};
  Checksum checksum{};
  bool editable = false;

  /// `written` is a URL, or a path from `folder`.
  static Direct parse(std::string_view written, const Path& folder);
};

/// An entry of the manifest's `pip` section.
struct Entry {
  Requirement requirement;  // With no name if only the package itself can tell it.
  std::optional<Direct> direct;
  Location where;

  /// Throws a Usage error if it is none.
  static Entry parse(const Written& written, const Path& folder);
};

}  // namespace tfprov::pypi
