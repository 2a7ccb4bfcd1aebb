#include "engine/manifest/editor.hpp"

#include <utility>

#include <fmt/core.h>

namespace tfprov {
namespace {

using Kind = Yaml::Kind;

std::string as_scalar(const std::string& text) {
  if (is_word(text, "._-=<>!~/+*") && is_alnum(text[0]) && lower(text) != "null") return text;
  return "'" + replace_all(text, "'", "''") + "'";
}

/// An emptied section and a missing value count as the same.
bool same_content(const Yaml& a, const Yaml& b) {
  return a.key == b.key && a.scalar == b.scalar &&
         std::ranges::equal(a.children, b.children, same_content);
}

Yaml* member_of(Yaml& map, std::string_view key) {
  const auto found =
      std::ranges::find_if(map.children, [&](const Yaml& m) { return lower(m.key) == key; });
  return found == map.children.end() ? nullptr : &*found;
}

}  // namespace

ManifestEditor::ManifestEditor(const std::string& text, std::string file)
    : mark_(text.starts_with("\xEF\xBB\xBF") ? text.substr(0, 3) : ""),
      text_(text.substr(mark_.size())),
      file_(std::move(file)),
      newline_(contains(text_, "\r\n") ? "\r\n" : "\n"),
      root_(Yaml::parse(text_, file_)) {
  if (has(text_, '\0')) fail();
}

void ManifestEditor::put_item(const std::string& section, const std::string& entry,
                              const NameOf& name_of) {
  Yaml item{.kind = Kind::Text, .scalar = entry};
  const std::string name = name_of(item);
  Yaml& list = section_to_change(section, Kind::List);
  for (Yaml& present : list.children) {
    if (present && name_of(present) == name) return replace(present, entry);
  }
  append(list, std::move(item), as_scalar(entry));
}

void ManifestEditor::put_member(const std::string& section, const std::string& key,
                                const std::string& value) {
  Yaml* map = &section_to_change(section, Kind::Map);
  std::string name = key;
  if (Yaml* long_form = member_of(*map, key);
      long_form != nullptr && long_form->kind == Kind::Map) {
    map = long_form;
    name = "version";
  }
  if (Yaml* present = member_of(*map, name)) return replace(*present, value);
  append(*map, {.kind = Kind::Text, .scalar = value, .key = name}, name + ": " + as_scalar(value));
}

bool ManifestEditor::remove(const std::string& section, const std::string& name,
                            const NameOf& name_of) {
  const Yaml* present = member_of(root_, section);
  if (present == nullptr || !*present) return false;
  const auto is_named = [&](const Yaml& entry) { return name_of(entry) == name; };
  if (present->kind == Kind::Text && !is_named({.kind = Kind::Text, .scalar = present->scalar}))
    return false;
  Yaml& parent = section_to_change(section, Kind::List);
  const auto entry = std::ranges::find_if(parent.children, is_named);
  if (entry == parent.children.end()) return false;

  Span span{offset_of(parent.kind == Kind::Map ? entry->key_where : entry->where),
            span_of(*entry).end};
  const size_t after = std::min(text_.find_first_not_of(" \t", span.end), text_.size());
  if (parent.flow && text_[after] == ',') {
    span.end = text_.find_first_not_of(" \t", after + 1);
  } else if (parent.flow) {
    const size_t before = text_.find_last_not_of(" \t", span.begin - 1);
    if (text_[before] == ',') span.begin = before;
  } else {
    // A comment on the entry's line stays, on a line of its own.
    const size_t line = line_around(span.begin).begin;
    span = text_[after] == '#' ? Span{text_.find_first_not_of(' ', line), after}
                               : Span{line, line_around(after).end};
  }
  parent.children.erase(entry);
  splice(span, "");
  remove(section, name, name_of);
  return true;
}

/// The section, first added if it is missing, or put in brackets if it is a lone value.
Yaml& ManifestEditor::section_to_change(const std::string& section, Yaml::Kind kind) {
  Yaml* present = member_of(root_, section);
  if (present == nullptr) {
    append(root_, {.key = section},
           section + (!root_.flow          ? ":"
                      : kind == Kind::List ? ": []"
                                           : ": {}"));
  } else if (present->kind == Kind::Text) {
    const Span span = span_of(*present);
    const std::string item = std::exchange(present->scalar, "");
    present->children.push_back({.scalar = item});
    splice(span, "[" + as_scalar(item) + "]");
  }
  return *member_of(root_, section);
}

void ManifestEditor::append(Yaml& section, Yaml entry, const std::string& written) {
  const bool is_item = entry.key.empty();
  size_t at = 0;
  std::string addition;
  if (section.flow) {
    at = section.children.empty() ? offset_of(section.where) + 1
                                  : span_of(section.children.back()).end;
    addition = (section.children.empty() ? "" : ", ") + written;
  } else {
    at = &section == &root_ ? text_.size() : line_around(span_of(section).end).end;
    const int indent = section ? section.where.column - 1 : section.key_where.column + 1;
    addition = fmt::format("{}{:{}}{}{}{}", at > 0 && text_[at - 1] != '\n' ? newline_ : "", "",
                           indent, is_item ? "- " : "", written, newline_);
  }
  section.children.push_back(std::move(entry));
  splice({at, at}, addition);
}

void ManifestEditor::replace(Yaml& value, const std::string& text) {
  const Span span = span_of(value);
  value.scalar = text;
  splice(span, (value ? "" : " ") + as_scalar(text));
}

/// `root_` already says what the text should mean afterwards.
void ManifestEditor::splice(Span span, const std::string& text) {
  std::string changed = text_;
  changed.replace(span.begin, span.end - span.begin, text);
  Yaml read_back;
  try {
    read_back = Yaml::parse(changed, file_);
  } catch (const Error&) {
    fail();
  }
  if (!same_content(read_back, root_)) fail();
  text_ = std::move(changed);
  root_ = std::move(read_back);
}

size_t ManifestEditor::offset_of(const Location& where) const {
  size_t offset = 0;
  for (int line = 1; line < where.line; ++line) offset = line_around(offset).end;
  return std::min(text_.size(), offset + static_cast<size_t>(where.column - 1));
}

ManifestEditor::Span ManifestEditor::span_of(const Yaml& value) const {
  const size_t begin = offset_of(value.where);
  const auto past = [&](std::string_view characters, size_t from) {
    const size_t at = text_.find_first_of(characters, from);
    if (at == std::string::npos) fail();
    return at + 1;
  };
  if (!value) return {past(":", begin), past(":", begin)};
  if (value.kind != Kind::Text) {
    const size_t last = value.children.empty() ? begin : span_of(value.children.back()).end;
    return {begin, value.flow ? past("]}", last) : last};
  }
  const char quote = text_[begin];
  if (quote != '"' && quote != '\'') return {begin, begin + value.scalar.size()};
  // Each quote inside the value stands in the text once if escaped, twice if doubled.
  auto quotes = 1 + std::ranges::count(value.scalar, quote) * (quote == '"' ? 1 : 2);
  size_t end = begin + 1;
  while (quotes-- > 0) end = past({&quote, 1}, end);
  return {begin, end};
}

ManifestEditor::Span ManifestEditor::line_around(size_t offset) const {
  const size_t end = text_.find('\n', offset);
  return {offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1,
          end == std::string::npos ? text_.size() : end + 1};
}

void ManifestEditor::fail() const {
  throw Error({.code = ErrorCode::Usage,
               .what = fmt::format("cannot edit {} safely", file_),
               .cause = "it is not UTF-8, or the entry uses anchors or spans several lines",
               .remedy = "make the change in an editor, then run `tfprov apply`"});
}

}  // namespace tfprov
