#include "engine/supply/build_folder.hpp"

#include "engine/values/platform.hpp"

namespace tfprov {

BuildFolder::BuildFolder(const Store& store) : workspace_(store), path_(workspace_.path()) {
  // On Windows a link needs a privilege, and its tools expect spaces.
  if (Platform::host().is_windows() || is_word(path_.string(), "/-_.")) return;
  const Path& holder = holder_.emplace(fs::temp_directory_path()).path();
  fs::create_directory_symlink(path_, holder / "build");
  path_ = holder / "build";
}

}  // namespace tfprov
