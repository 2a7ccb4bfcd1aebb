#pragma once

#include "plugins/pypi/metadata.hpp"

namespace tfprov::pypi {

/// The files in which a source distribution may declare itself.
struct Declarations {
  std::optional<std::string> pyproject{};
  std::optional<std::string> pkg_info{};
  std::optional<std::string> requires_txt{};  // "" for an egg-info folder without one.
};

/// What can be known without running the project's code. `name` is for messages.
Metadata read_declarations(const Declarations& files, const std::string& name);

/// The `[build-system]` of a project, or what pip assumes without one.
struct BuildSystem {
  Strings dependencies{"setuptools>=40.8.0", "wheel"};
  std::string backend = "setuptools.build_meta:__legacy__";
  Strings backend_path{};
};

BuildSystem read_build_system(const Path& project);
Metadata read_project_folder(const Path& project);

/// Where the build backend `wheel_stub` would download the real wheel from. Empty for any other.
std::string stub_wheel_index(const std::optional<std::string>& pyproject, const std::string& name);

}  // namespace tfprov::pypi
