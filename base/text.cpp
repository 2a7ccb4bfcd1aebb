#include "base/text.hpp"

#include <charconv>
#include <numeric>
#include <utility>

#include <fmt/core.h>

namespace tfprov {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, replaced}));
    }
  }
  return row.back();
}

}  // namespace

bool is_word(std::string_view text, std::string_view others) {
  return !text.empty() &&
         std::ranges::all_of(text, [&](char c) { return is_alnum(c) || has(others, c); });
}

std::string_view trim(std::string_view text, std::string_view characters) {
  const size_t first = text.find_first_not_of(characters);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(characters) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string fold_name(std::string_view name) {
  std::string folded;
  for (const char c : lower(name)) {
    const bool is_separator = c == '-' || c == '_' || c == '.';
    if (!is_separator || !folded.ends_with('-')) folded += is_separator ? '-' : c;
  }
  return folded;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) result.append(i > 0 ? separator : "").append(parts[i]);
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  for (size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    fields.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  fields.push_back(text);
  return fields;
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> runs;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) runs.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return runs;
}

std::pair<std::string_view, std::string_view> cut(std::string_view text,
                                                  std::string_view separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, {}};
  return {text.substr(0, at), text.substr(at + separator.size())};
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<uint64_t> parse_number(std::string_view digits) {
  uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

bool glob_match_any(const Strings& patterns, std::string_view text) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return glob_match(pattern, text); });
}

bool glob_match(std::string_view pattern, std::string_view text) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!consume(text, pattern.substr(0, star))) return false;
  pattern.remove_prefix(star + 1);
  while ((star = pattern.find('*')) != std::string_view::npos) {
    const size_t at = text.find(pattern.substr(0, star));
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

std::optional<std::string> nearest(std::string_view word, const Strings& known) {
  const std::string folded = lower(word);
  std::optional<std::string> best;
  size_t limit = 2 + folded.size() / 3;
  for (const std::string& entry : known) {
    const size_t distance = edit_distance(folded, lower(entry));
    if (distance < limit + (best ? 0 : 1) && distance < folded.size()) {
      best = entry;
      limit = distance;
    }
  }
  return best;
}

std::string human_size(uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size < 999'500) return fmt::format("{:.0f} kB", std::max(size / 1e3, bytes > 0 ? 1.0 : 0.0));
  return size < 999'950'000 ? fmt::format("{:.1f} MB", size / 1e6)
                            : fmt::format("{:.2f} GB", size / 1e9);
}

std::string last_lines(std::string_view text, size_t count) {
  const auto lines = words(text, "\r\n");
  const auto kept = static_cast<std::ptrdiff_t>(std::min(count, lines.size()));
  return join(Strings(lines.end() - kept, lines.end()), "\n");
}

std::optional<int> merge_marker_line(std::string_view text) {
  if (text.starts_with("<<<<<<<")) return 1;
  const size_t at = text.find("\n<<<<<<<");
  if (at == std::string_view::npos) return std::nullopt;
  return 2 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n'));
}

Strings concatenated(std::initializer_list<Strings> lists) {
  Strings all;
  for (const Strings& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace tfprov
