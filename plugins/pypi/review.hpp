#pragma once

#include "engine/interfaces/builder.hpp"
#include "engine/target/request.hpp"
#include "plugins/pypi/findings.hpp"
#include "plugins/pypi/requirement.hpp"

// Holding what a build has made against what the solution took it for.
namespace tfprov::pypi {

/// Empty unless the line holds for this Python with no extra.
std::optional<Requirement> active_requirement(const std::string& line, const std::string& python,
                                              const Target& target);

/// Those of `lines` that the solver has not seen for `package`, and that the stack does not meet.
Strings unmet_requirements(const Request& request, const Strings& lines,
                           const LockedPackage& package, const Solution& stack);

/// A lesson if the name, the version or the dependencies are news. They go into `findings`.
std::optional<Lesson> review_metadata(const Request& request, Metadata actual,
                                      const LockedPackage& package, const Solution& stack,
                                      BuildFindings& findings);

/// A backend may ask for more than the project declared, as `setup_requires` does.
std::optional<Lesson> review_tools(const Request& request, const BuildJob& job,
                                   const Strings& asked, BuildFindings& findings);

/// A lesson if it has kernels, but none for one of the GPUs that it was to be compiled for.
std::optional<Lesson> review_kernels(const StoredPackage& built);

}  // namespace tfprov::pypi
