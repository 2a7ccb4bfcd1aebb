#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"

namespace tfprov {

/// An operating system and a processor, with the names that other tools give the pair. Linux means
/// glibc, whose version differs between machines and so is part of the `Target`.
struct Platform {
  enum class System { Linux, Windows };

  std::string name{};  // In manifests and locks. It is also conda's subdirectory.
  System system = System::Linux;
  std::string processor{};           // As compilers name it.
  std::string title{};               // For messages.
  std::string machine{};             // The processor, as the system itself reports it.
  uint64_t binary_machine = 0;       // The processor's number in an ELF or PE header.
  std::string wheel_tag{};           // Of a wheel that promises no particular C library.
  std::string image_architecture{};  // In a container image. Empty if there are none.
  std::string cuda_archives{};       // In the lists of CUDA's redistributable archives.

  /// Those that this release supports.
  static std::span<const Platform> all();
  /// Null for any other name.
  static const Platform* find(std::string_view name);
  /// Throws for any other name.
  static const Platform& named(std::string_view name);
  /// This machine's. If that is not supported, it has only its name and system.
  static const Platform& host();
  /// Such as `a, b or c`.
  static std::string names_in_words();

  bool operator==(const Platform& other) const { return name == other.name; }
  bool is_host() const { return *this == host(); }
  bool is_windows() const { return system == System::Windows; }

  // The layout of a prefix.

  /// Where packages put their scripts, with a closing slash.
  const char* scripts_folder() const { return is_windows() ? "Scripts/" : "bin/"; }
  const char* program_suffix() const { return is_windows() ? ".exe" : ""; }
  const char* script_suffix() const { return is_windows() ? ".bat" : ".sh"; }
  /// The variable in which the loader looks for libraries.
  const char* library_variable() const { return is_windows() ? "PATH" : "LD_LIBRARY_PATH"; }
  /// The folders that go on PATH, in that order.
  std::vector<Path> program_folders(const Path& prefix) const;
};

/// Platforms by patterns for their names, such as `linux-*`.
struct PlatformSet {
  Strings patterns{"*"};

  bool includes(const Platform& platform) const { return glob_match_any(patterns, platform.name); }
};

}  // namespace tfprov
