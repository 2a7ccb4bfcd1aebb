#include "engine/values/platform.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/system.hpp"

namespace tfprov {

std::span<const Platform> Platform::all() {
  // clang-format off
  static const std::vector<Platform> kPlatforms{
      // name           system           processor  title             machine    binary  wheel tag        image    CUDA's archives
      {"linux-64",      System::Linux,   "x86_64",  "Linux x86-64",   "x86_64",  62,     "linux_x86_64",  "amd64", "linux-x86_64"},
      {"linux-aarch64", System::Linux,   "aarch64", "Linux on Arm",   "aarch64", 183,    "linux_aarch64", "arm64", "linux-sbsa"},
      {"win-64",        System::Windows, "x86_64",  "64-bit Windows", "AMD64",   0x8664, "win_amd64",     "",      "windows-x86_64"},
  };
  // clang-format on
  return kPlatforms;
}

const Platform* Platform::find(std::string_view name) {
  const std::span<const Platform> known = all();
  const auto found = std::ranges::find(known, name, &Platform::name);
  return found == known.end() ? nullptr : &*found;
}

const Platform& Platform::named(std::string_view name) {
  if (const Platform* known = find(name)) return *known;
  throw Error({.what = fmt::format("this release does not support the platform `{}`", name),
               .remedy = "upgrade tfprov"});
}

const Platform& Platform::host() {
  static const Platform kHost = [] {
    const std::string name = host_platform();
    const Platform* known = find(name);
    return known != nullptr ? *known : Platform{name, kOnWindows ? System::Windows : System::Linux};
  }();
  return kHost;
}

std::string Platform::names_in_words() {
  Strings names;
  for (const Platform& platform : all().first(all().size() - 1)) names.push_back(platform.name);
  return join(names, ", ") + " or " + all().back().name;
}

std::vector<Path> Platform::program_folders(const Path& prefix) const {
  if (!is_windows()) return {prefix / "bin"};
  std::vector<Path> folders{prefix};
  for (const char* folder : {"Library/ucrt64/bin", "Library/mingw-w64/bin", "Library/usr/bin",
                             "Library/bin", "Scripts", "bin"})
    folders.emplace_back(native_text(prefix / folder));
  return folders;
}

}  // namespace tfprov
