#pragma once

#include "base/progress.hpp"
#include "engine/catalog/catalog.hpp"

namespace tfprov::pypi {

/// Where Python projects are looked for.
struct Place {
  enum class Kind {
    Index,  // It has a page for each project.
    Links   // One page or folder with the files of any project, as for pip's `find-links`.
  };

  Kind kind;
  std::string url;
  Location where;
};

/// In the order in which they are asked: the manifest's, else TFPROV_PYPI_INDEX, else those of the
/// user's pip settings, else the default.
std::vector<Place> places_for(const Manifest& manifest, const Catalog& catalog, Progress& progress);

}  // namespace tfprov::pypi
