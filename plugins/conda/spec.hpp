#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "plugins/conda/version.hpp"

namespace tfprov::conda {

/// Such as `>=1.5,<2|3.1.*`.
using VersionSpec = std::function<bool(const Version&)>;

std::optional<VersionSpec> parse_version_spec(std::string_view text);

/// Such as `numpy >=1.5 py27*`, `numpy=1.5` or `conda-forge::numpy[build=py27*]` (CEP 29), with the
/// keys `when`, `extras` and `flags` of CEPs 43 to 45.
struct MatchSpec {
  std::string channel{};
  std::string name{};
  VersionSpec version{};  // Empty for any.
  std::string build{};    // A pattern; empty for any.

  VersionSpec build_number{};  // Empty for any.
  Strings flags{};             // Patterns, each of which the package must have.
  Strings extras{};
  /// It applies if all the specs of one of these lists are met, and always if there are no lists.
  std::vector<std::vector<MatchSpec>> when{};
  std::string text{};  // As it was written.

  static std::optional<MatchSpec> parse(std::string_view text);

  bool is_any() const { return !version && build.empty() && !build_number && flags.empty(); }
  bool matches(const Version& candidate, std::string_view candidate_build) const;
};

/// The name at the front of a record's dependency, without parsing the rest.
std::string_view dependency_name(std::string_view spec);

/// The name in `name-version-build`, with or without an ending.
std::string package_name_of(std::string_view file);

}  // namespace tfprov::conda
