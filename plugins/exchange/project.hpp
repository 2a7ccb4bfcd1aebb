#pragma once

#include <string>
#include <vector>

#include "engine/manifest/manifest.hpp"

namespace tfprov::exchange {

/// What another tool's file asks for.
struct Project {
  std::string name{};
  Strings conda{};        // Match specs.
  Strings pip{};          // As the manifest writes them, with absolute paths.
  Strings constraints{};  // pip's.
  Strings channels{};
  std::string index{};  // That replaces the default one.
  Strings extra_indexes{};
  Strings link_pages{};  // pip's --find-links.
  bool prereleases = false;
  std::vector<Path> files{};  // That were read.
  Strings notes{};            // What could not be kept as it was.
};

/// A conda environment or package list, pip's requirements, or a pyproject.toml.
Project read_project(const Path& file);

/// One line of a requirements file that lies in `folder`.
void read_requirement(std::string_view line, const Location& where, const Path& folder,
                      Project& project);
void read_requirements(const Path& file, Project& project);
void read_pyproject(const Path& file, Project& project);

/// In UTF-8 with no byte-order mark. It is added to the project's files.
std::string read_text(const Path& file, Project& project);

/// What a manifest says of an address whose credentials it lacks.
std::string credentials_note(std::string_view address);

}  // namespace tfprov::exchange
