#include "base/files.hpp"

#include <algorithm>
#include <random>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace tfprov {
namespace {

class FileStream final : public ByteStream {
 public:
  FileStream(const Path& path, uint64_t offset, uint64_t size)
      : file_(File::open(path)), offset_(offset), left_(size) {
    buffer_.resize(std::clamp<uint64_t>(std::min(size, file_.stamp().size), 4096, 256 << 10));
  }

  std::string_view next() override {
    const size_t got = file_.read_at(offset_, buffer_.data(), std::min(buffer_.size(), left_));
    offset_ += got;
    left_ -= got;
    return {buffer_.data(), got};
  }

 private:
  File file_;
  uint64_t offset_;
  uint64_t left_;
  std::string buffer_;
};

Path edit_lock_path(const Path& file) {
  const Path target = final_target(file);
  return target.parent_path() / (".tfprov-editing-" + target.filename().string());
}

/// What can be read of a folder.
std::vector<FolderEntry> readable_entries(const Path& folder) {
  std::error_code error;
  std::vector<FolderEntry> entries = read_folder(folder, error);
  if (is_shortage(error)) throw fs::filesystem_error("cannot read", folder, error);
  return entries;
}

bool suits_windows(std::string_view part) {
  const std::string stem = lower(trim(cut(part, ".").first));
  const bool is_port =
      stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) && is_digit(stem[3]);
  return !is_port && !has(Strings{"con", "prn", "aux", "nul"}, stem) && part.back() != '.' &&
         part.back() != ' ' && std::ranges::none_of(part, [](char c) {
           return static_cast<unsigned char>(c) < ' ' || has(std::string_view("<>:\"|?*"), c);
         });
}

}  // namespace

File::File(File&& other) noexcept
    : handle_(std::exchange(other.handle_, kNoHandle)),
      path_(std::move(other.path_)),
      is_new_(other.is_new_) {}

File& File::operator=(File&& other) noexcept {
  std::swap(handle_, other.handle_);
  std::swap(path_, other.path_);
  std::swap(is_new_, other.is_new_);
  return *this;
}

EditLock::EditLock(const Path& file, const std::function<void()>& before_waiting)
    : path_(edit_lock_path(file)) {
  for (int refusals = 0; !lock_ || lock_->orphaned();) {
    lock_.reset();
    try {
      lock_ = FileLock::try_exclusive(path_);
      if (lock_) continue;
      before_waiting();
      lock_ = FileLock::exclusive(path_);
    } catch (const fs::filesystem_error& error) {
      // Windows refuses a deleted file's name until every waiter has closed it.
      if (!kOnWindows || error.code() != std::errc::permission_denied || ++refusals > 100) throw;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
}

EditLock::~EditLock() {
  std::error_code left_for_the_next_run;
  fs::remove(path_, left_for_the_next_run);
}

void EditLock::clear(const Path& file) {
  if (fs::exists(edit_lock_path(file))) const EditLock deletes_it(file);
}

Path final_target(const Path& path) {
  Path target = fs::weakly_canonical(fs::absolute(path));
  while (!kOnWindows && fs::is_symlink(target))  // A circle has thrown by now.
    target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target));
  return target;
}

std::string identity_if_present(const Path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable) ? content_identity(path) : "";
}

bool is_occupied(const Path& path) {
  return fs::is_symlink(path) || fs::exists(path);
}

