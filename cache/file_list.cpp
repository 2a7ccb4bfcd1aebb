#include "cache/file_list.hpp"

#include <array>
#include <unordered_set>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "cache/hash.hpp"

namespace tfprov {
namespace {

// A header line, then kFields NUL-terminated fields a record: a path may hold any other byte.
constexpr Format kFileListFormat{
    "files", 2, "run `tfprov remove` on the stack and `tfprov gc`, then apply it again"};
constexpr std::string_view kFileListHeader = "tfprov-files ";
constexpr size_t kFields = 7;

bool is_intact(const std::string& path, FolderCursor& cursor, const FileRecord& file,
               Scrutiny scrutiny) {
  std::error_code missing;
  if (file.disposable) return true;
  if (file.type == FileRecord::Type::Folder) return fs::is_directory(path, missing);
  if (file.type == FileRecord::Type::Symlink) {
    return fs::read_symlink(path, missing).string() == file.content;
  }
  const std::optional<FileStamp> stamp = cursor.stamp_of(path);
  if (scrutiny == Scrutiny::Stamps && stamp == file.stamp) return true;
  // A new time alone proves nothing: backup and image tools do not all keep it.
  return stamp && stamp->size == file.stamp.size && has_content(path, file.content);
}

}  // namespace

std::string file_list_text(const FileList& files) {
  std::string text = fmt::format("{}{}\n", kFileListHeader, kFileListFormat.version);
  for (const FileRecord& file : files) {
    const std::array flags{static_cast<char>(file.type), file.executable ? 'x' : '-',
                           file.copy ? 'c' : '-', file.disposable ? 'd' : '-',
                           static_cast<char>(file.relocation)};
    const auto add = [&](std::string_view field) { text.append(field).push_back('\0'); };
    add({flags.data(), flags.size()});
    add(file.path);
    add(file.content);
    add(fmt::format_int(file.stamp.size).c_str());
    add(fmt::format_int(static_cast<uint64_t>(file.stamp.modified_ns)).c_str());
    add(file.placeholder);
    add(file.offsets.empty() ? "" : fmt::to_string(fmt::join(file.offsets, " ")));
  }
  return text;
}

void write_file_list(const Path& path, const FileList& files) {
  replace_file(path, file_list_text(files), Durability::Cached);
}

FileList read_file_list(const Path& path) {
  return parse_file_list(read_file(path), path);
}

FileList parse_file_list(std::string_view text, const Path& path) {
  auto [header, body] = cut(text, "\n");
  const auto damaged = [&] {
    return Error({.what = fmt::format("the file list {} is damaged", path.string()),
                  .remedy = std::string(kFileListFormat.remedy)});
  };
  const auto number = [&](std::string_view digits) {
    if (const auto value = parse_number(digits)) return *value;
    throw damaged();
  };
  if (!consume(header, kFileListHeader)) throw damaged();
  require_readable(kFileListFormat, number(header), path);

  FileList files;
  files.reserve(static_cast<size_t>(std::ranges::count(body, '\0')) / kFields);
  for (std::array<std::string_view, kFields> fields; !body.empty();) {
    for (std::string_view& field : fields) {
      const size_t end = body.find('\0');
      if (end == std::string_view::npos) throw damaged();
      field = std::exchange(body, body.substr(end + 1)).substr(0, end);
    }
    const std::string_view flags = fields[0];
    if (flags.size() != 5) throw damaged();
    files.push_back({.path = std::string(fields[1]),
                     .type = static_cast<FileRecord::Type>(flags[0]),
                     .content = std::string(fields[2]),
                     .stamp = {number(fields[3]), static_cast<int64_t>(number(fields[4]))},
                     .executable = flags[1] == 'x',
                     .copy = flags[2] == 'c',
                     .disposable = flags[3] == 'd',
                     .relocation = static_cast<FileRecord::Relocation>(flags[4]),
                     .placeholder = std::string(fields[5])});
    for (const std::string_view offset : words(fields[6])) {
      files.back().offsets.push_back(number(offset));
    }
  }
  return files;
}

Strings find_unlisted(const Path& root, const FileList& files) {
  std::unordered_set<std::string_view> listed;
  for (const FileRecord& file : files) listed.insert(file.path);
  Strings unlisted;
  const size_t front = (root / "").string().size();
  walk(root, [&](const FolderEntry& entry) {
    std::string path = entry.path.generic_string().substr(front);
    if (!entry.is_folder && !listed.contains(path)) unlisted.push_back(std::move(path));
    return true;
  });
  std::ranges::sort(unlisted);
  return unlisted;
}

std::vector<const FileRecord*> find_damage(const Path& root, const FileList& files,
                                           Scrutiny scrutiny) {
  const size_t run = scrutiny == Scrutiny::Contents ? 16 : 2000;
  std::vector<const FileRecord*> damaged(files.size());
  const std::string front = (root / "").string();
  parallel_for((files.size() + run - 1) / run, core_count(), [&](size_t number) {
    FolderCursor cursor;
    std::string path;
    for (size_t i = number * run; i < std::min(files.size(), (number + 1) * run); ++i) {
      if (!is_intact(path.assign(front).append(files[i].path), cursor, files[i], scrutiny))
        damaged[i] = &files[i];
    }
  });
  std::erase(damaged, nullptr);
  return damaged;
}

}  // namespace tfprov
