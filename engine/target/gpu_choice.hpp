#pragma once

#include "engine/target/target.hpp"

namespace tfprov {

/// Those of the machine's GPUs, which are `target.gpus`, that a stack should be for. That is all of
/// them, but for a small display card of an earlier generation, and for any that would leave the
/// frameworks under `stack` with no build.
std::vector<Gpu> gpus_to_use(const Target& target, std::span<const StackEntry> stack,
                             const Catalog& catalog);

}  // namespace tfprov
