#pragma once

#include "base/text.hpp"
#include "plugins/pypi/marker.hpp"
#include "plugins/pypi/specifier.hpp"

namespace tfprov::pypi {

/// A PEP 508 requirement.
struct Requirement {
  enum class Author { User, Publisher };  // A publisher's slips are repaired; a user is told.

  std::string name{};  // Normalised, as are
  Strings extras{};
  Specifiers versions{};
  std::string versions_text{};
  std::string url{};
  std::optional<Marker> marker{};

  static std::optional<Requirement> parse(std::string_view text, Author author);

  bool is_for_extra() const { return marker && !marker->extras().empty(); }
};

}  // namespace tfprov::pypi
