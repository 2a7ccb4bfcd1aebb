#pragma once

#include "engine/interfaces/source.hpp"

// Choosing among a package's candidates by the days on which they came out.

namespace tfprov {

/// Those of `allowed` that share the tier of its best.
CandidateSet best_tier(const Listing& listing, const CandidateSet& allowed);

/// The candidate that was the newest on `day`. If its version is not allowed, as when it has no
/// build for the interpreter, the first later one that is; and failing that the best earlier one.
/// One that must be built gives way to a later one that need not be.
size_t nearest_to(Day day, const Listing& listing, const CandidateSet& allowed);

/// When a later final release took the candidate's place. Empty for the newest, and without dates.
std::optional<Day> superseded_on(const Listing& listing, size_t candidate);

/// The last day on which this version is known to have been current, even if it still is.
std::optional<Day> time_of(const Listing& listing, const std::string& version);

}  // namespace tfprov
