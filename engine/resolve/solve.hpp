#pragma once

#include "engine/resolve/search.hpp"
#include "engine/target/compatibility.hpp"

// The steps that solving a stack and solving a build have in common.
namespace tfprov {

void add_overrides(const Manifest& manifest, const Universe& universe, Problem& problem);
void add_wants_and_pins(const Universe& universe, const std::vector<LockedPackage>& pins,
                        Problem& problem);

/// Throws NoSolution with an explanation.
Answer solve(const Compatibility& compatibility, Universe& universe, const Problem& problem);

std::vector<LockedPackage> packages_of(const Universe& universe, const Answer& answer);

}  // namespace tfprov
