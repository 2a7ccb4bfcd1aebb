#include <algorithm>

#include "base/files.hpp"
#include "base/windows.hpp"

namespace tfprov {
namespace windows {

std::wstring wide(std::string_view text) {
  std::wstring result(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it gets the size.
  result.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size));
  return result;
}

std::string narrow(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  const auto size = static_cast<int>(text.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it gets the size.
  result.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, result.data(), 3 * size, nullptr,
                                    nullptr));
  return result;
}

std::wstring long_name(const Path& path) {
  if (path.empty() || path.native().starts_with(LR"(\\?\)")) return path.native();
  std::wstring name(path.native().size() + MAX_PATH, L'\0');
  for (size_t room = 0; room < name.size();) {
    room = name.size();
    name.resize(GetFullPathNameW(path.c_str(), static_cast<DWORD>(room), name.data(), nullptr));
  }
  if (name.starts_with(LR"(\\.\)")) return name;  // A device, such as NUL.
  return name.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + name.substr(1) : LR"(\\?\)" + name;
}

Handle open(const Path& path, DWORD access, DWORD creation, DWORD flags) {
  HANDLE handle =
      CreateFileW(long_name(path).c_str(), access, kShareAll, nullptr, creation, flags, nullptr);
  return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

std::error_code last_error() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

void fail(const char* action, const Path& path) {
  const std::error_code error = last_error();
  throw fs::filesystem_error(action, path, error);
}

}  // namespace windows

