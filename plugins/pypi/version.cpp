#include "plugins/pypi/version.hpp"

#include <tuple>

#include <fmt/format.h>

#include "base/text.hpp"

namespace tfprov::pypi {
namespace {

void skip_separator(std::string_view& text) {
  if (!text.empty() && has(std::string_view("-_."), text[0])) text.remove_prefix(1);
}

/// Takes `[-_.]LABEL[-_.][N]` for the first of `labels` that is there, and gives the label and N.
std::optional<std::pair<std::string_view, uint64_t>> take_suffix(
    std::string_view& text, std::initializer_list<std::string_view> labels) {
  std::string_view rest = text;
  skip_separator(rest);
  for (const std::string_view label : labels) {
    if (!consume(rest, label)) continue;
    skip_separator(rest);
    const std::string_view digits = consume_while(rest, is_digit);
    const std::optional<uint64_t> number = digits.empty() ? 0 : parse_number(digits);
    if (!number) break;
    text = rest;
    return std::pair(label, *number);
  }
  return std::nullopt;
}

bool read_local(std::string_view text, std::vector<std::string>& local) {
  const std::string dotted = replace_all(replace_all(text, "-", "."), "_", ".");
  for (const std::string_view part : split(dotted, '.')) {
    if (!is_word(part, "")) return false;
    const std::optional<uint64_t> number = parse_number(part);
    local.push_back(number ? std::to_string(*number) : std::string(part));
  }
  return true;
}

/// A development release of a final version goes before that version's pre-releases.
auto suffix_key(const Version& v) {
  const char phase = v.pre ? v.pre->phase : v.dev && !v.post ? '0' : 'z';
  return std::tuple(phase, v.pre ? v.pre->number : 0, v.post.has_value(), v.post.value_or(0),
                    !v.dev, v.dev.value_or(0));
}

}  // namespace

std::optional<Version> Version::parse(std::string_view text) {
  const std::string folded = lower(trim(text));
  std::string_view rest = folded;
  consume(rest, "v");
  Version version;
  std::optional<uint64_t> number = parse_number(consume_while(rest, is_digit));
  if (number && consume(rest, "!")) {
    version.epoch = *number;
    number = parse_number(consume_while(rest, is_digit));
  }
  while (number && rest.size() > 1 && rest[0] == '.' && is_digit(rest[1])) {
    version.release.push_back(*number);
    rest.remove_prefix(1);
    number = parse_number(consume_while(rest, is_digit));
  }
  if (!number) return std::nullopt;
  version.release.push_back(*number);

  if (const auto pre =
          take_suffix(rest, {"alpha", "beta", "preview", "pre", "rc", "a", "b", "c"})) {
    version.pre = {pre->first[0] <= 'b' ? pre->first[0] : 'r', pre->second};
  }
  if (rest.size() > 1 && rest[0] == '-' && is_digit(rest[1])) {
    rest.remove_prefix(1);
    version.post = parse_number(consume_while(rest, is_digit));
  } else if (const auto post = take_suffix(rest, {"post", "rev", "r"})) {
    version.post = post->second;
  }
  if (const auto dev = take_suffix(rest, {"dev"})) version.dev = dev->second;
  const bool valid = consume(rest, "+") ? read_local(rest, version.local) : rest.empty();
  return valid ? std::optional(std::move(version)) : std::nullopt;
}

std::string Version::str() const {
  std::string text = epoch > 0 ? fmt::format("{}!", epoch) : "";
  text += fmt::to_string(fmt::join(release, "."));
  if (pre) text += fmt::format("{}{}{}", pre->phase, pre->phase == 'r' ? "c" : "", pre->number);
  if (post) text += fmt::format(".post{}", *post);
  if (dev) text += fmt::format(".dev{}", *dev);
  return local.empty() ? text : text + "+" + join(local, ".");
}

std::weak_ordering Version::compare_public(const Version& other) const {
  if (epoch != other.epoch) return epoch <=> other.epoch;
  for (size_t i = 0; i < std::max(release.size(), other.release.size()); ++i) {
    const uint64_t mine = i < release.size() ? release[i] : 0;
    const uint64_t theirs = i < other.release.size() ? other.release[i] : 0;
    if (mine != theirs) return mine <=> theirs;
  }
  return suffix_key(*this) <=> suffix_key(other);
}

std::weak_ordering Version::operator<=>(const Version& other) const {
  if (const std::weak_ordering order = compare_public(other); std::is_neq(order)) return order;
  // Words go before numbers, and a shorter number before a longer.
  const auto key = [](const std::string& part) {
    return std::pair<size_t, std::string_view>(
        std::ranges::all_of(part, is_digit) ? part.size() : 0, part);
  };
  return std::lexicographical_compare_three_way(
      local.begin(), local.end(), other.local.begin(), other.local.end(),
      [&](const auto& a, const auto& b) { return key(a) <=> key(b); });
}

}  // namespace tfprov::pypi
