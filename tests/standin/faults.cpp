// Preloaded into tfprov, it makes a call to the file system fail, or kills the program before it.
//
//   FAULT=CALL:N:WHAT  CALL is create, write, mkdir, rename, link, symlink, delete, sync, lock or
//                      any. N counts from 1, and 0 is every one. WHAT is an errno, or 0 to kill.
//   FAULT_LOG=FILE     Gets a line with the name of each call and its path.
//   FAULT_FREE=BYTES   What every disk has free.
//
// As on NFS, an exclusive lock needs a file that is open for writing. Syncs return at once.

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace {

struct Settings {
  char call[16] = "";
  int number = 0;
  int error = 0;
  int log = -1;

  Settings() noexcept {
    unsetenv("LD_PRELOAD");  // Not for the programs that tfprov starts.
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the tests write it.
    if (const char* fault = getenv("FAULT")) sscanf(fault, "%15[a-z]:%d:%d", call, &number, &error);
    if (const char* file = getenv("FAULT_LOG"))
      log = REAL(open)(file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  }
};

Settings settings;
std::atomic<int> calls;

bool fails(const char* call, const char* path) {
  if (settings.log == 0) return false;  // A sanitizer is starting, before any constructor.
  if (settings.log > 0) dprintf(settings.log, "%s %s\n", call, path);
  if (strcmp(settings.call, call) != 0 && strcmp(settings.call, "any") != 0) return false;
  if (++calls != settings.number && settings.number != 0) return false;
  if (settings.error == 0) raise(SIGKILL);
  errno = settings.error;
  return true;
}

bool is_file(int handle) {
  struct stat status{};
  return handle > 2 && fstat(handle, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names.
extern "C" {

int open(const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(more, mode_t) : 0;
  va_end(more);
  return (flags & O_CREAT) != 0 && strstr(path, "/proc/") != path && fails("create", path)
             ? -1
             : REAL(open)(path, flags, mode);
}

ssize_t write(int handle, const void* bytes, size_t size) {
  return is_file(handle) && fails("write", "") ? -1 : REAL(write)(handle, bytes, size);
}

int mkdir(const char* path, mode_t mode) noexcept {
  return fails("mkdir", path) ? -1 : REAL(mkdir)(path, mode);
}

int rename(const char* from, const char* to) noexcept {
  return fails("rename", to) ? -1 : REAL(rename)(from, to);
}

int linkat(int from_folder, const char* from, int folder, const char* to, int flags) noexcept {
  return fails("link", to) ? -1 : REAL(linkat)(from_folder, from, folder, to, flags);
}

int symlink(const char* target, const char* path) noexcept {
  return fails("symlink", path) ? -1 : REAL(symlink)(target, path);
}

int remove(const char* path) noexcept {
  return fails("delete", path) ? -1 : REAL(remove)(path);
}

int unlinkat(int folder, const char* path, int flags) noexcept {
  return fails("delete", path) ? -1 : REAL(unlinkat)(folder, path, flags);
}

int fsync(int /*handle*/) {
  return fails("sync", "") ? -1 : 0;
}

int syncfs(int /*handle*/) noexcept {
  return fails("sync", "") ? -1 : 0;
}

int flock(int handle, int operation) noexcept {
  if ((operation & LOCK_EX) != 0 && (fcntl(handle, F_GETFL) & O_ACCMODE) == O_RDONLY) {
    errno = EBADF;
    return -1;
  }
  return fails("lock", "") ? -1 : REAL(flock)(handle, operation);
}

int statvfs(const char* path, struct statvfs* disk) noexcept {
  const int result = REAL(statvfs)(path, disk);
  if (const char* bytes = getenv("FAULT_FREE"))
    disk->f_bavail = strtoul(bytes, nullptr, 10) / disk->f_frsize;
  return result;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
