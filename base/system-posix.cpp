#include <clocale>
#include <csignal>
#include <cstdlib>
#include <fstream>

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <malloc.h>
#include <pwd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/fields.hpp"
#include "base/process.hpp"
#include "base/system.hpp"

namespace tfprov {
namespace {

utsname kernel() {
  utsname names{};
  uname(&names);
  return names;
}

bool is_memory_limited() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

Path xdg_folder(const char* variable, const char* below_home) {
  if (const auto folder = environment_variable(variable)) return *folder;
  return home_folder() / below_home;
}

}  // namespace

std::string host_platform() {
  const std::string machine = kernel().machine;
  return "linux-" + (machine == "x86_64" ? "64" : machine);
}

std::string host_glibc_version() {
  return gnu_get_libc_version();
}

std::string host_kernel_version() {
  const std::string release = kernel().release;
  return std::string(trim(release.substr(0, release.find_first_not_of("0123456789.")), "."));
}

bool has_nvidia_kernel_module() {
  return access("/proc/driver/nvidia/version", F_OK) == 0 ||
         access("/sys/module/nvidia", F_OK) == 0;
}

bool can_open_nvidia_device() {
  return access("/dev/nvidiactl", R_OK | W_OK) == 0;
}

bool is_in_container() {
  return std::ranges::any_of(std::array{"/.dockerenv", "/run/.containerenv", "/.singularity.d"},
                             [](const char* mark) { return access(mark, F_OK) == 0; }) ||
         environment_variable("container") || environment_variable("KUBERNETES_SERVICE_HOST");
}

bool has_nvidia_hardware() {
  // WSL2 shows no card on its bus. Windows puts the driver's library there if it has one.
  if (access("/usr/lib/wsl/lib/libcuda.so.1", F_OK) == 0) return true;
  return std::ranges::any_of(list_folder("/sys/bus/pci/devices"), [](const Path& device) {
    return read_file_if_present(device / "vendor").value_or("").starts_with("0x10de") &&
           read_file_if_present(device / "class").value_or("").starts_with("0x03");
  });
}

uint64_t available_memory() {
  const auto number_in = [](const Path& file, std::string_view after) -> std::optional<uint64_t> {
    std::ifstream stream(file);
    const std::string all{std::istreambuf_iterator<char>(stream), {}};
    std::string_view text = trim(after.empty() ? all : cut(all, after).second);
    return parse_number(consume_while(text, is_digit));
  };
  uint64_t least = number_in("/proc/meminfo", "MemAvailable:").value_or(UINT32_MAX) * 1024;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto [controller, group] = cut(cut(line, ":").second, ":");
    if (!controller.empty() && controller != "memory") continue;
    // A limit may be set on any group above this process's own.
    Path folder = Path("/sys/fs/cgroup") / controller;
    for (const Path& part : Path(".") / Path(group).relative_path()) {
      folder /= part;
      const char* file = controller.empty() ? "memory.max" : "memory.limit_in_bytes";
      least = std::min(least, number_in(folder / file, "").value_or(least));
    }
  }
  return least;
}

bool is_administrator() {
  return geteuid() == 0;
}

void make_files_public() {
  umask(022);
}

Path site_data_folder() {
  return "/opt";
}

Strings start_program(int count, char** arguments) {
  // A closed standard stream would lend its number to the next file or socket. This holds the
  // number, and writing to it still fails.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
  // Otherwise glibc would keep large buffers that were freed, thread by thread.
  mallopt(M_MMAP_THRESHOLD, 3 << 20);
  mallopt(M_TRIM_THRESHOLD, 3 << 20);
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives names in the locale's encoding.
  return {arguments + 1, arguments + count};
}

void survive_closed_pipes() {
  std::signal(SIGPIPE, [](int /*signal*/) {});  // Unlike SIG_IGN, a handler is not inherited.
}

bool is_utf8(std::string_view text) {
  return std::mbstowcs(nullptr, std::string(text).c_str(), 0) != SIZE_MAX;
}

bool write_to(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

Path own_executable() {
  return fs::read_symlink("/proc/self/exe");
}

Path home_folder() {
  if (const auto home = environment_variable("HOME")) return *home;
  const passwd* user = getpwuid(getuid());
  return user != nullptr ? user->pw_dir : "";
}

Path user_data_folder() {
  return xdg_folder("XDG_DATA_HOME", ".local/share");
}

Path user_config_folder() {
  return xdg_folder("XDG_CONFIG_HOME", ".config");
}

std::vector<Path> system_config_folders() {
  return {"/etc/xdg", "/etc"};
}

std::vector<Path> system_library_folders() {
  // What ldconfig has noted, then the folders that are always searched.
  const std::string cache = read_file_if_present("/etc/ld.so.cache").value_or("");
  const Fields table = Fields{cache}.from(cache.find("glibc-ld.so.cache1.1"));
  std::vector<Path> folders;
  for (uint64_t i = 0; i < table.number(20, 4) && 48 + i * 24 < table.bytes.size(); ++i) {
    const Path folder = Path(table.text(table.number(48 + i * 24 + 8, 4))).parent_path();
    if (!has(folders, folder)) folders.push_back(folder);
  }
  const std::string multiarch = std::string(kernel().machine) + "-linux-gnu";
  folders.insert(folders.end(), {"/lib/" + multiarch, "/usr/lib/" + multiarch, "/lib64",
                                 "/usr/lib64", "/lib", "/usr/lib"});
  return folders;
}

std::optional<size_t> terminal_width() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return std::nullopt;
  if (environment_variable("TERM") == "dumb") return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : 80;
}

void* allocate_table(size_t size) {
  constexpr size_t kLargePage = 2 << 20;
  size = (size / kLargePage + 1) * kLargePage;
  void* table = std::aligned_alloc(kLargePage, size);
  if (table != nullptr) madvise(table, size, MADV_HUGEPAGE);
  return table;
}

std::vector<Path> loaded_libraries() {
  std::vector<Path> files;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* list) {
        static_cast<std::vector<Path>*>(list)->emplace_back(info->dlpi_name);
        return 0;
      },
      &files);
  return files;
}

SharedLibrary::SharedLibrary(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW)) {
  if (handle_ != nullptr) return;
  const std::string reason = dlerror();
  // The loader tells its errors only in words.
  for (const int error : {EMFILE, ENFILE, ENOMEM}) {
    if (contains(reason, std::generic_category().message(error)) ||
        (error == ENOMEM && contains(reason, "failed to map segment") && is_memory_limited()))
      throw std::system_error(error, std::generic_category(), "cannot load " + name);
  }
  throw Error({.what = reason});
}

Path SharedLibrary::file() const {
  const link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0
             ? fs::weakly_canonical(map->l_name)
             : Path();
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw Error({.what = dlerror()});
  return address;
}

}  // namespace tfprov
