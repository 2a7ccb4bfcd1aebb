#include <fmt/core.h>

#include "base/error.hpp"
#include "base/fields.hpp"
#include "base/launcher/child.hpp"
#include "base/process.hpp"
#include "base/windows.hpp"

namespace tfprov {
namespace {

using namespace windows;

bool is_batch(const Path& program) {
  const std::string kind = lower(program.extension().string());
  return kind == ".bat" || kind == ".cmd";
}

/// As the C runtime reads it back.
std::string quoted(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string_view::npos)
    return std::string(word);
  std::string text = "\"";
  size_t slashes = 0;
  for (const char c : word) {
    if (c == '"') text.append(slashes + 1, '\\');
    slashes = c == '\\' ? slashes + 1 : 0;
    text += c;
  }
  return text.append(slashes, '\\') + '"';
}

std::string line_of(const Strings& arguments, std::string (*quote)(std::string_view)) {
  Strings parts;
  for (const std::string& argument : arguments) parts.push_back(quote(argument));
  return join(parts, " ");
}

/// What CreateProcess takes.
struct Start {
  std::wstring program, line, environment;

  static std::optional<Start> of(Command command) {
    const std::optional<Path> program = find_program(command.arguments.at(0), command.environment);
    SetLastError(ERROR_FILE_NOT_FOUND);
    if (!program) return std::nullopt;
    command.arguments[0] = native_text(fs::absolute(*program));
    if (is_batch(*program)) {
      const std::string line = line_of(command.arguments, cmd_quote);
      return of(through_cmd({line}, std::move(command)));
    }
    Start start{wide(command.arguments[0]), wide(line_of(command.arguments, quoted)), {}};
    if (start.program.size() >= MAX_PATH) start.program = long_name(start.program);
    for (const auto& [name, value] : command.environment)
      start.environment.append(wide(fmt::format("{}={}", name, value))).push_back(L'\0');
    start.environment.push_back(L'\0');
    return start;
  }
};

std::string start_failure(const std::string& program) {
  const std::error_code error = last_error();
  return fmt::format("cannot start {}: {}", program, trim(error.message()));
}

/// Whatever is written goes to its end, since reading meanwhile moves the position that all share.
Handle inheritable(const Path& path, DWORD creation, DWORD flags) {
  Handle file = open(path, GENERIC_READ | (FILE_GENERIC_WRITE & ~FILE_WRITE_DATA), creation, flags);
  if (!file) fail("cannot open", path);
  SetHandleInformation(file.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return file;
}

/// A file rather than a pipe: nobody has to drain it, and a daemon may keep it open.
class Capture {
 public:
  HANDLE get() const { return file_.get(); }

  std::string text(size_t from = 0) const {
    std::string bytes(GetFileSize(get(), nullptr) - from, '\0');
    OVERLAPPED start{};
    start.Offset = static_cast<DWORD>(from);
    DWORD got = 0;
    ReadFile(get(), bytes.data(), static_cast<DWORD>(bytes.size()), &got, &start);
    bytes.resize(got);
    return bytes;
  }

  /// What has been written since the last call.
  std::string news() {
    std::string bytes = text(seen_);
    seen_ += bytes.size();
    return bytes;
  }

 private:
  Handle file_ =
      inheritable(Path(fetch([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); })) /
                      ("tfprov-" + unique_name()),
                  CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
  size_t seen_ = 0;
};

}  // namespace

Environment current_environment() {
  Environment environment;
  wchar_t* block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    const std::string text = narrow(entry);
    // Those that hold each drive's working folder start with the sign.
    if (const size_t sign = text.find('=', 1); sign != std::string::npos)
      environment.emplace(text.substr(0, sign), text.substr(sign + 1));
  }
  FreeEnvironmentStringsW(block);
  return environment;
}

std::optional<std::string> environment_variable(const char* name) {
  const wchar_t* value = _wgetenv(wide(name).c_str());
  if (value == nullptr || *value == L'\0') return std::nullopt;
  return narrow(value);
}

void set_environment_variable(const char* name, const std::string& value) {
  _wputenv_s(wide(name).c_str(), wide(value).c_str());
}

