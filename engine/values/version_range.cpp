#include "engine/values/version_range.hpp"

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
  if (has(text, '+')) {
    range.label_ = trim(cut(text, "+").second);
    text = cut(text, "+").first;
    if (!range.label_->empty() && !is_word(*range.label_, ".*")) return std::nullopt;
  }
  if (trim(text) == "*") return range;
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

std::string_view build_label(std::string_view version) {
  return cut(version, "+").second;
}

bool VersionRange::contains(std::string_view version) const {
  return (!label_ || glob_match(*label_, build_label(version))) &&
         has_numbers(release_numbers(version));
}

std::vector<VersionRange::Numbers> VersionRange::edges(const VersionRange& other) const {
  std::vector<Numbers> found{{0}};
  for (const VersionRange* range : {this, &other}) {
    for (const Bound& bound : range->bounds_) {
      found.insert(found.end(), 2, bound.numbers);
      ++found.back().back();
    }
  }
  std::ranges::sort(found);
  return found;
}

bool VersionRange::meets(const VersionRange& other) const {
  if (label_ && other.label_ && !glob_match(*label_, *other.label_) &&
      !glob_match(*other.label_, *label_))
    return false;
  return std::ranges::any_of(edges(other), [&](const Numbers& edge) {
    return has_numbers(edge) && other.has_numbers(edge);
  });
}

bool VersionRange::within(const VersionRange& other) const {
  if (other.label_ && !(label_ && glob_match(*other.label_, *label_))) return false;
  return std::ranges::all_of(edges(other), [&](const Numbers& edge) {
    return !has_numbers(edge) || other.has_numbers(edge);
  });
}

bool VersionRange::outlasts(const VersionRange& other) const {
  bool later = false;
  for (const Numbers& edge : edges(other))
    later = !other.has_numbers(edge) && (later || has_numbers(edge));
  return later;
}

bool VersionRange::has_numbers(const Numbers& numbers) const {
  return std::ranges::all_of(bounds_, [&](const Bound& bound) {
    std::vector<uint64_t> front = numbers;
    front.resize(bound.numbers.size());
    return front < bound.numbers ? bound.below : front == bound.numbers ? bound.equal : bound.above;
  });
}

}  // namespace tfprov
