#include <array>
#include <atomic>
#include <utility>

#include <fmt/core.h>

#include "base/files.hpp"
#include "base/windows.hpp"

namespace tfprov {
namespace {

using namespace windows;

constexpr int64_t kTicks = 10'000'000;  // In a second.
constexpr int64_t kTicksBefore1970 = 11'644'473'600 * kTicks;
constexpr size_t kMostAtOnce = 1 << 30;

std::atomic<bool> has_lost_a_write = false;

void check(bool succeeded, const char* action, const Path& path) {
  if (!succeeded) fail(action, path);
}

uint64_t joined(DWORD high, DWORD low) {
  return uint64_t{high} << 32U | low;
}

template <class Information>
FileStamp to_stamp(const Information& about) {
  const auto ticks = static_cast<int64_t>(
      joined(about.ftLastWriteTime.dwHighDateTime, about.ftLastWriteTime.dwLowDateTime));
  return {joined(about.nFileSizeHigh, about.nFileSizeLow), (ticks - kTicksBefore1970) * 100};
}

void set_time(HANDLE file, int64_t nanoseconds, const Path& path) {
  const auto ticks = static_cast<uint64_t>(nanoseconds / 100 + kTicksBefore1970);
  const FILETIME time{static_cast<DWORD>(ticks), static_cast<DWORD>(ticks >> 32U)};
  check(SetFileTime(file, nullptr, nullptr, &time) != 0, "cannot set the time of", path);
}

/// Only an administrator may flush a volume. So each file goes to the disk as it is closed, and
/// `sync_file_system` has the disk empty its own cache, once for all of them.
void hand_to_disk(HANDLE file) {
  using Flush = LONG(WINAPI*)(HANDLE, ULONG, void*, ULONG, void*);
  // NOLINTNEXTLINE(bugprone-casting-through-void): GCC warns of the direct cast.
  static const auto kFlush = reinterpret_cast<Flush>(reinterpret_cast<void*>(
      GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "NtFlushBuffersFileEx")));
  constexpr ULONG kDataOnly = 1;
  std::array<ULONG_PTR, 2> status{};
  if (kFlush != nullptr && kFlush(file, kDataOnly, nullptr, 0, status.data()) < 0 &&
      FlushFileBuffers(file) == 0)
    has_lost_a_write = true;
}

bool lock(HANDLE file, DWORD flags) {
  OVERLAPPED start{};
  return LockFileEx(file, flags, 0, 1, 0, &start) != 0;
}

}  // namespace

File File::open(const Path& path) {
  Handle file = windows::open(path, GENERIC_READ, OPEN_EXISTING, 0);
  check(file != nullptr, "cannot open", path);
  return {file.release(), path};
}

File File::create(const Path& path, FileMode mode) {
  Handle handle =
      windows::open(path, GENERIC_WRITE | FILE_READ_ATTRIBUTES, CREATE_NEW,
                    FILE_FLAG_OPEN_REPARSE_POINT |
                        (mode.writable ? FILE_ATTRIBUTE_NORMAL : FILE_ATTRIBUTE_READONLY));
  check(handle != nullptr, "cannot create", path);
  File file(handle.release(), path);
  file.is_new_ = true;
  return file;
}

File::~File() {
  if (handle_ == kNoHandle) return;
  if (is_new_) hand_to_disk(handle_);
  ::CloseHandle(handle_);
}

size_t File::read_at(uint64_t offset, char* buffer, size_t size) const {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  DWORD got = 0;
  check(ReadFile(handle_, buffer, static_cast<DWORD>(std::min(size, kMostAtOnce)), &got, &place) !=
                0 ||
            GetLastError() == ERROR_HANDLE_EOF,
        "cannot read", path_);
  return got;
}

void File::write(std::string_view bytes) const {
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    check(WriteFile(handle_, bytes.data(), static_cast<DWORD>(std::min(bytes.size(), kMostAtOnce)),
                    &written, nullptr) != 0,
          "cannot write", path_);
  }
}

void File::set_modified(int64_t seconds) const {
  set_time(handle_, seconds * 1'000'000'000, path_);
}

FileStamp File::stamp() const {
  BY_HANDLE_FILE_INFORMATION about{};
  check(GetFileInformationByHandle(handle_, &about) != 0, "cannot examine", path_);
  return to_stamp(about);
}

void File::start_write_back() const {}  // Windows starts by itself, within a second.

void File::sync() const {
  check(FlushFileBuffers(handle_) != 0, "cannot sync", path_);
}

MappedFile::MappedFile(const Path& path) : address_(nullptr) {
  const File file = File::open(path);
  size_ = file.stamp().size;
  if (size_ == 0) return;
  const Handle mapping(CreateFileMappingW(file.handle_, nullptr, PAGE_READONLY, 0, 0, nullptr));
  if (mapping) address_ = MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0);
  check(address_ != nullptr, "cannot map", path);
}

MappedFile::~MappedFile() {
  if (size_ > 0) UnmapViewOfFile(address_);
}

