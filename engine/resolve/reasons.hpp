#pragma once

#include "engine/resolve/search.hpp"
#include "engine/target/compatibility.hpp"

namespace tfprov {

/// Fills in the `reasons`, edges and `choices` of a solution that has its packages and its `stack`.
void record_reasons(const Compatibility& compatibility, Universe& universe, const Answer& answer,
                    Solution& solution);

/// Adds one sentence about the package `name`, with its edge from `by`.
void add_reason(Solution& solution, const std::string& name, const std::string& by, Rule::Kind kind,
                std::string line);

}  // namespace tfprov
