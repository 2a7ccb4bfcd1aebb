#pragma once

#include "plugins/pypi/version.hpp"

namespace tfprov::pypi {

/// PEP 440 specifiers joined by commas. With none, every version matches.
class Specifiers {
 public:
  static std::optional<Specifiers> parse(std::string_view text);
  /// Also takes the slips of published metadata: `>=1.9.*`, `!=3.0*`, a bare `1.0`, stray commas
  /// and quotes.
  static std::optional<Specifiers> parse_published(std::string_view text);

  /// Pre-releases match like any other version; whether to prefer them is the caller's policy.
  bool contains(const Version& version) const;
  bool is_any() const { return clauses_.empty(); }
  bool names_prerelease() const;
  /// Whether it allows one version only, by `==` or `===`.
  bool is_pin() const;

 private:
  struct Clause {
    std::string sign;
    std::string text;
    Version version;
    bool wildcard;

    static std::optional<Clause> parse(std::string_view text);
    bool contains(const Version& candidate) const;
  };

  std::vector<Clause> clauses_;
};

}  // namespace tfprov::pypi
