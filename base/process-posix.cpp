#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/running.hpp"

namespace tfprov {
namespace {

/// A NULL-terminated array of C strings, as execve takes.
class CStrings {
 public:
  explicit CStrings(Strings strings) : strings_(std::move(strings)) {
    for (std::string& text : strings_) pointers_.push_back(text.data());
    pointers_.push_back(nullptr);
  }
  char* const* data() const { return pointers_.data(); }

 private:
  Strings strings_;
  std::vector<char*> pointers_;
};

Strings assignments(const Environment& environment) {
  Strings lines;
  for (const auto& [name, value] : environment) lines.push_back(fmt::format("{}={}", name, value));
  return lines;
}

struct Pipe {
  Pipe() {
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    }
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends) close(end);
  }

  /// What /proc calls it.
  std::string name() const {
    struct stat status{};
    fstat(ends[0], &status);
    return fmt::format("pipe:[{}]", status.st_ino);
  }

  std::array<int, 2> ends{};
};

/// Tells the descendants of one command, even those that have left its process group or session.
/// A group of its own would not do: ninja makes further ones, and ssh must reach the terminal.
struct Descendants {
  std::string variable;  // Which they inherit, as they do
  Strings pipes;         // their output.

  void end() const {
    constexpr int kMostRounds = 20;  // One may fork while the others are being ended.
    for (int round = 0; round < kMostRounds; ++round) {
      const std::vector<RunningProcess> processes = running_processes();
      std::set<uint64_t> found;
      for (size_t known = SIZE_MAX; std::exchange(known, found.size()) != found.size();) {
        for (const RunningProcess& process : processes) {
          if (found.contains(process.parent) || has(process.variables, variable + "=1") ||
              std::ranges::find_first_of(process.outputs, pipes) != process.outputs.end())
            found.insert(process.id);
        }
      }
      if (found.empty()) return;
      for (const uint64_t id : found) kill(static_cast<pid_t>(id), SIGKILL);
    }
  }
};

pid_t fork_or_throw() {
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  return child;
}

/// A process that ends the descendants if this one ends first, even by SIGKILL. It shares this
/// one's file locks, so nobody takes over a folder in which they are still at work.
class Watchdog {
 public:
  /// `writing_ends` are those of the command's pipes, which it must not hold open.
  Watchdog(const Descendants& descendants, std::array<int, 2> writing_ends) : id_(fork_or_throw()) {
    if (id_ != 0) return;
    // Signals for the terminal's job, or for every process named tfprov, must not reach it.
    setsid();
    prctl(PR_SET_NAME, "watchdog");
    for (const int end : {lifeline_.ends[1], writing_ends[0], writing_ends[1]}) close(end);
    for (char nothing = 0; read(lifeline_.ends[0], &nothing, 1) < 0 && errno == EINTR;) continue;
    try {
      descendants.end();
    } catch (const std::exception&) {
      _exit(1);
    }
    _exit(0);
  }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

 private:
  Pipe lifeline_;
  pid_t id_;
};

std::string start_failure(const std::string& program, int error) {
  return fmt::format("cannot start {}: {}", program, std::generic_category().message(error));
}

/// Appends what is waiting on the pipes; false if nothing came within `wait_ms`.
bool collect(std::array<pollfd, 2>& pipes, const Command& command, Outcome& outcome, int wait_ms) {
  if (command.watcher) command.watcher({});
  if (poll(pipes.data(), pipes.size(), wait_ms) <= 0) return false;
  std::array<char, 16384> buffer{};
  for (pollfd& pipe : pipes) {
    if (pipe.revents == 0) continue;
    const ssize_t got = read(pipe.fd, buffer.data(), buffer.size());
    if (got <= 0) {
      pipe.fd = -1;
    } else {
      (&pipe == pipes.data() ? outcome.out : outcome.err)
          .append(buffer.data(), static_cast<size_t>(got));
      if (command.watcher) command.watcher({buffer.data(), static_cast<size_t>(got)});
    }
  }
  return true;
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const auto [name, value] = cut(*entry, "=");
    environment.emplace(name, value);
  }
  return environment;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void set_environment_variable(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);
}

std::string launcher_for(const Strings& arguments, bool /*has_console*/) {
  std::string rest;
  for (size_t i = 1; i < arguments.size(); ++i) rest += " " + shell_quote(arguments[i]);
  // A program that was moved may still be on PATH.
  return fmt::format(
      "#!/bin/sh\nprogram={}\n[ -x \"$program\" ] || program={}\nexec \"$program\"{} \"$@\"\n",
      shell_quote(arguments.at(0)), shell_quote(Path(arguments[0]).filename().string()), rest);
}

