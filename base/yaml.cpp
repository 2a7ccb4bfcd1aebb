#include "base/yaml.hpp"

#include <set>
#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

namespace tfprov {
namespace {

constexpr size_t kMostValues = 100'000;
constexpr int kMostDepth = 32;
constexpr size_t kBytesPerValue = 100;  // A longer text counts as several values.

Location locate(const YAML::Mark& mark, const std::string& file) {
  return {file, mark.line + 1, mark.column + 1};
}

/// Copies yaml-cpp's graph into a tree, which aliases could otherwise make endless.
Yaml convert(const YAML::Node& node, const std::string& file, int depth, size_t& values) {
  Yaml value{.flow = node.Style() == YAML::EmitterStyle::Flow, .where = locate(node.Mark(), file)};
  values += 1 + (node.IsScalar() ? node.Scalar().size() / kBytesPerValue : 0);
  if (values > kMostValues || depth > kMostDepth) {
    fail_at(
        value.where, "the file is too large or too deeply nested",
        fmt::format("keep to {} values and {} levels, aliases expanded", kMostValues, kMostDepth));
  }
  if (node.IsScalar()) {
    value.kind = Yaml::Kind::Text;
    value.scalar = node.Scalar();
    if (has(value.scalar, '\0')) fail_at(value.where, "this text has a NUL", "remove it");
  } else if (node.IsSequence()) {
    value.kind = Yaml::Kind::List;
    for (const auto& item : node) value.children.push_back(convert(item, file, depth + 1, values));
  } else if (node.IsMap()) {
    value.kind = Yaml::Kind::Map;
    std::set<std::string> seen;
    for (const auto& pair : node) {
      const Yaml key = convert(pair.first, file, depth + 1, values);
      Yaml& member = value.children.emplace_back(convert(pair.second, file, depth + 1, values));
      member.key = key.text();
      member.key_where = key.where;
      if (!member) member.where = key.where;
      if (!seen.insert(member.key).second) {
        fail_at(key.where, fmt::format("`{}` is given twice", member.key), "merge the two");
      }
    }
  }
  return value;
}

/// Where a document goes on after its end, as at a stray comma, yaml-cpp finds empty ones for ever.
void refuse_endless_documents(const std::string& text) {
  struct Starts final : YAML::EventHandler {
    int last = -1;

    void OnDocumentStart(const YAML::Mark& mark) override {
      if (std::exchange(last, mark.pos) == mark.pos)
        throw YAML::ParserException(mark, "this stands outside any list or map");
    }
    // clang-format off
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
    void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
    void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
    void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnMapEnd() override {}
    // clang-format on
  } starts;
  std::istringstream stream(text);
  for (YAML::Parser parser(stream); parser.HandleNextDocument(starts);) {
  }
}

/// A no-break space, as pasted from a web page, looks like the space that YAML needs and is none.
void refuse_no_break_spaces(std::string_view text, const std::string& file) {
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const size_t at = line.find("\xC2\xA0");
    const std::string_view before = trim(line.substr(0, at));
    if (at == std::string_view::npos || before.find_first_of("#'\"") != std::string_view::npos)
      continue;
    if (before.empty() || before == "-" || before.ends_with(':')) {
      fail_at({file, number, static_cast<int>(at) + 1}, "this is a no-break space",
              "replace it with an ordinary space");
    }
  }
}

std::string syntax_remedy(const std::string& text, const YAML::Exception& error) {
  const auto lines = split(text, '\n');
  const auto number = static_cast<size_t>(error.mark.line);
  const std::string_view line = number < lines.size() ? lines[number] : "";
  if (has(line, '\t')) return "indent with spaces, not tabs";
  if (contains(text, "```")) return "remove the lines of backticks, which are Markdown's";
  if (has(trim(line), '\r')) return "save the file with LF or CRLF line ends, not CR alone";
  if (line.find_first_of("*<>!@[") != std::string_view::npos) {
    return R"(put a value with *, <, >, !, @ or [ in quotes, as in "*" or ">=2.4,<2.11")";
  }
  return "check the indentation, quotes and brackets on this line and the one before";
}

[[noreturn]] void wrong_shape(const Yaml& value, std::string_view expected, std::string remedy) {
  const std::string subject = value.key.empty() ? "this" : fmt::format("`{}`", value.key);
  fail_at(value.where, fmt::format("{} must be {}", subject, expected), std::move(remedy));
}

}  // namespace

