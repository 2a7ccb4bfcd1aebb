#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

// The small text formats of Python packaging.

namespace tfprov::pypi {

/// The values of a field of METADATA, PKG-INFO or WHEEL, which are e-mail headers.
Strings header_values(std::string_view text, std::string_view field);
std::string header_value(std::string_view text, std::string_view field);

struct SectionLine {
  std::string_view section;
  std::string_view text;
  bool indented;
};

/// The lines of entry_points.txt, requires.txt or pip.conf, without blanks and comments.
std::vector<SectionLine> section_lines(std::string_view text);

/// An egg's requires.txt as PEP 508 requirements.
Strings read_requires_txt(std::string_view text);

}  // namespace tfprov::pypi
