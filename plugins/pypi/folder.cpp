#include "plugins/pypi/folder.hpp"

#include <set>

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "engine/stack/stack.hpp"

namespace tfprov::pypi {
namespace {

/// A link may well lead to a data set, of which only the front is looked at.
constexpr size_t kMostEntriesBehindLink = 10'000;

class TreeReader {
 public:
  TreeReader(const Path& folder, const Manifest& manifest)
      : root_(fs::canonical(folder)), manifest_(manifest) {
    size_t room = SIZE_MAX;
    add_folder(root_, room);
  }

  std::string digest() { return hasher_.finish(); }

 private:
  /// What builds, editors and tfprov themselves write there must not call for another build.
  bool is_ignored(const Path& path) const {
    static const Strings kPatterns{
        "__pycache__", "*.egg-info",         ".git",   ".hg",  ".svn",
        ".*cache",     ".ipynb_checkpoints", ".*.sw*", ".#*",  ".DS_Store",
        ".nfs*",       ".tfprov*",           ".*env",  ".tox", ".eggs"};
    const std::string name = path.filename().string();
    return glob_match_any(kPatterns, name) || path == manifest_.path ||
           path == manifest_.lock_path() ||
           (path.parent_path() == root_ && (name[0] == '.' || name == "build" || name == "dist"));
  }

  void add_folder(const Path& folder, size_t& room) {
    std::error_code closed;
    if (!entered_.insert(folder).second || fs::exists(Stack{folder}.writer_lock(), closed) ||
        fs::exists(folder / "store/work.lock", closed))
      return;
    for (const Path& path : glob(folder, "*")) {
      if (room == 0) return;
      if (is_ignored(path)) continue;
      --room;
      add(path, room);
    }
  }

  void add(const Path& path, size_t& room) {
    std::error_code closed;
    if (const std::optional<FileStamp> stamp =
            fs::is_symlink(path) ? std::nullopt : stamp_of(path)) {
      // The change time too, since an older file may be put back with its own size and time.
      hasher_.add(fmt::format("{} {} {} {}\n", path.string(), stamp->size, stamp->modified_ns,
                              change_time_ns(path)));
    } else if (fs::is_symlink(path)) {
      const Path target = fs::exists(path, closed) ? fs::canonical(path) : Path();
      hasher_.add(fmt::format("{} -> {}\n", path.string(), target.string()));
      size_t room_behind = kMostEntriesBehindLink;
      // A folder of the project is read in its own turn, and whole.
      const bool is_own_folder = fs::is_directory(target, closed) &&
                                 !target.lexically_relative(root_).string().starts_with("..");
      if (!target.empty() && !is_own_folder) add(target, room < room_behind ? room : room_behind);
    } else if (fs::is_directory(path, closed)) {
      add_folder(path, room);
    }
  }

  Path root_;
  const Manifest& manifest_;
  std::set<Path> entered_;
  Hasher hasher_;
};

}  // namespace

std::string declaration_digest(const Path& folder) {
  Strings texts;
  for (const char* name : {"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"})
    texts.push_back(sha256(read_file_if_present(folder / name).value_or("")));
  return sha256(join(texts, ""));
}

std::string tree_digest(const Path& folder, const Manifest& manifest) {
  return TreeReader(folder, manifest).digest();
}

}  // namespace tfprov::pypi
