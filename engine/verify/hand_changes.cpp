#include "engine/verify/hand_changes.hpp"

#include <fmt/core.h>

namespace tfprov {
namespace {

/// Relative to the prefix, each with a closing slash. The prefix itself is empty.
Strings relative_folders(const GenerationPaths& paths, const std::vector<Path>& folders) {
  Strings relative;
  for (const Path& folder : folders) {
    const std::string path = folder.lexically_relative(paths.prefix).generic_string();
    relative.push_back(path == "." ? "" : path + "/");
  }
  return relative;
}

bool lies_within(const Strings& folders, std::string_view path, std::ptrdiff_t levels) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return path.starts_with(folder) && std::ranges::count(path.substr(folder.size()), '/') < levels;
  });
}

std::string in_words(const Strings& files, std::string_view state) {
  return files.size() == 1
             ? fmt::format("{} is {}", files[0], state)
             : fmt::format("{} and {} more are {}", files[0], files.size() - 1, state);
}

}  // namespace

bool HandChanges::replaces_packages() const {
  return std::ranges::any_of(packages, &HandInstalled::replaces);
}

std::string HandChanges::str() const {
  Strings parts;
  for (const HandInstalled& package : packages) {
    parts.push_back(package.is_removed ? package.name + " was uninstalled by hand"
                                       : fmt::format("{} {} was installed by hand", package.name,
                                                     package.version));
  }
  if (!missing.empty()) parts.push_back(in_words(missing, "missing"));
  if (!changed.empty()) parts.push_back(in_words(changed, "changed"));
  return join(parts, "; ");
}

std::vector<Path> watched_folders(const Runtime& runtime, const GenerationPaths& paths) {
  std::vector<Path> folders = runtime.package_folders(paths.prefix);
  folders.append_range(Platform::host().program_folders(paths.prefix));
  folders.insert(folders.end(), {paths.prefix, paths.prefix / "lib"});
  return folders;
}

HandChanges find_hand_changes(const PackagePlugins& plugins, const Runtime& runtime,
                              const GenerationPaths& paths, Search search) {
  const std::optional<FileStamp> list = stamp_of(paths.files());
  if (!list) return {.missing = {paths.files().lexically_relative(paths.prefix).generic_string()}};
  const auto has_changed = [&](const Path& folder) {
    return folder_time_ns(folder) >= list->modified_ns;
  };
  // A folder of packages that was deleted is not among the watched ones.
  const bool has_lost_packages =
      runtime.package_folders(paths.prefix).empty() && !runtime.interpreter(paths.prefix).empty();
  if (search == Search::Quick && !has_lost_packages &&
      std::ranges::none_of(watched_folders(runtime, paths), has_changed))
    return {};

  FileList files = read_file_list(paths.files());
  HandChanges changes;
  for (const std::string& source : plugins.sources())
    changes.packages.append_range(plugins.placer(source).installed_by_hand(paths, files));

  const Strings programs = relative_folders(paths, Platform::host().program_folders(paths.prefix));
  if (search == Search::Quick) {
    const Strings watched = relative_folders(paths, watched_folders(runtime, paths));
    std::erase_if(files, [&](const FileRecord& file) {
      return !lies_within(watched, file.path, 2) && !runtime.is_package_record(file.path);
    });
  }
  for (const FileRecord* file : find_damage(paths.prefix, files, Scrutiny::Stamps)) {
    if (!is_occupied(paths.prefix / file->path)) {
      changes.missing.push_back(file->path);
    } else if (search == Search::EveryFile || lies_within(programs, file->path, 1) ||
               runtime.is_package_record(file->path)) {
      changes.changed.push_back(file->path);
    }
  }
  return changes;
}

}  // namespace tfprov
