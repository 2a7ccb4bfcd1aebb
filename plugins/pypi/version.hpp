#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tfprov::pypi {

/// A PEP 440 version.
struct Version {
  struct Pre {
    char phase;  // 'a', 'b' or 'r', which sort as they should.
    uint64_t number;
  };

  uint64_t epoch = 0;
  std::vector<uint64_t> release{};
  std::optional<Pre> pre{};
  std::optional<uint64_t> post{};
  std::optional<uint64_t> dev{};
  std::vector<std::string> local{};  // Numbers have no leading zeros.

  static std::optional<Version> parse(std::string_view text);

  /// The normal form.
  std::string str() const;
  bool is_prerelease() const { return pre || dev; }

  std::weak_ordering compare_public(const Version& other) const;
  std::weak_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }
};

}  // namespace tfprov::pypi
