#pragma once

#include <string>
#include <vector>

#include "base/progress.hpp"
#include "cache/file_list.hpp"
#include "engine/stack/generation.hpp"

namespace tfprov {

/// The files and links in a generation that tfprov did not put there, without the `caches`.
Strings added_files(const GenerationPaths& paths, const FileList& files, const Strings& caches);

/// Those, and the installed files that have been changed: all that tfprov could not make again.
/// Without a file list to go by, that is everything.
Strings users_files(const GenerationPaths& paths, const Strings& caches);

/// Files that were moved out of one generation.
struct SetAside {
  Path from;
  Path to;
  Strings files;  // Relative to both.
};

/// Moves a user's files into the stack's `set-aside` before they would be deleted or overwritten,
/// and says where. tfprov never deletes anything there.
class Rescue {
 public:
  Rescue(const Path& stack_folder, Strings caches, Progress& progress)
      : folder_(stack_folder / "set-aside"), caches_(std::move(caches)), progress_(progress) {}

  const Path& folder() const { return folder_; }
  const std::vector<SetAside>& taken() const { return taken_; }

  /// Moves whatever is at `root / path`. If one of its folders has been replaced by a link or a
  /// file, that is moved instead, since what lies behind a link is not the stack's.
  void take(const Path& root, const std::string& path);
  void take_added_files(const Generation& generation);
  /// Durably, since the generation is about to be deleted.
  void take_users_files(const GenerationPaths& paths);

 private:
  Path folder_;
  Strings caches_;
  Progress& progress_;
  std::vector<SetAside> taken_;
};

}  // namespace tfprov