File FileLock::open_for_locking(const Path& path) {
  Handle file = open(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS, 0);
  check(file != nullptr, "cannot open", path);
  return {file.release(), path};
}

FileLock FileLock::exclusive(const Path& path) {
  File file = open_for_locking(path);
  check(lock(file.handle_, LOCKFILE_EXCLUSIVE_LOCK), "cannot lock", path);
  return FileLock(std::move(file));
}

std::optional<FileLock> FileLock::try_exclusive(const Path& path) {
  File file = open_for_locking(path);
  if (lock(file.handle_, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY))
    return FileLock(std::move(file));
  check(GetLastError() == ERROR_LOCK_VIOLATION, "cannot lock", path);
  return std::nullopt;
}

FileLock FileLock::shared(const Path& path) {
  File file = File::open(path);
  check(lock(file.handle_, 0), "cannot lock", path);
  return FileLock(std::move(file));
}

void FileLock::keep_across_exec() const {
  // This process waits for the program, so a handle that is never closed will do.
  HANDLE kept = nullptr;
  check(DuplicateHandle(GetCurrentProcess(), file_.handle_, GetCurrentProcess(), &kept, 0, FALSE,
                        DUPLICATE_SAME_ACCESS) != 0,
        "cannot keep the lock on", file_.path_);
}

bool FileLock::orphaned() const {
  FILE_STANDARD_INFO about{};
  return GetFileInformationByHandleEx(file_.handle_, FileStandardInfo, &about, sizeof about) == 0 ||
         about.DeletePending != 0 || about.NumberOfLinks == 0;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): elsewhere it keeps a folder open.
std::optional<FileStamp> FolderCursor::stamp_of(const std::string& path) {
  return tfprov::stamp_of(path);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static)
void FileLinker::link(const std::string& source, const std::string& target, bool /*executable*/) {
  if (CreateHardLinkW(long_name(target).c_str(), long_name(source).c_str(), nullptr) != 0) return;
  const File to = File::create(target, {.writable = false});
  stream_file(source)->for_each([&](std::string_view block) { to.write(block); });
  set_time(to.handle_, File::open(source).stamp().modified_ns, target);
}

std::optional<FileStamp> stamp_of(const Path& path) {
  WIN32_FILE_ATTRIBUTE_DATA about{};
  if (GetFileAttributesExW(long_name(path).c_str(), GetFileExInfoStandard, &about) == 0 ||
      (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
    return std::nullopt;
  return to_stamp(about);
}

std::string content_identity(const Path& path) {
  const Handle file = open(path, FILE_READ_ATTRIBUTES);
  BY_HANDLE_FILE_INFORMATION about{};
  FILE_BASIC_INFO times{};
  check(file && GetFileInformationByHandle(file.get(), &about) != 0 &&
            GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times) != 0,
        "cannot examine", path);
  return fmt::format("{} {} {} {} {}", path.string(),
                     joined(about.nFileIndexHigh, about.nFileIndexLow), to_stamp(about).size,
                     times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart);
}

int64_t change_time_ns(const Path& path) {
  const Handle file = open(path, FILE_READ_ATTRIBUTES);
  FILE_BASIC_INFO times{};
  check(file && GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times) != 0,
        "cannot examine", path);
  return (times.ChangeTime.QuadPart - kTicksBefore1970) * 100;
}

int64_t folder_time_ns(const Path& folder) {
  WIN32_FILE_ATTRIBUTE_DATA about{};
  return GetFileAttributesExW(long_name(folder).c_str(), GetFileExInfoStandard, &about) != 0
             ? to_stamp(about).modified_ns
             : 0;
}

void touch(const Path& path) {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  if (const Handle file = open(path, FILE_WRITE_ATTRIBUTES))
    SetFileTime(file.get(), nullptr, nullptr, &now);
}

void make_folder(const std::string& path) {
  check(CreateDirectoryW(long_name(path).c_str(), nullptr) != 0 ||
            GetLastError() == ERROR_ALREADY_EXISTS,
        "cannot create", path);
}

// A name tells what can be run, and a file has the permissions of its folder.
void make_executable(const Path& /*path*/) {}
void copy_permissions(const Path& /*from*/, const Path& /*to*/) {}

void sync_file_system(const Path& path) {
  if (has_lost_a_write)
    throw fs::filesystem_error("cannot sync", path, std::make_error_code(std::errc::io_error));
  sync_folder(path);
}

void sync_folder(const Path& path) {
  // Flushing any new file writes the volume's log, and with it every earlier name.
  const Handle file = open(path / (".tfprov-" + unique_name()), GENERIC_WRITE, CREATE_NEW,
                           FILE_FLAG_DELETE_ON_CLOSE);
  check(file && FlushFileBuffers(file.get()) != 0, "cannot sync", path);
}

std::string fold_case(std::string_view name) {
  std::wstring text = wide(name);
  CharUpperBuffW(text.data(), static_cast<DWORD>(text.size()));
  return narrow(text);
}

}  // namespace tfprov
