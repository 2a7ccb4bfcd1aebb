#pragma once

#include <exception>
#include <string>
#include <system_error>

namespace tfprov {

enum class ErrorCode {
  Other,
  Usage,       // The command line or the manifest is wrong.
  NoSolution,  // No set of packages satisfies the manifest.
  Download,
  NotFound,  // A download whose server or folder has no such file.
  Refused,   // A download that the server does not allow.
  Checksum,
  Verification,
  NoSuchProgram,     // For `run`, as is
  CannotRunProgram,  // one that is there.
};

struct Diagnostic {
  ErrorCode code = ErrorCode::Other;
  std::string what{};
  std::string cause{};
  std::string remedy{};

  bool operator==(const Diagnostic&) const = default;
};

class Error : public std::exception {
 public:
  explicit Error(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}
  const Diagnostic& diagnostic() const { return diagnostic_; }
  ErrorCode code() const { return diagnostic_.code; }
  const char* what() const noexcept override { return diagnostic_.what.c_str(); }

 private:
  Diagnostic diagnostic_;
};

/// A place in a file that a user wrote. Lines and columns count from 1.
struct Location {
  std::string file{};
  int line = 0;
  int column = 0;

  std::string str() const;
};

/// Throws a Usage error that begins with `file:line:column`.
[[noreturn]] void fail_at(const Location& where, const std::string& what, std::string remedy);

/// Whether the system has run out of memory, processes or file descriptors. Such a failure says
/// nothing about the file or program that met it, so it must not be taken for an answer.
bool is_shortage(std::error_code code);

}  // namespace tfprov
