#pragma once

#include "engine/interfaces/builder.hpp"
#include "engine/target/request.hpp"

namespace tfprov::pypi {

/// All that a build's programs find in their environment.
struct BuildEnvironment {
  Environment start;  // Nothing of the caller's, but for proxies and certificates.
  Activation activation;
  Secrets secrets;
};

/// Makes a home and a folder of programs in the job's scratch folder. `tree` has the project.
BuildEnvironment prepare_environment(const Request& request, const BuildJob& job, const Path& tree,
                                     const std::string& likely_name);

}  // namespace tfprov::pypi
