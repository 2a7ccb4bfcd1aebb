#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace tfprov {

struct Step {
  enum class Kind {
    Download,
    Build,
    Install,
    Change,
    Remove,
    Script,
    Environment,
    Installer,
    Uninstaller,
    Persist,
    Verify,
    Switch
  };

  Kind kind;
  std::string name{};
  std::string version{};
  std::string detail{};
  uint64_t bytes = 0;
  bool system = false;    // It changes the machine, which needs consent.
  bool elevated = false;  // It needs an administrator.
  bool irreversible = false;
  std::string source{};  // Of its package, since two sources may have one name.
};

/// As plans and messages spell it.
constexpr std::string_view kind_name(Step::Kind kind) {
  constexpr std::array kNames{"download",    "build",   "install",     "change",
                              "remove",      "script",  "environment", "installer",
                              "uninstaller", "persist", "verify",      "switch"};
  return kNames.at(static_cast<size_t>(kind));
}

}  // namespace tfprov
