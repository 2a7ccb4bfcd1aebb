#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/filesystem.hpp"
#include "base/platform.hpp"
#include "base/stream.hpp"

namespace tfprov {

/// Size and modification time: enough to notice that a file was written to.
struct FileStamp {
  uint64_t size = 0;
  int64_t modified_ns = 0;

  bool operator==(const FileStamp&) const = default;
};

struct FileMode {
  bool executable = false;
  bool writable = true;
};

#ifdef _WIN32
using FileHandle = void*;
constexpr std::nullptr_t kNoHandle = nullptr;
#else
using FileHandle = int;
constexpr FileHandle kNoHandle = -1;
#endif

/// An open file.
class File {
 public:
  static File open(const Path& path);
  /// Fails if anything, even a dangling link, has the name.
  static File create(const Path& path, FileMode mode = {});

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  size_t read_at(uint64_t offset, char* buffer, size_t size) const;
  void write(std::string_view bytes) const;
  void set_modified(int64_t seconds) const;
  FileStamp stamp() const;
  /// A hint; it does not wait.
  void start_write_back() const;
  void sync() const;

 private:
  friend class FileLock;
  friend class FolderCursor;
  friend class FileLinker;
  friend class MappedFile;
  File(FileHandle handle, Path path) : handle_(handle), path_(std::move(path)) {}

  FileHandle handle_;
  Path path_;
  bool is_new_ = false;
};

/// A whole file in memory.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(address_), size_}; }

 private:
  void* address_;
  size_t size_;
};

/// A kernel lock, released when its holder ends, however it ends.
class FileLock {
 public:
  static FileLock exclusive(const Path& path);
  static std::optional<FileLock> try_exclusive(const Path& path);
  /// Needs only read access, and a file that exists.
  static FileLock shared(const Path& path);

  /// Hands the lock on to the program that replaces this one.
  void keep_across_exec() const;
  /// Whether the file was deleted while this waited, so that the lock guards nothing.
  bool orphaned() const;

 private:
  explicit FileLock(File file) : file_(std::move(file)) {}
  static File open_for_locking(const Path& path);

  File file_;
};

/// Lets one process at a time read, change and replace a file in the user's folder. The lock is on
/// a hidden file beside it, which is there only meanwhile.
class EditLock {
 public:
  explicit EditLock(const Path& file, const std::function<void()>& before_waiting = [] {});
  EditLock(const EditLock&) = delete;
  EditLock& operator=(const EditLock&) = delete;
  ~EditLock();

  /// Deletes the hidden file that a killed run has left.
  static void clear(const Path& file);

 private:
  Path path_;
  std::optional<FileLock> lock_;
};

/// Keeps the folder of the last path open, so that its neighbours cost the system one step each
/// instead of a walk from the root. Use one for each thread.
class FolderCursor {
 public:
  /// Empty unless `path` is a regular file; a link is not followed.
  std::optional<FileStamp> stamp_of(const std::string& path);

 private:
  friend class FileLinker;

  /// The folder's handle, or a bad one, and the name in it.
  std::pair<FileHandle, const char*> at(const std::string& path);

  std::string path_;
  std::optional<File> folder_;
};

/// Puts read-only files at a second path by reflink, else hard link, else copy.
/// It learns which of these the file system refuses; use one for each thread.
class FileLinker {
 public:
  /// The result has the stamp of `source`.
  void link(const std::string& source, const std::string& target, bool executable);

 private:
  FolderCursor sources_;
  FolderCursor targets_;
  bool reflinks_ = true;
};

/// Deletes a folder when it goes out of scope.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

/// Empty unless `path` is a regular file; a link is not followed.
std::optional<FileStamp> stamp_of(const Path& path);
/// Differs once a file has been written to or replaced, even if its time was set back.
std::string content_identity(const Path& path);
/// The same, or empty for a file that is not there.
std::string identity_if_present(const Path& path);
/// The later of the times at which its content and its attributes changed. No program can set it.
int64_t change_time_ns(const Path& path);
/// When an entry of a folder was last made, renamed or deleted; 0 if there is no such folder.
int64_t folder_time_ns(const Path& folder);
/// Sets a file's modification time to now, if this user may.
void touch(const Path& path);

/// The absolute path that writing to `path` would reach, even through a link to nothing.
Path final_target(const Path& path);
/// Whether anything has this name, even a link to nothing.
bool is_occupied(const Path& path);

/// Its parent must exist, and it may itself.
void make_folder(const std::string& path);
void make_executable(const Path& path);
void copy_permissions(const Path& from, const Path& to);
/// Makes everything written to the file system of `path` durable.
void sync_file_system(const Path& path);
/// Makes the names in a folder durable.
void sync_folder(const Path& path);

/// At most `size` bytes from `offset` on.
std::unique_ptr<ByteStream> stream_file(const Path& path, uint64_t offset = 0,
                                        uint64_t size = UINT64_MAX);
std::string read_file(const Path& path);
std::optional<std::string> read_file_if_present(const Path& path);
void write_new_file(const Path& path, std::string_view bytes, FileMode mode = {});

enum class Durability { Synced, Cached };
/// Readers see the old content or the new, never a mixture. A link is followed and permissions
/// are kept. Missing parent folders are made.
void replace_file(const Path& path, Durability durability,
                  const std::function<void(const File&)>& fill);
void replace_file(const Path& path, ByteStream& content, Durability durability);
void replace_file(const Path& path, std::string_view bytes, Durability durability);

/// Where Windows puts a file that it cannot delete, because a program has loaded it or one of its
/// hard links. Elsewhere there is no such file.
void use_trash(const Path& folder);
/// Deletes those that are free by now.
void empty_trash();

struct FolderEntry {
  Path path;
  bool is_folder;  // A link is not one.
};

std::vector<FolderEntry> read_folder(const Path& folder, std::error_code& error);
/// Visits what can be read below `folder`, and enters each folder for which `visit` is true.
void walk(const Path& folder, const std::function<bool(const FolderEntry&)>& visit);
/// The entries of a folder in name order; none if it does not exist.
std::vector<Path> list_folder(const Path& folder);
/// The paths below `folder` that match, in name order. A `*` stays within one part of a path.
std::vector<Path> glob(const Path& folder, std::string_view pattern);

/// A file name that no other process or thread is using.
std::string unique_name();

/// With the separators of this system.
std::string native_text(Path path);
/// Equal for names that the file system takes for the same.
std::string fold_case(std::string_view name);

/// `name` as clean `a/b/c`; empty if it is absolute, has a NUL or climbs out with `..`. On Windows,
/// also if it names a drive, a stream or a device, or cannot be a file's name there.
/// The folder itself gives "".
std::optional<std::string> contained_path(std::string_view name);

}  // namespace tfprov
