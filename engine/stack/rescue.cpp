#include "engine/stack/rescue.hpp"

#include <ctime>
#include <set>

#include <fmt/chrono.h>

#include "base/process.hpp"

namespace tfprov {
namespace {

/// The front of `path` up to its first part that is not a real folder.
std::string up_to_first_non_folder(const Path& root, const std::string& path) {
  for (size_t slash = path.find('/'); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    const Path folder = root / path.substr(0, slash);
    if (fs::is_symlink(folder) || !fs::is_directory(folder)) return path.substr(0, slash);
  }
  return path;
}

bool is_own_file(const GenerationPaths& paths, const Path& file) {
  if (file.parent_path() == paths.launchers()) return is_launcher(file);
  return file.parent_path() == paths.own() &&
         (file.filename().string().starts_with(".tfprov-") ||
          has(std::array{paths.record(), paths.activation(), paths.files(), paths.pin(),
                         paths.prefix_file()},
              file));
}

}  // namespace

Strings added_files(const GenerationPaths& paths, const FileList& files, const Strings& caches) {
  Strings added = find_unlisted(paths.prefix, files);
  std::erase_if(added, [&](const std::string& path) {
    return glob_match_any(caches, path) ||
           (path.starts_with(kOwnFolder) && is_own_file(paths, paths.prefix / path));
  });
  return added;
}

Strings users_files(const GenerationPaths& paths, const Strings& caches) {
  FileList files;
  try {
    if (fs::exists(paths.files())) files = read_file_list(paths.files());
  } catch (const Error&) {
    files.clear();
  }
  const Strings added = added_files(paths, files, caches);
  std::set<std::string> found(added.begin(), added.end());
  for (const FileRecord* file : find_damage(paths.prefix, files, Scrutiny::Stamps)) {
    std::string path = up_to_first_non_folder(paths.prefix, file->path);
    if (is_occupied(paths.prefix / path)) found.insert(std::move(path));
  }
  // What an install script made has no record of its content, but is older than the list.
  const int64_t listed = stamp_of(paths.files()).value_or(FileStamp{}).modified_ns;
  for (const FileRecord& file : files) {
    if (file.disposable && !glob_match_any(caches, file.path) &&
        stamp_of(paths.prefix / file.path).value_or(FileStamp{}).modified_ns > listed)
      found.insert(file.path);
  }
  return {found.begin(), found.end()};
}

void Rescue::take(const Path& root, const std::string& path) {
  const std::string moved = up_to_first_non_folder(root, path);
  if (!is_occupied(root / moved)) return;
  // A second file of one name needs a second folder.
  if (taken_.empty() || taken_.back().from != root || is_occupied(taken_.back().to / moved)) {
    const std::string name = fmt::format("{:%Y-%m-%d}-{}-{}", fmt::gmtime(std::time(nullptr)),
                                         root.filename().string(), unique_name().substr(0, 6));
    taken_.push_back({root, folder_ / name, {}});
    progress_.say(fmt::format("Setting aside what was added to or changed in {}: see {}",
                              root.string(), taken_.back().to.string()));
  }
  SetAside& aside = taken_.back();
  fs::create_directories((aside.to / moved).parent_path());
  fs::rename(root / moved, aside.to / moved);
  aside.files.push_back(moved);
}

void Rescue::take_added_files(const Generation& generation) {
  if (!generation.lists_every_file) return;  // They may be an install script's.
  const GenerationPaths& paths = generation.paths;
  for (const std::string& path : added_files(paths, read_file_list(paths.files()), caches_)) {
    take(paths.prefix, path);
    // A folder that has only a cache left would still count as a package.
    std::error_code not_empty;
    for (Path folder = (paths.prefix / path).parent_path(); folder != paths.prefix;
         folder = folder.parent_path()) {
      const std::vector<Path> left = list_folder(folder);
      if (left.size() == 1 && fs::is_directory(left[0]) &&
          glob_match_any(caches_, left[0].lexically_relative(paths.prefix).generic_string() + "/"))
        fs::remove_all(left[0]);
      if (!fs::remove(folder, not_empty)) break;
    }
  }
}

void Rescue::take_users_files(const GenerationPaths& paths) {
  if (fs::is_symlink(paths.prefix)) return;  // Only the link will be deleted.
  const Strings files = users_files(paths, caches_);
  for (const std::string& path : files) take(paths.prefix, path);
  if (!files.empty()) sync_file_system(folder_);
}

}  // namespace tfprov
