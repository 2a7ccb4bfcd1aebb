#pragma once

#include <vector>

#include "engine/interfaces/check.hpp"

namespace tfprov::python {

/// A Python environment that tfprov did not make.
struct Foreign {
  Subject subject;
  Platform platform;
  std::vector<LockedPackage> packages;  // As its own records have them.
  ImportSpec imports{};                 // The packages that its installers marked as asked for.
};

/// Asks the interpreter where its packages are, or goes by its folder if it cannot run.
Foreign inspect(const Path& python);

/// The project and version in the name of a `.dist-info` or `.egg-info`; empty for other names.
std::pair<std::string, std::string> read_info_name(std::string_view name);

}  // namespace tfprov::python
