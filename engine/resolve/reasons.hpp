#pragma once

#include "engine/resolve/search.hpp"
#include "engine/target/compatibility.hpp"

namespace tfprov {

/// Fills in the `reasons`, edges and `choices` of a solution that has its packages and its `stack`.
void record_reasons(const Compatibility& compatibility, Universe& universe, const Answer& answer,
                    Solution& solution);

}  // namespace tfprov
