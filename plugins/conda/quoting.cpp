#include "plugins/conda/quoting.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace tfprov::conda {
namespace {

enum class Language { Other, Shell, Python, Perl, Json };

bool is_plain(char c) {
  return is_alnum(c) || has(std::string_view("/-_.+@,=:%"), c);
}

bool is_beyond_ascii(char c) {
  return static_cast<unsigned char>(c) >= 0x80;
}

Language language_of(std::string_view path, std::string_view content) {
  const std::string_view first = content.starts_with("#!") ? cut(content, "\n").first : "";
  if (glob_match_any({"*/sh", "*/sh *", "*/bash", "*/bash *", "* sh", "* bash"}, trim(first)))
    return Language::Shell;
  if (path.ends_with(".py") || contains(first, "python")) return Language::Python;
  if (glob_match_any({"*.pm", "*.pl"}, path) || contains(first, "perl")) return Language::Perl;
  if (glob_match_any({"*.sh", "*.pc"}, path)) return Language::Shell;
  return path.ends_with(".json") ? Language::Json : Language::Other;
}

/// The quote that is open at the end of `line`, `#` in a comment, or else NUL.
char open_quote(std::string_view line, Language language) {
  char quote = '\0';
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '\\' && !(quote == '\'' && language == Language::Shell)) {
      ++i;
    } else if (quote == '\0' && c == '#' && (i == 0 || has(kBlanks, line[i - 1]))) {
      return '#';
    } else if (c == quote) {
      quote = '\0';
    } else if (quote == '\0' && (c == '\'' || c == '"')) {
      quote = c;
    }
  }
  return quote;
}

template <class Test>
std::string escaped(std::string_view text, Test needs_backslash) {
  std::string result;
  for (const char c : text) result.append(needs_backslash(c) ? "\\" : "").push_back(c);
  return result;
}

std::string for_shell(std::string_view prefix, char quote) {
  if (quote == '\'') return replace_all(prefix, "'", R"('\'')");
  if (quote == '"')
    return escaped(prefix, [](char c) { return has(std::string_view("\"$`\\"), c); });
  return escaped(prefix, [](char c) { return !is_plain(c) && !is_beyond_ascii(c); });
}

/// Python keeps its compilers' command lines there, and splits them as a shell does.
bool is_in_command_line(std::string_view path, std::string_view before) {
  if (!contains(path, "/_sysconfigdata")) return false;
  const std::string_view up_to_key = before.substr(0, before.rfind("': "));
  const std::string_view key = up_to_key.substr(up_to_key.rfind('\'') + 1);
  return glob_match_any({"*FLAGS*", "*SHARED*", "*LIBS", "*CC", "CXX", "OPT"}, key);
}

std::string for_python(std::string_view prefix, char quote, std::string_view path) {
  std::string result;
  for (const char c : escaped(prefix, [&](char c) { return c == quote || c == '\\'; })) {
    // Python 2 reads a source file as ASCII.
    result += is_beyond_ascii(c) && contains(path, "python2.")
                  ? fmt::format("\\x{:02x}", static_cast<unsigned char>(c))
                  : std::string(1, c);
  }
  return result;
}

}  // namespace

std::string quoted_prefix(std::string_view prefix, std::string_view path, std::string_view before) {
  if (std::ranges::all_of(prefix, is_plain)) return std::string(prefix);
  const Language language = language_of(path, before);
  const char quote = open_quote(before.substr(before.rfind('\n') + 1), language);
  if (quote == '#' || language == Language::Other) return std::string(prefix);
  if (language == Language::Shell) return for_shell(prefix, quote);
  if (quote == '\0') return std::string(prefix);
  if (language == Language::Python)
    return for_python(
        is_in_command_line(path, before) ? for_shell(prefix, '\0') : std::string(prefix), quote,
        path);
  const bool interpolates = language == Language::Perl && quote == '"';
  return escaped(prefix, [&](char c) {
    return c == quote || c == '\\' || (interpolates && (c == '$' || c == '@'));
  });
}

}  // namespace tfprov::conda
