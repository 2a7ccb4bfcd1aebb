#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tfprov {

/// The leading numbers of a version in any package format: 1.3.0rc1 gives 1, 3, 0.
std::vector<uint64_t> release_numbers(std::string_view version);

/// Versions as `stack:` and the catalog write them: `1.3`, `>=2.4,<2.11` or `*`.
/// A bound covers everything that starts with it, so 1.3 has 1.3.1 and `<=2.4` has 2.4.4.
class VersionRange {
 public:
  VersionRange() = default;
  static std::optional<VersionRange> parse(std::string_view text);

  bool contains(std::string_view version) const;
  bool is_any() const { return bounds_.empty(); }
  const std::string& text() const { return text_; }

 private:
  struct Bound {
    std::vector<uint64_t> numbers;
    bool below, equal, above;  // Which sides are inside.
  };

  std::string text_ = "*";
  std::vector<Bound> bounds_;
};

}  // namespace tfprov
