#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/text.hpp"

namespace tfprov {

/// Windows ignores case in the names of variables.
struct VariableOrder {
  bool operator()(const std::string& one, const std::string& other) const {
    return kOnWindows ? fold_case(one) < fold_case(other) : one < other;
  }
};

using Environment = std::map<std::string, std::string, VariableOrder>;

Environment current_environment();
/// Empty when the variable is unset or set to nothing.
std::optional<std::string> environment_variable(const char* name);

/// For this process and its children. Not while other threads run.
void set_environment_variable(const char* name, const std::string& value);

struct Command {
  Strings arguments;  // A bare program name is looked up in the PATH of `environment`.
  Environment environment = current_environment();
  Path folder{};                  // Default: this process's.
  bool ends_its_daemons = false;  // Whatever it leaves running is ended with it.
  /// Gets both outputs as they come, and an empty text now and then while nothing does.
  std::function<void(std::string_view)> watcher{};
};

struct Outcome {
  enum class End { Exited, Signalled, TimedOut, NotStarted };

  End end = End::Exited;
  int code = 0;  // The exit status or signal.
  std::string out{};
  std::string err{};

  bool succeeded() const { return end == End::Exited && code == 0; }
  /// How it ended and the last of what it wrote, for a message.
  std::string describe() const;
};

/// Starts the name of a variable that marks all the descendants of one command.
constexpr std::string_view kDescendantMark = "TFPROV_CHILD_";

/// Runs `command` without standard input. If the limit is reached, or this process ends first in
/// any way, the command is ended with all that it has started.
Outcome run_captured(const Command& command, std::optional<std::chrono::seconds> limit = {});

/// Becomes `command`. Throws NoSuchProgram or CannotRunProgram.
[[noreturn]] void replace_process(const Command& command);

std::optional<Path> find_program(const std::string& name, const Environment& environment);

/// A word that a POSIX shell reads back as exactly `text`.
std::string shell_quote(std::string_view text);
/// The same for a line that `through_cmd` runs. Throws at a line break, which cmd cannot pass on.
std::string cmd_quote(std::string_view text);
/// `command`, changed to have Windows' cmd run each of `lines`, in which no `%` is expanded.
Command through_cmd(const Strings& lines, Command command);

/// The content of a program that runs `arguments`, with its own added.
std::string launcher_for(const Strings& arguments, bool has_console = true);

/// Whether some release's `launcher_for` wrote this file.
bool is_launcher(const Path& file);

}  // namespace tfprov
