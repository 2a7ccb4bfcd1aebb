#pragma once

#include <vector>

#include "plugins/nvidia/facts.hpp"

namespace tfprov::nvidia {

/// Merges the toolkit's chosen parts into `cuda/`, then its patches, then cuDNN there or in
/// `cudnn/`.
void lay_out_toolkit(const Facts& facts, const std::vector<const StoredPackage*>& packages,
                     Layout& layout);

/// The variables and search paths for the toolkit and cuDNN, in the stack or used in place.
std::vector<EnvEdit> toolkit_environment(const Request& request, const Facts& facts,
                                         const Solution& solution);

}  // namespace tfprov::nvidia
