#include "plugins/conda/version.hpp"

#include <tuple>

#include "base/text.hpp"

namespace tfprov::conda {
namespace {

using Atom = Version::Atom;
using Segment = Version::Segment;

Segment parse_segment(std::string_view text) {
  Segment atoms;
  if (!is_digit(text[0])) atoms.emplace_back();
  while (!text.empty()) {
    const bool numeric = is_digit(text[0]);
    const bool star = text[0] == '*';
    std::string_view run =
        consume_while(text, [&](char c) { return is_digit(c) == numeric && (c == '*') == star; });
    if (numeric) consume_while(run, [](char c) { return c == '0'; });
    atoms.push_back({numeric         ? Atom::Kind::Number
                     : run == "dev"  ? Atom::Kind::Dev
                     : run == "post" ? Atom::Kind::Post
                                     : Atom::Kind::Word,
                     std::string(run)});
  }
  return atoms;
}

bool append_segments(std::string text, Version::Segments& segments) {
  // A final underscore is a letter, as in OpenSSL's 1.0.1_, which sorts before 1.0.1a.
  if (text.empty()) return false;
  std::replace(text.begin(), text.end() - 1, '_', '.');
  for (const std::string_view part : split(text, '.')) {
    if (!is_word(part, "*_")) return false;
    segments.push_back(parse_segment(part));
  }
  return true;
}

std::weak_ordering compare(const Atom& a, const Atom& b) {
  if (a.kind != b.kind) return a.kind <=> b.kind;
  if (a.kind == Atom::Kind::Number && a.text.size() != b.text.size())
    return a.text.size() <=> b.text.size();
  return a.text <=> b.text;
}

/// The item at `index`, where a missing one counts as zero.
template <class Item>
const Item& padded(const std::vector<Item>& items, size_t index) {
  static const Item kZero{};
  return index < items.size() ? items[index] : kZero;
}

template <class Item>
std::weak_ordering compare(const std::vector<Item>& a, const std::vector<Item>& b,
                           size_t count = SIZE_MAX) {
  for (size_t i = 0; i < std::min(count, std::max(a.size(), b.size())); ++i) {
    if (const auto order = compare(padded(a, i), padded(b, i)); std::is_neq(order)) return order;
  }
  return std::weak_ordering::equivalent;
}

bool has_prefix(const Version::Segments& segments, const Version::Segments& prefix) {
  const size_t last = prefix.size() - 1;
  const Segment& own = padded(segments, last);
  const size_t last_atom = prefix[last].size() - 1;
  const Atom& mine = padded(own, last_atom);
  const Atom& theirs = prefix[last][last_atom];
  return std::is_eq(compare(segments, prefix, last)) &&
         std::is_eq(compare(own, prefix[last], last_atom)) && mine.kind == theirs.kind &&
         (theirs.kind == Atom::Kind::Word ? mine.text.starts_with(theirs.text)
                                          : mine.text == theirs.text);
}

}  // namespace

std::optional<Version> Version::parse(std::string_view text) {
  Version version;
  version.text_ = trim(text);
  std::string folded = lower(version.text_);
  if (!has(folded, '_')) std::ranges::replace(folded, '-', '_');
  std::string_view rest = folded;
  std::string_view epoch = "0";
  if (has(rest, '!')) std::tie(epoch, rest) = cut(rest, "!");
  const auto [main, local] = cut(rest, "+");
  const bool valid = parse_number(epoch) && append_segments(std::string(epoch), version.main_) &&
                     append_segments(std::string(main), version.main_) &&
                     (!has(rest, '+') || append_segments(std::string(local), version.local_));
  return valid ? std::optional(std::move(version)) : std::nullopt;
}

std::weak_ordering Version::operator<=>(const Version& other) const {
  const std::weak_ordering order = compare(main_, other.main_);
  return std::is_neq(order) ? order : compare(local_, other.local_);
}

bool Version::starts_with(const Version& prefix) const {
  if (prefix.local_.empty()) return has_prefix(main_, prefix.main_);
  return std::is_eq(compare(main_, prefix.main_)) && has_prefix(local_, prefix.local_);
}

bool Version::compatible_with(const Version& base) const {
  return *this >= base && has_prefix(main_, {base.main_.begin(), base.main_.end() - 1});
}

}  // namespace tfprov::conda
