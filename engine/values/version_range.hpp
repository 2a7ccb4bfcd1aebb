#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tfprov {

/// The leading numbers of a version in any package format: 1.3.0rc1 gives 1, 3, 0.
std::vector<uint64_t> release_numbers(std::string_view version);

/// What follows the `+` of a version: cu118 in 2.1.0+cu118.
std::string_view build_label(std::string_view version);

/// Versions as `stack:` and the catalog write them: `1.3`, `>=2.4,<2.11` or `*`.
/// A bound covers everything that starts with it, so 1.3 has 1.3.1 and `<=2.4` has 2.4.4.
/// After a `+` comes a pattern for the label of a build, as in `2.5+cu*`; `2.5+` has no label.
class VersionRange {
 public:
  VersionRange() = default;
  static std::optional<VersionRange> parse(std::string_view text);

  bool contains(std::string_view version) const;
  /// Whether some version is in both.
  bool meets(const VersionRange& other) const;
  /// Whether `other` has every version that this has.
  bool within(const VersionRange& other) const;
  /// Whether it has a version later than all of `other`'s.
  bool outlasts(const VersionRange& other) const;
  bool is_any() const { return bounds_.empty() && !label_; }
  /// The pattern after the `+`.
  const std::optional<std::string>& label() const { return label_; }
  const std::string& text() const { return text_; }

 private:
  struct Bound {
    std::vector<uint64_t> numbers;
    bool below, equal, above;  // Which sides are inside.
  };

  using Numbers = std::vector<uint64_t>;

  bool has_numbers(const Numbers& numbers) const;
  /// The versions, in order, at which this range or `other` may begin or end.
  std::vector<Numbers> edges(const VersionRange& other) const;

  std::string text_ = "*";
  std::vector<Bound> bounds_;
  std::optional<std::string> label_;
};

}  // namespace tfprov