Yaml Yaml::parse(const std::string& text, const std::string& file) {
  refuse_no_break_spaces(text, file);
  try {
    refuse_endless_documents(text);
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.empty()) return {.where = {file, 1, 1}};
    if (documents.size() > 1) {
      fail_at(locate(documents[1].Mark(), file), "a second YAML document starts here",
              "remove the `---` before it, or line its indentation up with the first key");
    }
    size_t values = 0;
    return convert(documents[0], file, 0, values);
  } catch (const YAML::Exception& error) {
    fail_at(locate(error.mark, file), "this is not valid YAML: " + error.msg,
            syntax_remedy(text, error));
  }
}

std::string Yaml::pack() const {
  std::string packed =
      fmt::format("{}{}\1{}\1{}\1", static_cast<int>(kind), key, scalar, children.size());
  for (const Yaml& child : children) packed += child.pack();
  return packed;
}

Yaml Yaml::unpack(std::string_view& packed) {
  const auto field = [&] {
    const auto [text, rest] = cut(packed, "\1");
    packed = rest;
    return text;
  };
  const std::string_view head = field();
  Yaml value{.kind = static_cast<Kind>(head[0] - '0'),
             .scalar = std::string(field()),
             .key = std::string(head.substr(1))};
  const uint64_t count = parse_number(field()).value_or(0);
  value.children.reserve(count);
  for (uint64_t i = 0; i < count; ++i) value.children.push_back(unpack(packed));
  return value;
}

const std::string& Yaml::text() const {
  if (kind != Kind::Text) {
    wrong_shape(*this, "a single value", "write one value, in quotes if it has `:`, `[` or `{`");
  }
  return scalar;
}

bool Yaml::flag() const {
  bool value = false;
  if (*this && !YAML::convert<bool>::decode(YAML::Node(text()), value)) {
    wrong_shape(*this, "true or false", "write one of those");
  }
  return value;
}

uint64_t Yaml::number() const {
  const std::optional<uint64_t> value = parse_number(text());
  if (!value) wrong_shape(*this, "a whole number", "write digits only");
  return *value;
}

std::vector<Yaml> Yaml::list() const {
  if (kind == Kind::List || kind == Kind::Empty) return children;
  return {*this};
}

Strings Yaml::texts() const {
  Strings result;
  for (const Yaml& item : list()) result.push_back(item.text());
  return result;
}

const std::vector<Yaml>& Yaml::members() const {
  if (kind != Kind::Map && kind != Kind::Empty) {
    wrong_shape(*this, "`key: value` pairs",
                "write one pair on each line, with a space after the colon and no dash");
  }
  return children;
}

const Yaml& Yaml::only(const Strings& keys) const {
  std::set<std::string> seen;
  for (const Yaml& member : members()) {
    if (!has(keys, lower(member.key))) {
      fail_at(member.key_where, fmt::format("unknown key `{}`", member.key),
              suggest(member.key, keys));
    }
    if (!seen.insert(lower(member.key)).second) {
      fail_at(member.key_where, fmt::format("`{}` is given twice", member.key), "merge the two");
    }
  }
  return *this;
}

const Yaml& Yaml::operator[](std::string_view name) const {
  static const Yaml kNothing;
  for (const Yaml& member : members()) {
    if (lower(member.key) == name) return member;
  }
  return kNothing;
}

const Yaml& Yaml::need(std::string_view name) const {
  const Yaml& member = (*this)[name];
  if (!member) fail_at(where, fmt::format("`{}` is missing", name), "add it here");
  return member;
}

std::string Yaml::text_or(const std::string& fallback) const {
  return *this ? text() : fallback;
}

std::string suggest(std::string_view word, const Strings& known) {
  if (const auto close = nearest(word, known)) return fmt::format("did you mean `{}`?", *close);
  return "use one of: " + join(known, ", ");
}

}  // namespace tfprov
