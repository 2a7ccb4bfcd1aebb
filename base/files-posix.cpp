#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace tfprov {
namespace {

constexpr int64_t kNanoseconds = 1'000'000'000;

template <class Result>
Result checked(Result result, const char* action, const Path& path) {
  if (result < 0) throw fs::filesystem_error(action, path, {errno, std::generic_category()});
  return result;
}

FileStamp to_stamp(const struct stat& status) {
  return {static_cast<uint64_t>(status.st_size),
          status.st_mtim.tv_sec * kNanoseconds + status.st_mtim.tv_nsec};
}

void set_time(int handle, timespec time, const Path& path) {
  const std::array times{time, time};
  checked(futimens(handle, times.data()), "cannot set the time of", path);
}

}  // namespace

File File::open(const Path& path) {
  return {checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot open", path), path};
}

File File::create(const Path& path, FileMode mode) {
  const mode_t bits = 0444U | (mode.writable ? 0222U : 0U) | (mode.executable ? 0111U : 0U);
  const int handle = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, bits);
  return {checked(handle, "cannot create", path), path};
}

File::~File() {
  if (handle_ >= 0) close(handle_);
}

size_t File::read_at(uint64_t offset, char* buffer, size_t size) const {
  return static_cast<size_t>(
      checked(pread(handle_, buffer, size, static_cast<off_t>(offset)), "cannot read", path_));
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(handle_, bytes.data(), bytes.size());
    bytes.remove_prefix(static_cast<size_t>(checked(written, "cannot write", path_)));
  }
}

void File::set_modified(int64_t seconds) const {
  set_time(handle_, {seconds, 0}, path_);
}

FileStamp File::stamp() const {
  struct stat status{};
  checked(fstat(handle_, &status), "cannot examine", path_);
  return to_stamp(status);
}

void File::start_write_back() const {
  sync_file_range(handle_, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void File::sync() const {
  checked(fsync(handle_), "cannot sync", path_);
}

MappedFile::MappedFile(const Path& path) {
  const File file = File::open(path);
  size_ = file.stamp().size;
  address_ = size_ == 0 ? nullptr : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.handle_, 0);
  checked(address_ == MAP_FAILED ? -1 : 0, "cannot map", path);
}

MappedFile::~MappedFile() {
  if (size_ > 0) munmap(address_, size_);
}

File FileLock::open_for_locking(const Path& path) {
  // NFS grants an exclusive lock only on a file that is open for writing.
  const int handle = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  return {checked(handle, "cannot open", path), path};
}

FileLock FileLock::exclusive(const Path& path) {
  File file = open_for_locking(path);
  checked(flock(file.handle_, LOCK_EX), "cannot lock", path);
  return FileLock(std::move(file));
}

std::optional<FileLock> FileLock::try_exclusive(const Path& path) {
  File file = open_for_locking(path);
  const int result = flock(file.handle_, LOCK_EX | LOCK_NB);
  if (result < 0 && errno == EWOULDBLOCK) return std::nullopt;
  checked(result, "cannot lock", path);
  return FileLock(std::move(file));
}

FileLock FileLock::shared(const Path& path) {
  File file = File::open(path);
  const int result = flock(file.handle_, LOCK_SH);
  // Where there are no locks, nobody can hold the exclusive one.
  if (result < 0 && errno != ENOSYS && errno != EOPNOTSUPP && errno != ENOLCK)
    checked(result, "cannot lock", path);
  return FileLock(std::move(file));
}

void FileLock::keep_across_exec() const {
  // Shell scripts reuse descriptors below 10, which would drop the lock.
  checked(fcntl(file_.handle_, F_DUPFD, 100), "cannot keep the lock on", file_.path_);
}

bool FileLock::orphaned() const {
  struct stat status{};
  return fstat(file_.handle_, &status) != 0 || status.st_nlink == 0;
}

std::pair<int, const char*> FolderCursor::at(const std::string& path) {
  const std::string_view folder = std::string_view(path).substr(0, path.rfind('/') + 1);
  if (folder != path_ || !folder_ || folder_->handle_ < 0) {
    path_ = folder;
    folder_ =
        File(::open(folder.empty() ? "." : path_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), {});
    if (folder_->handle_ < 0 && is_shortage({errno, std::generic_category()}))
      checked(-1, "cannot open", path_);
  }
  return {folder_->handle_, path.c_str() + folder.size()};
}

std::optional<FileStamp> FolderCursor::stamp_of(const std::string& path) {
  const auto [folder, name] = at(path);
  struct stat status{};
  if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  return to_stamp(status);
}

void FileLinker::link(const std::string& source, const std::string& target, bool executable) {
  if (!reflinks_) {
    const auto [from, old_name] = sources_.at(source);
    const auto [to, new_name] = targets_.at(target);
    if (linkat(from, old_name, to, new_name, 0) == 0) return;
    if (errno == EEXIST || errno == ENOENT) checked(-1, "cannot link", target);
  }
  const File from = File::open(source);
  const File to = File::create(target, {.executable = executable, .writable = false});
  if (!reflinks_) {
    stream_file(source)->for_each([&](std::string_view block) { to.write(block); });
  } else if (ioctl(to.handle_, FICLONE, from.handle_) != 0) {
    reflinks_ = false;
    fs::remove(target);
    return link(source, target, executable);
  }
  const int64_t time = from.stamp().modified_ns;
  set_time(to.handle_, {time / kNanoseconds, time % kNanoseconds}, target);
}

std::optional<FileStamp> stamp_of(const Path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return to_stamp(status);
}

std::string content_identity(const Path& path) {
  struct stat status{};
  checked(stat(path.c_str(), &status), "cannot examine", path);
  return fmt::format("{} {} {} {} {}", path.string(), status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

int64_t change_time_ns(const Path& path) {
  struct stat status{};
  checked(stat(path.c_str(), &status), "cannot examine", path);
  return status.st_ctim.tv_sec * kNanoseconds + status.st_ctim.tv_nsec;
}

int64_t folder_time_ns(const Path& folder) {
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 ? to_stamp(status).modified_ns : 0;
}

void touch(const Path& path) {
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
}

void make_folder(const std::string& path) {
  if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) checked(-1, "cannot create", path);
}

void make_executable(const Path& path) {
  struct stat status{};
  checked(stat(path.c_str(), &status), "cannot examine", path);
  const mode_t readers = status.st_mode & 0444U;
  checked(chmod(path.c_str(), status.st_mode | readers >> 2U), "cannot change the mode of", path);
}

void copy_permissions(const Path& from, const Path& to) {
  struct stat status{};
  checked(stat(from.c_str(), &status), "cannot examine", from);
  // Only root can give a file away, and only root would otherwise take it.
  [[maybe_unused]] const int given = chown(to.c_str(), status.st_uid, status.st_gid);
  checked(chmod(to.c_str(), status.st_mode & 07777U), "cannot change the mode of", to);
}

void use_trash(const Path& /*folder*/) {}
void empty_trash() {}

std::vector<FolderEntry> read_folder(const Path& folder, std::error_code& error) {
  std::vector<FolderEntry> entries;
  std::error_code vanished;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
    entries.push_back({entry.path(), !entry.is_symlink(vanished) && entry.is_directory(vanished)});
  return entries;
}

std::string fold_case(std::string_view name) {
  return std::string(name);
}

void sync_file_system(const Path& path) {
  const int handle = checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot open", path);
  const int result = syncfs(handle);
  close(handle);
  checked(result, "cannot sync", path);
}

void sync_folder(const Path& path) {
  File::open(path).sync();
}

}  // namespace tfprov
