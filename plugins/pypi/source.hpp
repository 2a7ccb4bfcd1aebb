#pragma once

#include "plugins/pypi/projects.hpp"

namespace tfprov::pypi {

/// PyPI projects for the solver.
///
/// Each file is a candidate, and so is each version of a conda package that installs the project;
/// a project therefore has one provider. An extra is a package `name[extra]` with one candidate,
/// whose presence switches on further rules of `name`. Wheel tags, `Requires-Python` and markers
/// are rules on conda's `python`.
std::unique_ptr<Source> make_source(const Request& request, Progress& progress, Projects& projects,
                                    const SourceQuery& query);

}  // namespace tfprov::pypi