std::optional<Path> find_program(const std::string& name, const Environment& environment) {
  if (has(name, '/')) return name;
  const auto path = environment.find("PATH");
  const std::string folders = path != environment.end() ? path->second : "/usr/bin:/bin";
  for (const std::string_view folder : words(folders, ":")) {
    Path program = Path(folder) / name;
    if (access(program.c_str(), X_OK) == 0 && !fs::is_directory(program)) return program;
  }
  return std::nullopt;
}

Outcome run_captured(const Command& command, std::optional<std::chrono::seconds> limit) {
  const std::string& name = command.arguments.at(0);
  const std::optional<Path> program = find_program(name, command.environment);
  if (!program) return {.end = Outcome::End::NotStarted, .err = start_failure(name, ENOENT)};
  const CStrings arguments(command.arguments);
  // A watchdog that another thread forked meanwhile would keep these pipes open for writing.
  static std::mutex starting;
  std::unique_lock turn(starting);
  Pipe out;
  Pipe err;
  const Descendants descendants{std::string(kDescendantMark) + unique_name(),
                                {out.name(), err.name()}};
  Environment marked = command.environment;
  marked[descendants.variable] = "1";
  const CStrings environment(assignments(marked));
  const Watchdog watchdog(descendants, {out.ends[1], err.ends[1]});
  Pipe started;  // Carries errno if execve fails, and closes if it does not.

  const pid_t child = fork_or_throw();
  if (child == 0) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(out.ends[1], STDOUT_FILENO);
    dup2(err.ends[1], STDERR_FILENO);
    if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
      execve(program->c_str(), arguments.data(), environment.data());
    }
    const int error = errno;
    _exit(write(started.ends[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  for (Pipe* pipe : {&out, &err, &started}) close(std::exchange(pipe->ends[1], -1));
  turn.unlock();

  Outcome outcome;
  if (int error = 0; read(started.ends[0], &error, sizeof error) > 0) {
    if (is_shortage({error, std::generic_category()}))
      throw std::system_error(error, std::generic_category(), "cannot start " + name);
    outcome = {.end = Outcome::End::NotStarted, .err = start_failure(name, error)};
  }
  const auto start = std::chrono::steady_clock::now();
  std::array pipes{pollfd{out.ends[0], POLLIN, 0}, pollfd{err.ends[0], POLLIN, 0}};
  int status = 0;
  // The child's end counts, not its pipes': a daemon that it started may hold those open.
  while (waitpid(child, &status, WNOHANG) == 0) {
    collect(pipes, command, outcome, pipes[0].fd < 0 && pipes[1].fd < 0 ? 1 : 50);
    if (limit && std::chrono::steady_clock::now() - start > *limit) {
      outcome.end = Outcome::End::TimedOut;
      descendants.end();
      kill(child, SIGKILL);
    }
  }
  if (command.ends_its_daemons) descendants.end();
  for (int round = 0; round < 128 && collect(pipes, command, outcome, 0);) ++round;

  if (outcome.end == Outcome::End::Exited && WIFSIGNALED(status)) {
    outcome.end = Outcome::End::Signalled;
  }
  outcome.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  return outcome;
}

void replace_process(const Command& command) {
  const std::string& name = command.arguments.at(0);
  int error = ENOENT;
  if (const std::optional<Path> program = find_program(name, command.environment)) {
    execve(program->c_str(), CStrings(command.arguments).data(),
           CStrings(assignments(command.environment)).data());
    error = errno;
  }
  if (is_shortage({error, std::generic_category()}))
    throw std::system_error(error, std::generic_category(), "cannot start " + name);
  if (error != ENOENT)
    throw Error({.code = ErrorCode::CannotRunProgram,
                 .what = start_failure(name, error),
                 .remedy = "make it executable, or name the interpreter that runs it"});
  throw Error({.code = ErrorCode::NoSuchProgram,
               .what = start_failure(name, error),
               .remedy = "check the name, or add the package that has it to the manifest"});
}

bool is_launcher(const Path& file) {
  constexpr std::string_view kFront = "#!/bin/sh\nprogram='";
  return stamp_of(file) && stream_file(file, 0, kFront.size())->rest() == kFront;
}

}  // namespace tfprov
