#include "cache/unpack.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cache/hash.hpp"
#include "cache/zip_directory.hpp"

namespace tfprov {
namespace {

/// The latest bytes of a stream. A zip keeps its modes in the directory at its end, of which
/// libarchive has read an unknown part by the time it reports the last member.
class Tail {
 public:
  void add(std::string_view block) {
    bytes_.append(block);
    total_ += block.size();
  }
  /// Forgets what lies well before `position`.
  void trim(uint64_t position) {
    constexpr uint64_t kSlack = 4096;
    const uint64_t keep = total_ - position + kSlack;
    if (bytes_.size() > 2 * keep) bytes_.erase(0, bytes_.size() - keep);
  }
  std::string_view bytes() const { return bytes_; }
  uint64_t total() const { return total_; }

 private:
  std::string bytes_;
  uint64_t total_ = 0;
};

}  // namespace

Unpacker::Unpacker(Path folder, std::string name)
    : folder_(std::move(folder)), name_(std::move(name)) {
  fs::create_directories(folder_);
}

void Unpacker::add_archive(ByteStream& source) {
  Tail tail;
  bool zip = true;
  ObservedStream observed(source, [&](std::string_view block) {
    if (zip) tail.add(block);
  });
  ArchiveReader reader(observed, ArchiveReader::Kind::Archive, name_);
  ObservedStream content(reader, [&](std::string_view) {
    if (zip) tail.trim(reader.position());
  });
  size_t entries = 0;
  for (; const std::optional<ArchiveEntry> entry = reader.next_entry(); ++entries) {
    zip = reader.is_zip();
    add_entry(*entry, content);
  }
  observed.skip_rest();
  if (zip && entries > 0) apply_zip_directory(tail.bytes(), tail.total(), entries);
}

void Unpacker::add_file(const std::string& path, ByteStream& content, bool executable) {
  add_entry({path, ArchiveEntry::Type::File, "", executable, 0}, content);
}

std::string Unpacker::checked_path(const std::string& name) const {
  std::optional<std::string> path = contained_path(name);
  if (!path) fail_archive(name_, fmt::format("its member {} leads out of its folder", name));
  return std::move(*path);
}

void Unpacker::add_entry(const ArchiveEntry& entry, ByteStream& content) {
  using Type = ArchiveEntry::Type;
  const std::string path = checked_path(entry.name);
  if (path.empty()) return;
  if (entry.type == Type::Special) {
    fail_archive(name_, fmt::format("its member {} is a device, pipe or socket", path));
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
      FileLinker().link(folder_ / twin.path, target, twin.executable);
    }
    twin.path = std::move(path);
    return twin;
  }
  const File file = File::create(target, {.executable = entry.executable, .writable = false});
  Hasher hasher;
  content.for_each([&](std::string_view block) {
    hasher.add(block);
    file.write(block);
  });
  // Bytecode shipped beside a source file is valid only while the source keeps its time.
  if (entry.modified > 0) file.set_modified(entry.modified);
  return {.path = std::move(path),
          .content = hasher.finish(),
          .stamp = file.stamp(),
          .executable = entry.executable};
}

void Unpacker::apply_zip_directory(std::string_view tail, uint64_t file_size, size_t entries) {
  const std::string disagreement = "its zip directory disagrees with its members";
  const std::vector<ZipMember> members = read_zip_directory(
      tail, file_size,
      [&](uint64_t, uint64_t) -> std::string { fail_archive(name_, disagreement); }, name_);
  if (members.size() != entries) fail_archive(name_, disagreement);
  for (const ZipMember& member : members) {
    // Windows tools write backslashes, which libarchive has turned into slashes.
    const std::string path =
        checked_path(has(member.name, '/') ? member.name : replace_all(member.name, "\\", "/"));
    if (path.empty()) continue;
    const auto found = files_.find(path);
    if (found == files_.end()) fail_archive(name_, disagreement);
    FileRecord& file = found->second;
    if (file.type != FileRecord::Type::File) continue;
    if (member.symlink) {
      file = {
          .path = path, .type = FileRecord::Type::Symlink, .content = read_file(folder_ / path)};
      fs::remove(folder_ / path);
    } else if (member.executable && !file.executable) {
      make_executable(folder_ / path);
      file.executable = true;
    }
  }
}

FileList Unpacker::finish() {
  FileList list;
  list.reserve(files_.size());
  for (auto& [path, file] : files_) {
    if (has(file.content, '\0')) fail_archive(name_, fmt::format("its link {} has a NUL", path));
    list.push_back(std::move(file));
  }
  return list;
}

}  // namespace tfprov
