#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace tfprov {

/// What this user may see of a process of this machine. Windows shows only its program.
struct RunningProcess {
  uint64_t id = 0;
  uint64_t parent = 0;
  std::string name{};
  /// This process, its ancestors, and those that began after it, as the rest of a pipeline does.
  bool is_part_of_this_command = false;
  Strings files{};    // Its program, its working folder, and what it has opened or mapped.
  Strings outputs{};  // What its standard output and standard error lead to.
  Strings arguments{};
  Strings variables{};  // As `NAME=value`, when it began.
};

/// This process is among them, with no files.
std::vector<RunningProcess> running_processes();

}  // namespace tfprov
