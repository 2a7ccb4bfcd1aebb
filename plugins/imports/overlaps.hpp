#pragma once

#include "engine/interfaces/check.hpp"

namespace tfprov::imports {

/// Whether two projects have written different contents to one module.
Verdict check_overlaps(const CheckContext& context);

}  // namespace tfprov::imports
