#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"

namespace tfprov {

/// In conda's spelling, such as `linux-64`.
std::string host_platform();
std::string host_glibc_version();
std::string host_kernel_version();
/// Whether an NVIDIA display or compute controller is on the PCI bus, driver or not, or is passed
/// through by WSL2.
bool has_nvidia_hardware();
/// Whether the kernel has NVIDIA's module. That is so in a container too, if its host has.
bool has_nvidia_kernel_module();
/// Whether this process may open the driver's control device.
bool can_open_nvidia_device();
bool is_in_container();

/// The bytes that new programs can take, within any limit of a container or a batch job.
uint64_t available_memory();
/// Whether this process may change the whole machine.
bool is_administrator();

/// Lets every user read what this process makes from now on.
void make_files_public();

/// Prepares the process, and gives its arguments in UTF-8, without the program's name.
Strings start_program(int count, char** arguments);

/// Makes writing to a closed pipe an error, and not the end of this process.
void survive_closed_pipes();

bool is_utf8(std::string_view text);
/// To stdout or stderr, at once. A console shows it whatever its code page.
bool write_to(std::FILE* stream, std::string_view text);

Path own_executable();
/// Empty if the user has none.
Path home_folder();
Path user_data_folder();
Path user_config_folder();
std::vector<Path> system_config_folders();
/// For what an administrator installs for all users.
Path site_data_folder();
/// Where the loader looks without being told.
std::vector<Path> system_library_folders();

/// The width of standard error, if it is a terminal that can redraw lines.
std::optional<size_t> terminal_width();

/// For a table that is read at random: on large pages, where the system has them. It is never
/// freed.
void* allocate_table(size_t size);

/// The files of the shared libraries in this process.
std::vector<Path> loaded_libraries();

/// A shared library, which stays loaded: CUDA's libraries cannot be unloaded safely.
class SharedLibrary {
 public:
  /// Throws Error with the loader's reason.
  explicit SharedLibrary(const std::string& name);

  /// Throws Error if the library has no such function.
  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

  /// The file that was loaded, with links followed.
  Path file() const;

 private:
  void* symbol(const char* name) const;

  void* handle_;
};

}  // namespace tfprov
