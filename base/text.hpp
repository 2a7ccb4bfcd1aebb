#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tfprov {

using Strings = std::vector<std::string>;

constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kNul = [] {
  using namespace std::string_view_literals;
  return "\0"sv;
}();

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool is_alnum(char c) {
  return is_digit(c) || is_letter(c);
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.contains(part);
}

template <class Range, class Value>
bool has(const Range& range, const Value& value) {
  return std::ranges::contains(range, value);
}

/// Whether `text` is not empty and has only ASCII letters, digits and characters of `others`.
bool is_word(std::string_view text, std::string_view others);

std::string_view trim(std::string_view text, std::string_view characters = kBlanks);
std::string lower(std::string_view text);
/// A package's name as PEP 503 compares it: lower case, with each run of `-_.` as one dash.
std::string fold_name(std::string_view name);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);

/// The items of all the lists, in order.
Strings concatenated(std::initializer_list<Strings> lists);
/// Every field, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The non-empty runs between any of `separators`.
std::vector<std::string_view> words(std::string_view text, std::string_view separators = kBlanks);
/// The text before and after the first `separator`; the second is empty without one.
std::pair<std::string_view, std::string_view> cut(std::string_view text,
                                                  std::string_view separator);

/// Removes `prefix` from the front of `text` if it is there.
bool consume(std::string_view& text, std::string_view prefix);
/// Removes and returns the longest front of `text` whose characters pass `test`.
template <class Test>
std::string_view consume_while(std::string_view& text, Test test) {
  const auto size =
      static_cast<size_t>(std::find_if_not(text.begin(), text.end(), test) - text.begin());
  const std::string_view front = text.substr(0, size);
  text.remove_prefix(size);
  return front;
}

std::optional<uint64_t> parse_number(std::string_view digits);

/// `*` in `pattern` stands for any text.
bool glob_match(std::string_view pattern, std::string_view text);

bool glob_match_any(const Strings& patterns, std::string_view text);

/// The entry of `known` that `word` is most likely a slip for.
std::optional<std::string> nearest(std::string_view word, const Strings& known);

/// Such as `1.25 GB`.
std::string human_size(uint64_t bytes);

/// The last `count` lines of a program's output.
std::string last_lines(std::string_view text, size_t count);

/// The number of the first line with which git marks a conflict, if there is one.
std::optional<int> merge_marker_line(std::string_view text);

}  // namespace tfprov
