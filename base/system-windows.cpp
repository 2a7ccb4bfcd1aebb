#include <array>
#include <cstdlib>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/system.hpp"
#include "base/windows.hpp"

// These need windows.h before them.
#include <cfgmgr32.h>
#include <psapi.h>
#include <shellapi.h>

namespace tfprov {
namespace {

using namespace windows;

Path file_of(HMODULE module) {
  return fetch([&](wchar_t* text, DWORD size) { return GetModuleFileNameW(module, text, size); });
}

Path named_folder(const char* variable, const char* below_home) {
  if (const auto folder = environment_variable(variable)) return *folder;
  return home_folder() / below_home;
}

}  // namespace

std::string host_platform() {
  return "win-64";
}

std::string host_glibc_version() {
  return "";
}

std::string host_kernel_version() {
  return "";
}

bool has_nvidia_kernel_module() {
  return false;
}
bool can_open_nvidia_device() {
  return false;
}
bool is_in_container() {
  return false;
}

bool has_nvidia_hardware() {
  constexpr ULONG kFilter = CM_GETIDLIST_FILTER_CLASS | CM_GETIDLIST_FILTER_PRESENT;
  const wchar_t* displays = L"{4d36e968-e325-11ce-bfc1-08002be10318}";
  std::wstring names(1 << 15, L'\0');
  return CM_Get_Device_ID_ListW(displays, names.data(), static_cast<ULONG>(names.size()),
                                kFilter) == CR_SUCCESS &&
         names.find(L"PCI\\VEN_10DE") != std::wstring::npos;
}

uint64_t available_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullAvailPhys;
}

bool is_administrator() {
  TOKEN_ELEVATION elevation{};
  DWORD size = 0;
  HANDLE token = nullptr;
  OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token);
  const Handle owned(token);
  return GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size) != 0 &&
         elevation.TokenIsElevated != 0;
}

Strings start_program(int /*count*/, char** /*arguments*/) {
  // A check that crashes or lacks a DLL must end, not wait behind a dialogue.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  Strings arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(narrow(words[i]));
  LocalFree(static_cast<void*>(words));
  return arguments;
}

void survive_closed_pipes() {}  // Windows has no such signal.

bool is_utf8(std::string_view text) {
  return narrow(wide(text)) == text;
}

bool write_to(std::FILE* stream, std::string_view text) {
  HANDLE handle = GetStdHandle(stream == stdout ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  DWORD done = 0;
  if (GetConsoleMode(handle, &done) == 0)
    return text.empty() ||
           WriteFile(handle, text.data(), static_cast<DWORD>(text.size()), &done, nullptr) != 0;
  const std::wstring characters = wide(text);
  return WriteConsoleW(handle, characters.data(), static_cast<DWORD>(characters.size()), &done,
                       nullptr) != 0;
}

Path own_executable() {
  return file_of(nullptr);
}

Path home_folder() {
  return environment_variable("USERPROFILE").value_or("");
}

Path user_data_folder() {
  return named_folder("LOCALAPPDATA", "AppData\\Local");
}

Path user_config_folder() {
  return named_folder("APPDATA", "AppData\\Roaming");
}

void make_files_public() {}  // They inherit the rights of their folder.

Path site_data_folder() {
  return environment_variable("ProgramFiles").value_or("");
}

std::vector<Path> system_config_folders() {
  return {environment_variable("ProgramData").value_or("C:\\ProgramData")};
}

std::vector<Path> system_library_folders() {
  return {fetch([](wchar_t* text, DWORD size) { return GetSystemDirectoryW(text, size); })};
}

std::optional<size_t> terminal_width() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  DWORD mode = 0;
  if (GetConsoleScreenBufferInfo(console, &screen) == 0 || GetConsoleMode(console, &mode) == 0 ||
      SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) == 0)
    return std::nullopt;
  return screen.dwSize.X;
}

void* allocate_table(size_t size) {
  return std::malloc(size);
}

std::vector<Path> loaded_libraries() {
  std::array<HMODULE, 1024> modules{};
  DWORD size = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(), sizeof modules, &size);
  std::vector<Path> files;
  for (HMODULE module : modules) {
    if (module != nullptr) files.push_back(file_of(module));
  }
  return files;
}

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(LoadLibraryExW(wide(native_text(name)).c_str(), nullptr,
                             Path(name).is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0)) {
  if (const std::error_code error = last_error(); handle_ == nullptr)
    throw Error({.what = fmt::format("cannot load {}: {}", name, trim(error.message()))});
}

Path SharedLibrary::file() const {
  return file_of(static_cast<HMODULE>(handle_));
}

void* SharedLibrary::symbol(const char* name) const {
  const FARPROC address = GetProcAddress(static_cast<HMODULE>(handle_), name);
  if (address == nullptr)
    throw Error({.what = fmt::format("{}: undefined symbol: {}", file().string(), name)});
  return reinterpret_cast<void*>(address);
}

}  // namespace tfprov
