#include "cache/unpack.hpp"

#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "cache/hash.hpp"

namespace tfprov {

Unpacker::Unpacker(Path folder, std::string name, ByteStream& archive)
    : folder_(std::move(folder)),
      name_(std::move(name)),
      archive_(archive, [this](std::string_view block) { read_ += block.size(); }) {
  fs::create_directories(folder_);
}

void Unpacker::count_written(uint64_t bytes) {
  constexpr uint64_t kAlwaysAllowed = 512 << 20;
  constexpr uint64_t kLargestRatio = 100;
  written_ += bytes;
  if (written_ > std::max(kAlwaysAllowed, kLargestRatio * read_))
    fail_archive(name_,
                 fmt::format("it unpacks to over {} times its size, as a decompression bomb does",
                             kLargestRatio));
}

void Unpacker::add_archive(ByteStream& source) {
  const std::unique_ptr<ArchiveReader> reader = read_archive(source, name_);
  while (const std::optional<ArchiveEntry> entry = reader->next_entry()) add_entry(*entry, *reader);
  for (const ArchiveEntry& entry : reader->late_modes()) change_mode(entry);
}

std::string Unpacker::checked_path(const std::string& name) const {
  std::optional<std::string> path = contained_path(name);
  if (!path)
    fail_archive(name_, fmt::format("its member {} leads out of its folder{}", name,
                                    kOnWindows ? ", or has a name that Windows forbids" : ""));
  return std::move(*path);
}

void Unpacker::add_entry(const ArchiveEntry& entry, ByteStream& content) {
  using Type = ArchiveEntry::Type;
  const std::string path = checked_path(entry.name);
  if (path.empty()) return;
  constexpr uint64_t kLeastCost = 4096;  // Even an empty file takes room.
  count_written(kLeastCost);
  if (entry.type == Type::Special) {
    fail_archive(name_, fmt::format("its member {} is a device, pipe or socket", path));
  }
  if (kOnWindows && entry.type != Type::Folder) {
    // Of two names that differ only in case the later wins, as it does with pip and conda.
    const std::string other = std::exchange(spellings_[fold_case(path)], path);
    if (!other.empty() && other != path) fs::remove(folder_ / other);
  }
  std::optional<FileRecord> earlier;
  if (auto node = files_.extract(path)) {
    earlier = std::move(node.mapped());
    if (earlier->type == FileRecord::Type::File) fs::remove(folder_ / path);
  }

  FileRecord file{.path = path};
  if (entry.type == Type::Folder) {
    file.type = FileRecord::Type::Folder;
  } else if (entry.type == Type::Symlink) {
    file.type = FileRecord::Type::Symlink;
    file.content = entry.target;
  } else {
    file = write(path, entry, content);
  }
  if (earlier && (earlier->type != file.type || earlier->content != file.content)) {
    fail_archive(name_, fmt::format("it has two different members named {}", path));
  }
  files_.emplace(path, std::move(file));
}

FileRecord Unpacker::write(std::string path, const ArchiveEntry& entry, ByteStream& content) {
  const Path target = folder_ / path;
  if (folders_.insert(target.parent_path().string()).second) {
    fs::create_directories(target.parent_path());
  }
  if (entry.type == ArchiveEntry::Type::HardLink) {
    const auto original = files_.find(checked_path(entry.target));
    if (original == files_.end()) {
      fail_archive(name_, fmt::format("its member {} links to one that it lacks", path));
    }
    FileRecord twin = original->second;
    if (twin.type == FileRecord::Type::File) {
      FileLinker().link((folder_ / twin.path).string(), target.string(), twin.executable);
    }
    twin.path = std::move(path);
    return twin;
  }
  const File file = File::create(target, {.executable = entry.executable, .writable = false});
  ContentHasher hasher;
  constexpr size_t kWriteBackBytes = 16 << 20;
  size_t unsent = 0;
  content.for_each([&](std::string_view block) {
    count_written(block.size());
    hasher.add(block);
    file.write(block);
    // The disk works while we unpack, so that the sync at the end is short.
    unsent += block.size();
    if (unsent < kWriteBackBytes) return;
    file.start_write_back();
    unsent = 0;
  });
  // Bytecode shipped beside a source file is valid only while the source keeps its time.
  if (entry.modified > 0) file.set_modified(entry.modified);
  return {.path = std::move(path),
          .content = hasher.finish(),
          .stamp = file.stamp(),
          .executable = entry.executable};
}

void Unpacker::change_mode(const ArchiveEntry& entry) {
  const auto found = files_.find(checked_path(entry.name));
  if (found == files_.end() || found->second.type != FileRecord::Type::File) return;
  FileRecord& file = found->second;
  const Path path = folder_ / file.path;
  if (entry.type == ArchiveEntry::Type::Symlink) {
    file = {.path = file.path, .type = FileRecord::Type::Symlink, .content = read_file(path)};
    fs::remove(path);
  } else {
    make_executable(path);
    file.executable = true;
  }
}

FileList Unpacker::finish() {
  FileList list;
  list.reserve(files_.size());
  for (auto& [path, file] : files_) {
    const auto winner = spellings_.find(kOnWindows ? fold_case(path) : "");
    if (winner != spellings_.end() && winner->second != path)
      (file = files_.at(winner->second)).path = path;
  }
  for (auto& [path, file] : files_) {
    if (has(file.content, '\0')) fail_archive(name_, fmt::format("its link {} has a NUL", path));
    list.push_back(std::move(file));
  }
  return list;
}

}  // namespace tfprov
