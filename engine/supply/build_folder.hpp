#pragma once

#include "cache/store.hpp"

namespace tfprov {

/// A workspace of the store for one build. Makefiles and compilers' flags break on a path with a
/// space, a quote or a `$`, so such a workspace is reached through a link in the temporary folder.
class BuildFolder {
 public:
  explicit BuildFolder(const Store& store);

  const Path& path() const { return path_; }

 private:
  Store::Workspace workspace_;
  std::optional<ScratchFolder> holder_;  // Of the link.
  Path path_;
};

}  // namespace tfprov
