#include "plugins/pypi/folder.hpp"

#include <set>

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "engine/stack/stack.hpp"

namespace tfprov::pypi {
namespace {

/// A link may well lead to a data set, of which only the front is looked at.
constexpr size_t kMostEntriesBehindLink = 10'000;

/// Goes through a project's own files in name order, and through what it links to.
class TreeReader {
 public:
  struct Visitor {
    std::function<void(const Path& file)> file;
    std::function<void(const Path& link, const Path& target)> link = [](const Path&, const Path&) {
    };
    /// False for the name of a file that is of no interest, which then costs no system call.
    std::function<bool(const std::string& name)> is_wanted = [](const std::string&) {
      return true;
    };
  };

  TreeReader(const Path& folder, const Manifest& manifest, Visitor visitor)
      : root_(fs::canonical(folder)), manifest_(manifest), visitor_(std::move(visitor)) {}

  void read() {
    size_t room = SIZE_MAX;
    add_folder(root_, room);
  }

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
    std::vector<FolderEntry> entries = read_folder(folder, closed);
    std::ranges::sort(entries, {}, &FolderEntry::path);
    for (const auto& [path, is_folder] : entries) {
      if (room == 0) return;
      if (is_ignored(path)) continue;
      --room;
      if (is_folder || visitor_.is_wanted(path.filename().string())) add(path, room);
    }
  }

  void add(const Path& path, size_t& room) {
    std::error_code closed;
    if (!fs::is_symlink(path) && stamp_of(path)) {
      visitor_.file(path);
    } else if (fs::is_symlink(path)) {
      const Path target = fs::exists(path, closed) ? fs::canonical(path) : Path();
      visitor_.link(path, target);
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
  Visitor visitor_;
};

/// Those that a compiler may read, from the project's folder.
Strings compiled_sources(const Path& folder, const Manifest& manifest, const BuildFacts& facts) {
  std::set<std::string> kinds(facts.headers.begin(), facts.headers.end());
  for (const ToolchainFacts& toolchain : facts.toolchains) kinds.insert_range(toolchain.files);
  const Path root = fs::canonical(folder);
  Strings paths;
  TreeReader(folder, manifest,
             {.file =
                  [&](const Path& file) {
                    std::string path = file.lexically_relative(root).generic_string();
                    // Cargo writes its results into the project.
                    if (kinds.contains(kind_of_file(path)) && !path.starts_with("target/"))
                      paths.push_back(std::move(path));
                  },
              // One without a suffix may be a link to a folder.
              .is_wanted =
                  [&](const std::string& name) {
                    return !has(name, '.') || kinds.contains(kind_of_file(name));
                  }})
      .read();
  return paths;
}

/// The files and folders at the top, and the scripts one level below, from the project's folder.
Strings top_of(const Path& folder) {
  Strings paths;
  for (const Path& entry : glob(folder, "*")) {
    const std::string name = entry.filename().string();
    std::error_code closed;
    paths.push_back(fs::is_directory(entry, closed) ? name + "/" : name);
    if (!paths.back().ends_with('/') || !SourceContents::is_script(name + "/helper.py")) continue;
    for (const Path& helper : glob(entry, "*.py"))
      paths.push_back(name + "/" + helper.filename().string());
  }
  return paths;
}

std::string text_of(const Path& file) {
  return fs::is_regular_file(file) ? read_file(file) : "";
}

}  // namespace

std::string declaration_digest(const Path& folder) {
  Strings texts;
  for (const char* name : {"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"})
    texts.push_back(sha256(read_file_if_present(folder / name).value_or("")));
  return sha256(join(texts, ""));
}

std::string tree_digest(const Path& folder, const Manifest& manifest) {
  Hasher hasher;
  const auto add_file = [&](const Path& file) {
    const FileStamp stamp = stamp_of(file).value_or(FileStamp{});
    // The change time too, since an older file may be put back with its own size and time.
    hasher.add(fmt::format("{} {} {} {}\n", file.string(), stamp.size, stamp.modified_ns,
                           change_time_ns(file)));
  };
  const auto add_link = [&](const Path& link, const Path& target) {
    hasher.add(fmt::format("{} -> {}\n", link.string(), target.string()));
  };
  TreeReader(folder, manifest, {add_file, add_link}).read();
  return hasher.finish();
}

std::string compiled_sources_digest(const Path& folder, const Manifest& manifest,
                                    const BuildFacts& facts) {
  Strings paths = compiled_sources(folder, manifest, facts);
  const std::set<std::string> all(paths.begin(), paths.end());
  // Cython writes these itself, during the build.
  std::erase_if(paths, [&](const std::string& path) {
    return !path.ends_with(".pyx") && !path.ends_with(".pxd") &&
           all.contains(path.substr(0, path.rfind('.')) + ".pyx");
  });
  std::ranges::copy_if(top_of(folder), std::back_inserter(paths), SourceContents::is_script);
  Hasher hasher;
  for (const std::string& path : paths)
    hasher.add(fmt::format("{} {}\n", path, content_digest(text_of(folder / path))));
  return hasher.finish();
}

SourceContents read_folder_contents(const Path& folder, const Manifest& manifest,
                                    const BuildFacts& facts) {
  SourceContents contents;
  Strings paths = top_of(folder);
  for (const std::string& path : paths) {
    if (SourceContents::is_script(path)) contents.add_script(path, text_of(folder / path));
  }
  const auto is_mentioned = [&](const ToolchainFacts& toolchain) {
    return contents.mentions_any(toolchain.mentions);
  };
  if (std::ranges::any_of(facts.toolchains, is_mentioned))
    paths.append_range(compiled_sources(folder, manifest, facts));
  contents.add_files(paths);
  // What Cython has generated there is left over from some earlier build.
  if (contents.kinds.contains(".pyx")) contents.without_c.insert("");
  return contents;
}

}  // namespace tfprov::pypi