ScratchFolder::ScratchFolder(const Path& parent) : path_(parent / unique_name()) {
  fs::create_directories(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::unique_ptr<ByteStream> stream_file(const Path& path, uint64_t offset, uint64_t size) {
  return std::make_unique<FileStream>(path, offset, size);
}

std::string read_file(const Path& path) {
  const File file = File::open(path);
  // Files of the kernel's state no size.
  std::string bytes(file.stamp().size + 4096, '\0');
  size_t size = 0;
  while (const size_t got = file.read_at(size, bytes.data() + size, bytes.size() - size)) {
    size += got;
    if (size == bytes.size()) bytes.resize(2 * size);
  }
  bytes.resize(size);
  return bytes;
}

std::optional<std::string> read_file_if_present(const Path& path) {
  if (!fs::exists(path)) return std::nullopt;
  return read_file(path);
}

void write_new_file(const Path& path, std::string_view bytes, FileMode mode) {
  File::create(path, mode).write(bytes);
}

void replace_file(const Path& path, ByteStream& content, Durability durability) {
  replace_file(path, durability, [&](const File& file) {
    content.for_each([&](std::string_view chunk) { file.write(chunk); });
  });
}

void replace_file(const Path& path, Durability durability,
                  const std::function<void(const File&)>& fill) {
  const Path target = fs::is_symlink(path) ? final_target(path) : fs::absolute(path);
  fs::create_directories(target.parent_path());
  const std::string mark =
      fmt::format(".tfprov-{:x}-", std::hash<std::string>()(target.filename().string()));
  const Path draft = target.parent_path() / (mark + unique_name());
  // A killed run's drafts go once this one is in place. If one is a running writer's instead, it is
  // as if that had been first.
  const std::vector<Path> others = durability == Durability::Synced
                                       ? glob(target.parent_path(), mark + "*")
                                       : std::vector<Path>();
  std::error_code ignored;
  try {
    {
      const File file = File::create(draft);
      if (fs::exists(target)) copy_permissions(target, draft);
      fill(file);
      if (durability == Durability::Synced) file.sync();
    }
    std::error_code error;
    fs::rename(draft, target, error);
    if (error && (fs::exists(draft) || !fs::exists(target)))
      throw fs::filesystem_error("cannot replace", target, error);
  } catch (...) {
    fs::remove(draft, ignored);
    throw;
  }
  for (const Path& other : others) fs::remove(other, ignored);
  if (durability == Durability::Synced) sync_folder(target.parent_path());
}

void replace_file(const Path& path, std::string_view bytes, Durability durability) {
  MemoryStream content(bytes);
  replace_file(path, content, durability);
}

void walk(const Path& folder, const std::function<bool(const FolderEntry&)>& visit) {
  for (const FolderEntry& entry : readable_entries(folder)) {
    if (visit(entry) && entry.is_folder) walk(entry.path, visit);
  }
}

std::vector<Path> list_folder(const Path& folder) {
  if (!fs::is_directory(folder)) return {};
  std::vector<Path> entries;
  std::error_code error;
  for (FolderEntry& entry : read_folder(folder, error)) entries.push_back(std::move(entry.path));
  if (error) throw fs::filesystem_error("cannot read", folder, error);
  std::ranges::sort(entries);
  return entries;
}

std::vector<Path> glob(const Path& folder, std::string_view pattern) {
  std::vector<Path> found{folder};
  std::error_code unreadable;
  for (const std::string_view part : words(pattern, "/")) {
    for (const Path& parent : std::exchange(found, {})) {
      if (!has(part, '*')) {
        if (fs::exists(parent / part, unreadable)) found.push_back(parent / part);
        continue;
      }
      for (const FolderEntry& entry : readable_entries(parent)) {
        if (glob_match(part, entry.path.filename().string())) found.push_back(entry.path);
      }
    }
  }
  std::ranges::sort(found);
  return found;
}

std::string unique_name() {
  thread_local std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

std::string native_text(Path path) {
  return path.make_preferred().string();
}

std::optional<std::string> contained_path(std::string_view name) {
  const std::string_view separators = kOnWindows ? "/\\" : "/";
  const bool is_clean = !kOnWindows && !name.empty() && name[0] != '.' && name[0] != '/' &&
                        name.back() != '/' && !contains(name, "/.") && !contains(name, "//") &&
                        !contains(name, kNul);
  if (is_clean) return std::string(name);
  if (name.find_first_of(separators) == 0 || has(name, '\0')) return std::nullopt;
  std::string clean;
  for (const std::string_view part : words(name, separators)) {
    if (part == ".." || (kOnWindows && part != "." && !suits_windows(part))) return std::nullopt;
    if (part != ".") clean.append(clean.empty() ? "" : "/").append(part);
  }
  return clean;
}

}  // namespace tfprov