namespace {

using namespace windows;

constexpr DWORD kNotFollowed = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;

Path& trash() {
  static Path folder;
  return folder;
}

DWORD attributes_of(const Path& path) {
  return GetFileAttributesW(long_name(path).c_str());
}

bool is_link(const WIN32_FIND_DATAW& found) {
  // Files in OneDrive have reparse points too, of another kind.
  return (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
         IsReparseTagNameSurrogate(found.dwReserved0) != 0;
}

bool is_missing(DWORD error) {
  return error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND;
}

/// Virus scanners and indexers hold new files open, and a large one for many seconds.
template <class Attempt>
bool patiently(Attempt attempt, DWORD also = ERROR_ACCESS_DENIED, DWORD milliseconds = 2000) {
  for (DWORD pause = 1, waited = 0;; waited += pause, pause = std::min<DWORD>(2 * pause, 500)) {
    if (attempt()) return true;
    const DWORD error = GetLastError();
    if (waited > milliseconds ||
        (error != also && error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION))
      return false;
    Sleep(pause);
  }
}

template <class Information>
bool set(const Handle& file, FILE_INFO_BY_HANDLE_CLASS kind, Information information) {
  return SetFileInformationByHandle(file.get(), kind, &information, sizeof information) != 0;
}

bool delete_now(const Path& path) {
  const Handle file = open(path, DELETE | FILE_READ_ATTRIBUTES | FILE_WRITE_ATTRIBUTES,
                           OPEN_EXISTING, kNotFollowed);
  FILE_BASIC_INFO basic{};
  if (!file || GetFileInformationByHandleEx(file.get(), FileBasicInfo, &basic, sizeof basic) == 0)
    return false;
  // The attribute belongs to every hard link, so the others get it back.
  const auto give = [&](DWORD attributes) {
    FILE_BASIC_INFO only{};
    only.FileAttributes = attributes;
    if ((basic.FileAttributes & FILE_ATTRIBUTE_READONLY) != 0) set(file, FileBasicInfo, only);
  };
  give(FILE_ATTRIBUTE_NORMAL);
  const bool deleted = set(file, FileDispositionInfo, FILE_DISPOSITION_INFO{TRUE});
  const DWORD error = GetLastError();
  give(basic.FileAttributes);
  SetLastError(error);
  return deleted;
}

/// No hard link of a loaded program or library can be deleted, but each can be moved.
bool move_to_trash(const Path& path) {
  const DWORD error = GetLastError();
  if (trash().empty() || (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION))
    return false;
  if (!fs::is_directory(path)) {
    CreateDirectoryW(long_name(trash()).c_str(), nullptr);
    if (MoveFileExW(long_name(path).c_str(), long_name(trash() / unique_name()).c_str(), 0) != 0)
      return true;
  }
  SetLastError(error);
  return false;
}

void delete_tree(const FolderEntry& entry, fs::filesystem_error& failure) {
  std::error_code error;
  for (const FolderEntry& inner :
       entry.is_folder ? read_folder(entry.path, error) : std::vector<FolderEntry>())
    delete_tree(inner, failure);
  // A folder is not empty until whoever had its files open has closed them.
  const auto attempt = [&] {
    return delete_now(entry.path) || move_to_trash(entry.path) || is_missing(GetLastError());
  };
  if (failure.code()) {
    attempt();
  } else if (!patiently(attempt, ERROR_DIR_NOT_EMPTY)) {
    error = last_error();
    failure = fs::filesystem_error("cannot delete", entry.path, error);
  }
}

}  // namespace

void use_trash(const Path& folder) {
  trash() = folder;
}

void empty_trash() {
  for (const Path& file : list_folder(trash())) delete_now(file);
}

std::vector<FolderEntry> read_folder(const Path& folder, std::error_code& error) {
  std::vector<FolderEntry> entries;
  WIN32_FIND_DATAW found{};
  HANDLE search = FindFirstFileExW(long_name(folder / "*").c_str(), FindExInfoBasic, &found,
                                   FindExSearchNameMatch, nullptr, 0);
  error = search == INVALID_HANDLE_VALUE ? last_error() : std::error_code();
  if (error) return entries;
  do {
    const std::wstring_view name = found.cFileName;
    if (name != L"." && name != L"..")
      entries.push_back({folder / name, (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 &&
                                            !is_link(found)});
  } while (FindNextFileW(search, &found) != 0);
  FindClose(search);
  return entries;
}

bool fs::exists(const Path& path) {
  return attributes_of(path) != INVALID_FILE_ATTRIBUTES;
}

bool fs::exists(const Path& path, std::error_code& /*error*/) {
  return fs::exists(path);
}

bool fs::is_directory(const Path& path) {
  const DWORD attributes = attributes_of(path);
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool fs::is_directory(const Path& path, std::error_code& /*error*/) {
  return fs::is_directory(path);
}

bool fs::is_regular_file(const Path& path) {
  return (attributes_of(path) & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

bool fs::is_symlink(const Path& path) {
  WIN32_FIND_DATAW found{};
  HANDLE search = FindFirstFileW(long_name(path).c_str(), &found);
  return search != INVALID_HANDLE_VALUE && FindClose(search) != 0 && is_link(found);
}

bool fs::equivalent(const Path& one, const Path& other, std::error_code& /*error*/) {
  return fs::exists(one) && fs::exists(other) && fs::canonical(one) == fs::canonical(other);
}

uintmax_t fs::file_size(const Path& path) {
  return File::open(path).stamp().size;
}

Path fs::canonical(const Path& path) {
  const Handle file = open(path, 0);
  if (!file) fail("cannot open", path);
  const std::wstring name = fetch([&](wchar_t* text, DWORD size) {
    return GetFinalPathNameByHandleW(file.get(), text, size, 0);
  });
  // A network drive keeps its letter: cmd cannot work in a folder that has none.
  if (name.empty() || name.starts_with(LR"(\\?\UNC\)")) return fs::absolute(path);
  return name.substr(4);
}

Path fs::weakly_canonical(const Path& path) {
  const Path whole = fs::absolute(path);
  if (fs::exists(whole)) return fs::canonical(whole);
  return whole.has_relative_path() ? fs::weakly_canonical(whole.parent_path()) / whole.filename()
                                   : whole;
}

void fs::create_directories(const Path& path) {
  if (fs::is_directory(path)) return;
  if (path.has_relative_path() && path.has_parent_path())
    fs::create_directories(path.parent_path());
  make_folder(path.string());
}

bool fs::remove(const Path& path, std::error_code& error) {
  const bool removed = patiently([&] { return delete_now(path) || move_to_trash(path); });
  error = removed || is_missing(GetLastError()) ? std::error_code() : last_error();
  return removed;
}

bool fs::remove(const Path& path) {
  std::error_code error;
  const bool removed = fs::remove(path, error);
  if (error) throw filesystem_error("cannot delete", path, error);
  return removed;
}

void fs::remove_all(const Path& path) {
  filesystem_error failure("", {});
  delete_tree({path, fs::is_directory(path) && !fs::is_symlink(path)}, failure);
  if (failure.code()) throw filesystem_error(failure);
}

void fs::remove_all(const Path& path, std::error_code& error) try {
  fs::remove_all(path);
  error.clear();
} catch (const filesystem_error& failure) {
  error = failure.code();
}

void fs::rename(const Path& from, const Path& to, std::error_code& error) {
  const DWORD flags = fs::is_directory(from) ? 0 : MOVEFILE_REPLACE_EXISTING;
  const bool moved = patiently(
      [&] { return MoveFileExW(long_name(from).c_str(), long_name(to).c_str(), flags) != 0; },
      ERROR_ACCESS_DENIED, 30'000);
  error = moved ? std::error_code() : last_error();
}

void fs::rename(const Path& from, const Path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) throw filesystem_error("cannot rename", to, error);
}

}  // namespace tfprov
