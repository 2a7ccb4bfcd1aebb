#include "plugins/pypi/specifier.hpp"

#include "base/text.hpp"

namespace tfprov::pypi {
namespace {

bool is_sign(char c) {
  return has(std::string_view("<>=!~"), c);
}

bool shares_release(Version candidate, const Version& prefix, size_t parts) {
  candidate.release.resize(parts);
  return candidate.epoch == prefix.epoch &&
         std::equal(candidate.release.begin(), candidate.release.end(), prefix.release.begin());
}

/// `<V` leaves out the pre-releases of V, unless V is one.
bool is_below(const Version& candidate, Version bound) {
  if (!bound.is_prerelease()) bound.dev = 0;
  return candidate < bound;
}

/// `>V` leaves out the local versions of V, and its post-releases unless V is one.
bool is_above(Version candidate, const Version& bound) {
  if (candidate.post && !bound.post && !bound.dev) candidate.post = candidate.dev = std::nullopt;
  return std::is_gt(candidate.compare_public(bound));
}

std::string repair(std::string_view clause) {
  std::string sign(consume_while(clause, is_sign));
  clause = trim(clause);
  if (sign.empty() || sign == "=") sign = "==";
  if (!clause.ends_with('*')) return sign.append(clause);
  if (sign == ">") sign = ">=";
  const std::string_view stem = trim(clause, ".*");
  return stem.empty() ? ""
                      : sign.append(stem).append(
                            sign.starts_with("==") || sign.starts_with("!=") ? ".*" : "");
}

}  // namespace

std::optional<Specifiers::Clause> Specifiers::Clause::parse(std::string_view text) {
  const std::string sign(consume_while(text, is_sign));
  text = trim(text);
  const bool wildcard = text.ends_with(".*");
  const std::optional<Version> version =
      Version::parse(text.substr(0, text.size() - (wildcard ? 2 : 0)));
  if (sign == "===" && !text.empty())
    return Clause{sign, lower(text), version.value_or(Version{}), false};
  if (!version) return std::nullopt;
  const bool is_plain = !version->is_prerelease() && !version->post && version->local.empty();
  const bool valid = sign == "==" || sign == "!="
                         ? !wildcard || is_plain
                         : !wildcard && version->local.empty() &&
                               (sign == "~=" ? version->release.size() > 1
                                             : has(Strings{"<", "<=", ">", ">="}, sign));
  return valid ? std::optional(Clause{sign, "", *version, wildcard}) : std::nullopt;
}

bool Specifiers::Clause::contains(const Version& candidate) const {
  if (sign == "===") return candidate.str() == text;
  if (sign == "<") return is_below(candidate, version);
  if (sign == ">") return is_above(candidate, version);
  const std::weak_ordering order = candidate.compare_public(version);
  if (sign == "<=") return std::is_lteq(order);
  if (sign == ">=") return std::is_gteq(order);
  if (sign == "~=")
    return std::is_gteq(order) && shares_release(candidate, version, version.release.size() - 1);
  const bool equal =
      wildcard ? shares_release(candidate, version, version.release.size())
               : std::is_eq(order) && (version.local.empty() || candidate.local == version.local);
  return equal == (sign == "==");
}

std::optional<Specifiers> Specifiers::parse(std::string_view text) {
  Specifiers specifiers;
  for (const std::string_view part : words(text, ",")) {
    if (trim(part).empty()) continue;
    std::optional<Clause> clause = Clause::parse(trim(part));
    if (!clause) return std::nullopt;
    specifiers.clauses_.push_back(std::move(*clause));
  }
  return specifiers;
}

std::optional<Specifiers> Specifiers::parse_published(std::string_view text) {
  Strings clauses;
  const std::string unquoted = replace_all(replace_all(text, "'", ""), "\"", "");
  for (const std::string_view part : words(unquoted, ",")) {
    if (!trim(part).empty()) clauses.push_back(repair(trim(part)));
  }
  return parse(join(clauses, ","));
}

bool Specifiers::contains(const Version& version) const {
  return std::ranges::all_of(clauses_,
                             [&](const Clause& clause) { return clause.contains(version); });
}

bool Specifiers::names_prerelease() const {
  return std::ranges::any_of(clauses_, [](const Clause& clause) {
    return clause.sign != "!=" && clause.version.is_prerelease();
  });
}

bool Specifiers::is_pin() const {
  return std::ranges::any_of(clauses_, [](const Clause& clause) {
    return clause.sign.starts_with("==") && !clause.wildcard;
  });
}

}  // namespace tfprov::pypi
