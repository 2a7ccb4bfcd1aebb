#include "engine/catalog/version_range.hpp"

#include "base/text.hpp"

namespace tfprov {

std::vector<uint64_t> release_numbers(std::string_view version) {
  std::vector<uint64_t> numbers;
  while (const auto number = parse_number(consume_while(version, is_digit))) {
    numbers.push_back(*number);
    if (!consume(version, ".")) break;
  }
  return numbers;
}

std::optional<VersionRange> VersionRange::parse(std::string_view text) {
  VersionRange range;
  range.text_ = trim(text);
  if (range.text_ == "*") return range;
  for (std::string_view part : split(text, ',')) {
    part = trim(part);
    const std::string_view sign =
        consume_while(part, [](char c) { return has(std::string_view("<>=!"), c); });
    part = trim(part);
    if (part.ends_with(".*") || part.ends_with(".x")) part.remove_suffix(2);
    const std::vector<uint64_t> numbers = release_numbers(part);
    if (!has(Strings{"", "=", "==", "!=", "<", "<=", ">", ">="}, sign) ||
        !std::ranges::all_of(split(part, '.'),
                             [](auto n) { return parse_number(n).has_value(); })) {
      return std::nullopt;
    }
    const bool unequal = sign == "!=";
    range.bounds_.push_back({.numbers = numbers,
                             .below = unequal || has(sign, '<'),
                             .equal = !unequal && (sign.empty() || has(sign, '=')),
                             .above = unequal || has(sign, '>')});
  }
  return range;
}

bool VersionRange::contains(std::string_view version) const {
  const std::vector<uint64_t> numbers = release_numbers(version);
  return std::ranges::all_of(bounds_, [&](const Bound& bound) {
    std::vector<uint64_t> front = numbers;
    front.resize(bound.numbers.size());
    return front < bound.numbers ? bound.below : front == bound.numbers ? bound.equal : bound.above;
  });
}

}  // namespace tfprov
