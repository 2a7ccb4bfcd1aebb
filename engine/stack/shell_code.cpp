#include "engine/stack/shell_code.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/process.hpp"

namespace tfprov {
namespace {

using Action = EnvEdit::Action;

std::string fish_quote(std::string_view text) {
  return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string posix_code(const EnvEdit& edit) {
  const std::string value = shell_quote(edit.value);
  switch (edit.action) {
    case Action::Set:
      return fmt::format("export {}={}\n", edit.name, value);
    case Action::Prepend:
      return fmt::format("export {0}={1}\"${{{0}:+:${0}}}\"\n", edit.name, value);
    case Action::Append:
      return fmt::format("export {0}=\"${{{0}:+${{{0}}}:}}\"{1}\n", edit.name, value);
    case Action::AddFlag:
      return fmt::format("export {0}=\"${{{0}:+${{{0}}} }}\"{1}\n", edit.name, value);
    case Action::Unset:
    case Action::FromManifest:
    case Action::FromCaller:
      break;
  }
  return fmt::format("unset {}\n", edit.name);
}

std::string fish_code(const EnvEdit& edit) {
  if (edit.action == Action::Unset) return fmt::format("set -e {}; true\n", edit.name);
  const std::string value = fish_quote(edit.value);
  if (edit.action == Action::Set) return fmt::format("set -gx {} {}\n", edit.name, value);
  if (edit.action == Action::AddFlag) {
    return fmt::format("set -gx {0} (string join -- ' ' ${0} {1} | string collect)\n", edit.name,
                       value);
  }
  // An empty entry would put the working directory on a search path.
  const std::string before = fmt::format("(string match -v -- '' ${})", edit.name);
  return fmt::format("set -gx --path {} {} {}\n", edit.name,
                     edit.action == Action::Prepend ? value : before,
                     edit.action == Action::Prepend ? before : value);
}

bool is_beyond_ascii(char c) {
  return static_cast<unsigned char>(c) >= 0x80;
}

/// For the inside of `set "NAME=..."`. A quote in the text turns the quoting off and on.
std::string cmd_text(const EnvEdit& edit) {
  std::string text;
  bool is_quoted = true;
  for (const char c : edit.value) {
    if (c == '\n' || c == '\r') {
      throw Error(
          {.code = ErrorCode::Usage,
           .what = fmt::format("cmd cannot set {}, whose value has a line break", edit.name),
           .remedy = "use PowerShell, or `tfprov run STACK -- cmd`"});
    }
    if (c == '"') is_quoted = !is_quoted;
    if (c == '%') text += '%';
    if (!is_quoted && has(std::string_view("^&|<>()"), c)) text += '^';
    text += c;
  }
  return text;
}

std::string cmd_code(const EnvEdit& edit) {
  const std::string value = cmd_text(edit);
  std::string set = fmt::format("set \"{}={}\"\r\n", edit.name, value);
  if (edit.action == Action::Set || edit.action == Action::Unset) return "@" + set;
  const std::string old = fmt::format("%{}%", edit.name);
  // After an odd quote, cmd would take the old value for commands.
  if (edit.action == Action::Prepend && std::ranges::count(value, '"') % 2 != 0) {
    throw Error({.code = ErrorCode::Usage,
                 .what = fmt::format("cmd cannot put a lone quote at the front of {}", edit.name),
                 .remedy = "use PowerShell, or `tfprov run STACK -- cmd`"});
  }
  const std::string both =
      edit.action == Action::Prepend ? value + ";" + old : old + edit.separator() + value;
  return fmt::format("@if defined {0} set \"{0}={1}\"\r\n@if not defined {0} {2}", edit.name, both,
                     set);
}

/// In ASCII: PowerShell reads a program's output in the console's code page, and takes curly quotes
/// for quotes. On one line: it may be given a line at a time.
std::string powershell_quote(std::string_view text) {
  if (std::ranges::none_of(text, [](char c) { return is_beyond_ascii(c) || c < ' '; }))
    return "'" + replace_all(text, "'", "''") + "'";
  return fmt::format("[Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('{}'))",
                     to_base64(text));
}

std::string powershell_code(const EnvEdit& edit) {
  const std::string variable = "$env:" + edit.name;
  const std::string value = edit.action == Action::Unset ? "$null" : powershell_quote(edit.value);
  if (!edit.extends()) return fmt::format("{} = {}\n", variable, value);
  const bool is_first = edit.action == Action::Prepend;
  return fmt::format("{} = (@({}, {}) | Where-Object {{ $_ }}) -join '{}'\n", variable,
                     is_first ? value : variable, is_first ? variable : value, edit.separator());
}

}  // namespace

std::string edit_code(const EnvEdit& edit, Shell shell) {
  if (edit.is_deferred()) return "";
  if (shell == Shell::Cmd) return cmd_code(edit);
  if (shell == Shell::PowerShell) return powershell_code(edit);
  return shell == Shell::Fish ? fish_code(edit) : posix_code(edit);
}

std::string profile_code(const EnvEdit& edit, Shell shell) {
  std::string code = edit_code(edit, shell);
  if (!edit.extends()) return code;
  if (shell == Shell::Fish) {
    return fmt::format("contains -- {} (string split -- '{}' \"${}\"); or {}",
                       fish_quote(edit.value), edit.separator(), edit.name, code);
  }
  code.pop_back();
  return fmt::format("case \"{0}${{{1}-}}{0}\" in *{2}*) ;; *) {3} ;; esac\n", edit.separator(),
                     edit.name, shell_quote(edit.separator() + edit.value + edit.separator()),
                     code);
}

std::string whole_script(std::string code, Shell shell) {
  if (shell != Shell::Cmd || std::ranges::none_of(code, is_beyond_ascii)) return code;
  // cmd reads each line of a batch file in the code page that the console has at that moment.
  return "@set TFPROV_PAGE=\r\n@for /f \"tokens=2 delims=:.\" %%p in "
         "('\"%SystemRoot%\\System32\\chcp.com\"') do @set TFPROV_PAGE=%%p\r\n"
         "@\"%SystemRoot%\\System32\\chcp.com\" 65001 >nul\r\n" +
         code + "@\"%SystemRoot%\\System32\\chcp.com\" %TFPROV_PAGE% >nul\r\n@set TFPROV_PAGE=\r\n";
}

std::string evaluating_code(const Strings& command, Shell shell) {
  Strings quoted;
  for (const std::string& word : command) {
    quoted.push_back(shell == Shell::Posix  ? shell_quote(word)
                     : shell == Shell::Fish ? fish_quote(word)
                     : shell == Shell::Cmd  ? replace_all(cmd_quote(word), "%", "%%")
                                            : "(" + powershell_quote(word) + ")");
  }
  const std::string line = join(quoted, " ");
  if (shell == Shell::Posix) return fmt::format("eval \"$({})\"\n", line);
  if (shell == Shell::Fish) return line + " | source\n";
  if (shell == Shell::PowerShell) return fmt::format("& {} | Invoke-Expression\n", line);
  // cmd can evaluate only a file.
  return fmt::format("@{0} >{1}\r\n@call {1}\r\n@del {1}\r\n", line,
                     fmt::format("\"%TEMP%\\tfprov-{}.bat\"", unique_name()));
}

}  // namespace tfprov
