#pragma once

#include "plugins/pypi/projects.hpp"

namespace tfprov::pypi {

/// Builds a wheel through the project's PEP 517 backend, and unpacks it as `request.result`.
FileList build_wheel(const Session& session, BuildFindings& findings, const BuildRequest& request);

/// Throws Outdated, having added to `findings`, if the wheel is not what the solution took it for.
void review_wheel(const Session& session, BuildFindings& findings, const StoredPackage& built,
                  const Solution& solution);

}  // namespace tfprov::pypi
