#include "cache/store.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "cache/hash.hpp"

namespace tfprov {

const FileRecord* StoreEntry::find(std::string_view path) const {
  const auto found = std::ranges::lower_bound(files, path, {}, &FileRecord::path);
  return found != files.end() && found->path == path ? &*found : nullptr;
}

std::optional<std::string> StoreEntry::read(std::string_view path) const {
  const FileRecord* file = find(path);
  if (file == nullptr || file->type != FileRecord::Type::File) return std::nullopt;
  return read_file(root / path);
}

Path Store::entry_folder(const std::string& key) const {
  if (!is_sha256(key)) {
    throw Error({.what = "`" + key + "` is not a SHA-256 checksum",
                 .remedy = "run `tfprov lock --update` to write the lock afresh"});
  }
  return folder_ / "entries" / key;
}

bool Store::contains(const std::string& key) const {
  return fs::exists(entry_folder(key));
}

std::optional<StoreEntry> Store::peek(const std::string& key) const {
  if (!contains(key)) return std::nullopt;
  return StoreEntry{entry_folder(key) / "files", read_file_list(entry_folder(key) / "list")};
}

std::optional<StoreEntry> Store::open(const std::string& key, Scrutiny scrutiny) const {
  std::optional<StoreEntry> entry = peek(key);
  if (!entry) return std::nullopt;
  const auto damaged = find_damage(entry->root, entry->files, scrutiny);
  if (std::ranges::none_of(
          damaged, [](const FileRecord* file) { return file->type == FileRecord::Type::File; })) {
    return entry;
  }
  discard(key);
  return std::nullopt;
}

void Store::discard(const std::string& key) const {
  const Workspace trash(*this);
  std::error_code already_gone;
  fs::rename(caches_of(key), trash.path() / "caches", already_gone);
  fs::rename(entry_folder(key), trash.path() / key, already_gone);
}

void Store::empty_caches(const std::string& key) const {
  for (const Path& folder : list_folder(caches_of(key))) {
    for (const Path& file : list_folder(folder)) {
      if (file.filename() != kKeepsItsFolder) fs::remove_all(file);
    }
  }
}

Path Store::claim_on(const std::string& key) const {
  fs::create_directories(folder_ / "claims");
  return folder_ / "claims" / entry_folder(key).filename();
}

FileLock Store::use() const {
  const Path file = folder_ / "use.lock";
  if (!fs::exists(file)) {
    fs::create_directories(folder_);
    FileLock::try_exclusive(file);  // Only to make it.
  }
  return FileLock::shared(file);
}

FileLock Store::own() const {
  fs::create_directories(folder_);
  return FileLock::exclusive(folder_ / "use.lock");
}

uint64_t Store::free_bytes() const {
  Path existing = folder_;
  while (!fs::exists(existing) && existing.has_relative_path()) existing = existing.parent_path();
  std::error_code unknown;
  const fs::space_info space = fs::space(existing, unknown);
  return unknown || space.capacity == 0 ? UINT64_MAX : space.available;
}

Strings Store::keys() const {
  Strings found;
  for (const Path& entry : list_folder(folder_ / "entries")) {
    if (is_sha256(entry.filename().string())) found.push_back(entry.filename().string());
  }
  return found;
}

int64_t Store::added(const std::string& key) const {
  return stamp_of(entry_folder(key) / "list").value_or(FileStamp{}).modified_ns;
}

Store::Workspace::Workspace(const Store& store) : path_(store.folder_ / "work" / unique_name()) {
  const Path parent = path_.parent_path();
  fs::create_directories(parent);
  // Held so that no other run sweeps this folder between its making and its locking.
  const FileLock sweeping = FileLock::exclusive(store.folder_ / "work.lock");
  for (const Path& other : list_folder(parent)) {
    try {
      if (FileLock::try_exclusive(other / ".lock")) fs::remove_all(other);
    } catch (const fs::filesystem_error&) {
      continue;  // Its owner is deleting it, or it is another user's.
    }
  }
  fs::create_directories(path_);
  lock_ = FileLock::exclusive(path_ / ".lock");
}

Store::Workspace::~Workspace() {
  lock_.reset();  // Windows keeps a folder for as long as a file in it is open.
  std::error_code left_for_the_next_sweep;
  fs::remove_all(path_, left_for_the_next_sweep);
}

StoreEntry Store::Batch::add(const std::string& key,
                             const std::function<FileList(const Path&)>& fill) {
  const Path staged = workspace_.path() / store_.entry_folder(key).filename();
  fs::remove_all(staged);
  StoreEntry entry{staged / "files", fill(staged / "files")};
  write_file_list(staged / "list", entry.files);
  const std::lock_guard guard(mutex_);
  keys_.push_back(key);
  return entry;
}

void Store::Batch::commit() {
  if (keys_.empty()) return;
  const Path entries = store_.folder_ / "entries";
  fs::create_directories(entries);
  sync_file_system(entries);
  std::error_code failure;  // One entry that cannot be moved must not cost the others.
  for (const std::string& key : std::exchange(keys_, {})) {
    std::error_code error;
    // Another run may have stored the same archive meanwhile.
    if (!store_.contains(key)) fs::rename(workspace_.path() / key, entries / key, error);
    if (error && !store_.contains(key)) failure = error;
  }
  sync_folder(entries);
  if (failure) throw fs::filesystem_error("cannot store", entries, failure);
}

}  // namespace tfprov
