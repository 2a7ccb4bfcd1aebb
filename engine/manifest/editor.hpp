#pragma once

#include <functional>
#include <string>

#include "base/yaml.hpp"

namespace tfprov {

/// Changes entries of a manifest's text in place, so that comments and layout stay.
/// Each change is read back; if the result is not the one meant, it throws and keeps the text.
class ManifestEditor {
 public:
  /// Gives the name that an entry is known by.
  using NameOf = std::function<std::string(const Yaml& entry)>;

  ManifestEditor(const std::string& text, std::string file);

  /// Adds `entry` to a list section, in place of one of the same name.
  void put_item(const std::string& section, const std::string& entry, const NameOf& name_of);
  /// Sets `key: value` in a map section, or the `version` of its long form.
  void put_member(const std::string& section, const std::string& key, const std::string& value);
  /// Removes the entries of that name; false if there are none.
  bool remove(const std::string& section, const std::string& name, const NameOf& name_of);

  std::string text() const { return mark_ + text_; }

 private:
  struct Span {
    size_t begin;
    size_t end;
  };

  Yaml& section_to_change(const std::string& section, Yaml::Kind kind);
  void append(Yaml& section, Yaml entry, const std::string& written);
  void replace(Yaml& value, const std::string& text);
  void splice(Span span, const std::string& text);

  size_t offset_of(const Location& where) const;
  Span span_of(const Yaml& value) const;
  Span line_around(size_t offset) const;
  [[noreturn]] void fail() const;

  std::string mark_;  // The byte-order mark, if any.
  std::string text_;
  std::string file_;
  std::string newline_;
  Yaml root_;
};

}  // namespace tfprov
