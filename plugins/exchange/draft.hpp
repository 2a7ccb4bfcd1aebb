#pragma once

#include <map>

#include "base/files.hpp"
#include "base/text.hpp"

namespace tfprov::exchange {

/// A manifest before it is text.
struct Draft {
  struct Entry {
    std::string value;
    std::string comment{};
  };

  std::string heading{};
  std::string name{};
  std::vector<std::pair<std::string, Entry>> stack{};
  Strings conda{};
  Strings pip{};
  Strings overrides{};
  Strings channels{};
  Strings indexes{};
  bool prereleases = false;
  bool without_gpu = false;
  Entry as_of{};
  Strings notes{};

  Entry* find(std::string_view product);
  std::string text() const;
};

/// Plain where YAML reads that back as it is, and otherwise in quotes.
std::string yaml_scalar(const std::string& text);

}  // namespace tfprov::exchange
