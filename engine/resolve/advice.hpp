#pragma once

#include <string>

#include "engine/target/compatibility.hpp"

namespace tfprov {

/// Throws NoSolution if the catalog alone shows that an entry of `stack` cannot work. That takes
/// no index, so the commonest refusals come at once.
void refuse_what_cannot_work(const Compatibility& compatibility);

/// `versions` if the target can run them or the catalog cannot tell, else the nearest that it can.
VersionRange nearest_release(const Compatibility& compatibility, const std::string& product,
                             const VersionRange& versions);

/// Lines to paste into the manifest, for a conflict in which the target's GPU or driver has a part.
std::string nearest_stacks(const Compatibility& compatibility);

}  // namespace tfprov