std::optional<Path> find_program(const std::string& name, const Environment& environment) {
  const bool has_folder = name.find_first_of("/\\") != std::string::npos;
  const auto path = environment.find("PATH");
  const std::string folders = path != environment.end() ? path->second : "";
  // Never the working folder, where cmd would look first.
  for (const std::string_view folder :
       has_folder ? std::vector<std::string_view>{""} : words(folders, ";")) {
    for (const char* ending : {"", ".exe", ".com", ".bat", ".cmd"}) {
      Path program = Path(trim(folder, "\"")) / (name + ending);
      const std::string kind = lower(program.extension().string());
      if ((kind == ".exe" || kind == ".com" || is_batch(program)) && fs::is_regular_file(program))
        return program;
    }
  }
  return has_folder ? std::optional<Path>(name) : std::nullopt;
}

Outcome run_captured(const Command& command, std::optional<std::chrono::seconds> limit) {
  const Handle nothing = inheritable("NUL", OPEN_EXISTING, 0);
  Capture out;
  Capture err;
  STARTUPINFOW streams{};
  streams.cb = sizeof streams;
  streams.dwFlags = STARTF_USESTDHANDLES;
  streams.hStdInput = nothing.get();
  streams.hStdOutput = out.get();
  streams.hStdError = err.get();
  const std::wstring folder = wide(native_text(command.folder));
  Command absolute = command;
  // As elsewhere, a relative path starts from the program's own folder.
  if (const Path name = command.arguments.at(0); name.has_parent_path())
    absolute.arguments[0] = (command.folder / name).string();
  std::optional<Start> start = Start::of(std::move(absolute));
  const Handle job(CreateJobObjectW(nullptr, nullptr));
  set_limits(job.get(), JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK);
  const Handle child(start ? start_child(job.get(), start->program.c_str(), start->line.data(),
                                         start->environment.data(),
                                         folder.empty() ? nullptr : folder.c_str(), streams, 0)
                           : nullptr);
  if (!child) return {.end = Outcome::End::NotStarted, .err = start_failure(command.arguments[0])};

  Outcome outcome;
  const auto began = std::chrono::steady_clock::now();
  bool is_running = true;
  while (is_running && (!limit || std::chrono::steady_clock::now() - began <= *limit)) {
    is_running = WaitForSingleObject(child.get(), 100) == WAIT_TIMEOUT;
    if (command.watcher) command.watcher(out.news() + err.news());
  }
  if (is_running) {
    outcome.end = Outcome::End::TimedOut;
    TerminateProcess(child.get(), 1);
    WaitForSingleObject(child.get(), INFINITE);
  } else if (!command.ends_its_daemons) {
    set_limits(job.get(), 0);
  }
  DWORD status = 1;
  GetExitCodeProcess(child.get(), &status);
  if (status >> 28U == 0xC) outcome.end = Outcome::End::Signalled;
  outcome.code = static_cast<int>(status);
  outcome.out = replace_all(out.text(), "\r\n", "\n");
  outcome.err = replace_all(err.text(), "\r\n", "\n");
  return outcome;
}

void replace_process(const Command& command) {
  if (std::optional<Start> start = Start::of(command))
    become(start->program.c_str(), start->line.data(), start->environment.data());
  const bool is_missing = last_error() == std::errc::no_such_file_or_directory;
  throw Error({.code = is_missing ? ErrorCode::NoSuchProgram : ErrorCode::CannotRunProgram,
               .what = start_failure(command.arguments[0]),
               .remedy = "check the name, or add the package that has it to the manifest"});
}

std::string launcher_for(const Strings& arguments, bool has_console) {
  HRSRC resource = FindResourceW(nullptr, L"LAUNCHER", RT_RCDATA);
  std::string bytes(static_cast<const char*>(LockResource(LoadResource(nullptr, resource))),
                    SizeofResource(nullptr, resource));
  const uint64_t header = Fields{bytes}.number(offsetof(IMAGE_DOS_HEADER, e_lfanew), 4);
  bytes.at(header + offsetof(IMAGE_NT_HEADERS64, OptionalHeader.Subsystem)) =
      has_console ? IMAGE_SUBSYSTEM_WINDOWS_CUI : IMAGE_SUBSYSTEM_WINDOWS_GUI;
  const std::wstring line = wide(line_of(arguments, quoted));
  const auto size = static_cast<DWORD>(2 * line.size());
  return bytes.append(reinterpret_cast<const char*>(line.data()), size)
      .append(reinterpret_cast<const char*>(&size), sizeof size);
}

bool is_launcher(const Path& file) {
  constexpr uint64_t kLargest = 1 << 20;
  return stamp_of(file) && fs::file_size(file) < kLargest &&
         contains(read_file(file), "this launcher cannot start its program");
}

}  // namespace tfprov
