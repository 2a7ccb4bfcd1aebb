#pragma once

#include <vector>

#include "engine/interfaces/check.hpp"

namespace tfprov::loader {

/// Whether all that these rules' packages load will be found, and will fit together.
Verdict check_libraries(const CheckContext& context, const std::vector<const CatalogRule*>& rules);

}  // namespace tfprov::loader
