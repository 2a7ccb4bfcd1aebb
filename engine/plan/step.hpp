#pragma once

#include <cstdint>
#include <string>

namespace tfprov {

struct Step {
  /// download, build, install, change, remove, script, environment, installer, uninstaller,
  /// persist, verify or switch.
  std::string kind;
  std::string name{};
  std::string version{};
  std::string detail{};
  uint64_t bytes = 0;
  bool system = false;    // It changes the machine, which needs consent.
  bool elevated = false;  // It needs an administrator.
  bool irreversible = false;
  std::string source{};  // Of its package, since two sources may have one name.
};

}  // namespace tfprov
