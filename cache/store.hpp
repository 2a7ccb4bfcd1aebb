#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "cache/file_list.hpp"

namespace tfprov {

/// An unpacked archive. Only regular files exist under `root`; the list has the rest.
struct StoreEntry {
  Path root;
  FileList files;

  std::string key() const { return root.parent_path().filename().string(); }
  const FileRecord* find(std::string_view path) const;
  /// The text of a small file, if the entry has it.
  std::optional<std::string> read(std::string_view path) const;
};

/// Unpacked archives by SHA-256. An entry has its final name only once its bytes are durable.
class Store {
 public:
  explicit Store(Path folder) : folder_(std::move(folder)) {}

  bool contains(const std::string& key) const;
  /// Empty if it is missing. Does not look at its files.
  std::optional<StoreEntry> peek(const std::string& key) const;
  /// Empty if it is missing, or if a file was written to through a link: it is then discarded.
  std::optional<StoreEntry> open(const std::string& key, Scrutiny scrutiny) const;

  /// While this is held, no entry is collected.
  FileLock use() const;
  /// Waits until nobody uses the store, and keeps them out.
  FileLock own() const;
  Strings keys() const;
  /// On its disk; the largest number if that does not tell.
  uint64_t free_bytes() const;
  const Path& folder() const { return folder_; }
  /// In nanoseconds since 1970.
  int64_t added(const std::string& key) const;
  void discard(const std::string& key) const;
  /// Where programs may keep what they derive from an entry's files. It goes with the entry.
  Path caches_of(const std::string& key) const { return folder_ / "caches" / key; }

  static constexpr const char* kKeepsItsFolder = ".keep";
  /// Deletes the other files there. Its folders stay, since generations link to them.
  void empty_caches(const std::string& key) const;

  /// An EditLock on this path tells other runs that this one is fetching the entry, so that they
  /// wait
  /// for it. Whoever takes several takes them in the order of their keys.
  Path claim_on(const std::string& key) const;

  /// A folder on the store's file system, which a later run deletes if this one is killed.
  class Workspace {
   public:
    explicit Workspace(const Store& store);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    const Path& path() const { return path_; }

   private:
    Path path_;
    std::optional<FileLock> lock_;
  };

  /// New entries, which become visible together after one sync.
  class Batch {
   public:
    explicit Batch(const Store& store) : store_(store), workspace_(store) {}

    /// `fill` writes the files under the path it is given. Thread-safe. The entry can be linked
    /// from at once, but its root is gone after `commit`.
    StoreEntry add(const std::string& key, const std::function<FileList(const Path&)>& fill);
    void commit();

   private:
    const Store& store_;
    Workspace workspace_;

    std::mutex mutex_;
    std::vector<std::string> keys_;
  };

 private:
  Path entry_folder(const std::string& key) const;

  Path folder_;
};

}  // namespace tfprov
