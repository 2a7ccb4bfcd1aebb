#include "plugins/conda/spec.hpp"

#include <regex>
#include <tuple>

#include "base/text.hpp"

namespace tfprov::conda {
namespace {

constexpr std::string_view kOperatorCharacters = "<>=!~";
constexpr int kMostNesting = 32;

std::optional<VersionSpec> parse_regex(std::string_view text) {
  try {
    return [pattern = std::regex(text.begin(), text.end())](const Version& v) {
      return std::regex_match(v.text(), pattern);
    };
  } catch (const std::regex_error&) {
    return std::nullopt;
  }
}

std::optional<VersionSpec> parse_constraint(std::string_view text) {
  const std::string sign(consume_while(text, [](char c) { return has(kOperatorCharacters, c); }));
  const bool equality = sign.empty() || sign == "=" || sign == "==";
  if (text == "*" && (equality || sign == ">=")) return [](const Version&) { return true; };
  std::string_view stem = text;
  while (stem.ends_with('*')) stem.remove_suffix(stem.ends_with(".*") ? 2 : 1);
  if (sign.empty() && has(stem, '*')) {
    return
        [pattern = std::string(text)](const Version& v) { return glob_match(pattern, v.text()); };
  }
  const bool starred = stem.size() < text.size();
  const bool as_prefix = sign == "=" || (starred && (equality || sign == "!="));
  const std::optional<Version> parsed =
      Version::parse(as_prefix || text.ends_with(".*") ? stem : text);
  if (!parsed) return std::nullopt;
  const Version& bound = *parsed;

  if (as_prefix)
    return [bound, equality](const Version& v) { return v.starts_with(bound) == equality; };
  if (equality || sign == "!=")
    return [bound, equality](const Version& v) { return (v == bound) == equality; };
  if (sign == "~=" && !starred)
    return [bound](const Version& v) { return v.compatible_with(bound); };
  if (sign == "<") return [bound](const Version& v) { return v < bound; };
  if (sign == "<=") return [bound](const Version& v) { return v <= bound; };
  if (sign == ">") return [bound](const Version& v) { return v > bound; };
  if (sign == ">=") return [bound](const Version& v) { return v >= bound; };
  return std::nullopt;
}

std::optional<VersionSpec> parse_list(std::string_view& text, char joiner, int depth);

std::optional<VersionSpec> parse_operand(std::string_view& text, int depth) {
  if (consume(text, "(")) {
    auto inner = depth < kMostNesting ? parse_list(text, '|', depth + 1) : std::nullopt;
    return consume(text, ")") ? inner : std::nullopt;
  }
  if (text.starts_with('^') && has(text, '$')) {
    const std::string_view pattern = text.substr(0, text.find('$') + 1);
    text.remove_prefix(pattern.size());
    return parse_regex(pattern);
  }
  return parse_constraint(
      consume_while(text, [](char c) { return c != '|' && c != ',' && c != ')'; }));
}

/// Alternatives joined by `|`, or the tighter `,` that each of them is made of.
std::optional<VersionSpec> parse_list(std::string_view& text, char joiner, int depth) {
  std::vector<VersionSpec> parts;
  do {
    auto part = joiner == '|' ? parse_list(text, ',', depth) : parse_operand(text, depth);
    if (!part) return std::nullopt;
    parts.push_back(std::move(*part));
  } while (consume(text, {&joiner, 1}));
  if (parts.size() == 1) return std::move(parts[0]);
  return [parts = std::move(parts), joiner](const Version& v) {
    const auto holds = [&](const VersionSpec& part) { return part(v); };
    return joiner == '|' ? std::ranges::any_of(parts, holds) : std::ranges::all_of(parts, holds);
  };
}

/// Drops the blanks that do not part a version from a build.
std::string tighten(std::string_view text) {
  std::string tight;
  for (const std::string_view word : words(text)) {
    const bool joins = tight.empty() || has(std::string_view("<>=!~,|("), tight.back()) ||
                       has(std::string_view(",|)"), word[0]);
    tight.append(joins ? "" : " ").append(word);
  }
  return tight;
}

/// Splits `>=1 py27`, `1.8=py27`, `=1.8=py27` and `==1.8=py27`.
std::pair<std::string, std::string> split_version_and_build(std::string_view text) {
  const std::string tight = tighten(text);
  size_t at = tight.find(' ');
  const size_t sign = tight.rfind('=');
  if (at == std::string::npos && sign != std::string::npos && sign > 0 &&
      !has(std::string_view("<>=!~,|("), tight[sign - 1])) {
    at = sign;
  }
  if (at == std::string::npos) return {tight, ""};
  // With a build, `=1.8` is exact.
  const size_t begin = tight.starts_with('=') && !tight.starts_with("==") ? 1 : 0;
  return {tight.substr(begin, at - begin), tight.substr(at + 1)};
}

using Conditions = std::vector<std::vector<MatchSpec>>;
constexpr size_t kMostAlternatives = 64;

std::optional<Conditions> parse_conditions(std::string_view& text, int depth);

/// A spec, or conditions in parentheses.
std::optional<Conditions> parse_condition(std::string_view& text, int depth) {
  text = trim(text);
  if (consume(text, "(")) {
    auto inner = depth < kMostNesting ? parse_conditions(text, depth + 1) : std::nullopt;
    text = trim(text);
    return consume(text, ")") ? inner : std::nullopt;
  }
  int brackets = 0;
  const std::string_view written = consume_while(text, [&](char c) {
    brackets += c == '[' ? 1 : c == ']' ? -1 : 0;
    return brackets > 0 || (c != ' ' && c != ')');
  });
  std::optional<MatchSpec> spec =
      written.contains("when=") ? std::nullopt : MatchSpec::parse(written);
  if (!spec || !spec->when.empty()) return std::nullopt;
  Conditions one(1);
  one[0].push_back(std::move(*spec));
  return one;
}

/// Multiplies `and` and `or` out.
std::optional<Conditions> parse_conditions(std::string_view& text, int depth) {
  const auto next_is = [&](std::string_view word) {
    text = trim(text);
    return consume(text, word);
  };
  Conditions any;
  do {
    Conditions all(1);
    do {
      const std::optional<Conditions> part = parse_condition(text, depth);
      if (!part || any.size() + all.size() * part->size() > kMostAlternatives) return std::nullopt;
      for (const std::vector<MatchSpec>& front : std::exchange(all, {})) {
        for (const std::vector<MatchSpec>& back : *part) all.emplace_back(front).append_range(back);
      }
    } while (next_is("and"));
    any.append_range(std::move(all));
  } while (next_is("or"));
  return any;
}

/// Reads `version='>=1,<2', build=py*, extras=[a, b]`.
bool read_brackets(std::string_view text, std::string& version, std::string& build,
                   MatchSpec& spec) {
  while (!(text = trim(text, " ,")).empty()) {
    const std::string_view key = trim(consume_while(text, [](char c) { return c != '='; }));
    if (!consume(text, "=")) return false;
    text = trim(text);
    const char end = consume(text, "'")    ? '\''
                     : consume(text, "\"") ? '"'
                     : consume(text, "[")  ? ']'
                                           : ',';
    std::string_view value = consume_while(text, [&](char c) { return c != end; });
    consume(text, {&end, 1});
    if (key == "version" || key == "build") {
      (key == "version" ? version : build) = value;
    } else if (key == "extras" || key == "flags") {
      for (const std::string_view name : words(value, " ,'\""))
        (key == "extras" ? spec.extras : spec.flags).emplace_back(name);
    } else if (key == "build_number") {
      spec.build_number = parse_version_spec(value).value_or(nullptr);
      if (!spec.build_number) return false;
    } else if (auto when = key == "when" ? parse_conditions(value, 0) : std::nullopt;
               when && value.empty()) {
      spec.when = std::move(*when);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<VersionSpec> parse_version_spec(std::string_view text) {
  const std::string tight = tighten(text);
  std::string_view rest = tight;
  std::optional<VersionSpec> spec = parse_list(rest, '|', 0);
  return rest.empty() ? spec : std::nullopt;
}

std::string_view dependency_name(std::string_view spec) {
  return consume_while(spec,
                       [](char c) { return is_alnum(c) || c == '-' || c == '_' || c == '.'; });
}

std::optional<MatchSpec> MatchSpec::parse(std::string_view text) {
  text = trim(text);
  MatchSpec spec{.text = std::string(text)};
  if (contains(cut(text, "[").first, "::")) std::tie(spec.channel, text) = cut(text, "::");
  spec.name = lower(dependency_name(text));
  text.remove_prefix(spec.name.size());
  std::string_view brackets;
  if (text.ends_with(']')) std::tie(text, brackets) = cut(text.substr(0, text.size() - 1), "[");
  if (!text.empty() && text[0] != ' ' && !has(kOperatorCharacters, text[0])) return std::nullopt;

  auto [version, build] = split_version_and_build(text);
  if (spec.name.empty() || !read_brackets(brackets, version, build, spec) ||
      !(build.empty() || is_word(build, "_.*+-"))) {
    return std::nullopt;
  }
  if (build != "*") spec.build = build;
  if (version.empty() || version == "*") return spec;
  spec.version = parse_version_spec(version).value_or(nullptr);
  return spec.version ? std::optional(std::move(spec)) : std::nullopt;
}

bool MatchSpec::matches(const Version& candidate, std::string_view candidate_build) const {
  return (build.empty() || glob_match(build, candidate_build)) && (!version || version(candidate));
}

std::string package_name_of(std::string_view file) {
  for (int field = 0; field < 2; ++field) file = file.substr(0, file.rfind('-'));
  return std::string(file);
}

}  // namespace tfprov::conda
