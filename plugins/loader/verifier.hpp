#pragma once

#include <memory>
#include <optional>

#include "engine/interfaces/registry.hpp"

namespace tfprov::loader {

/// The checks `libraries` and `libraries kernels`, which run nothing.
void register_plugin(Registry& registry);

/// The subject's copy of one of CUDA's libraries, such as `cublas`. For a stack, a copy on the
/// user's path would prove nothing, and does not count.
std::optional<Path> find_cuda_library(const CheckContext& context, const std::string& name);

}  // namespace tfprov::loader
