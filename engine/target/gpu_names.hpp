#pragma once

#include "engine/catalog/catalog.hpp"
#include "engine/target/gpu.hpp"

namespace tfprov {

/// By a name as nvidia-smi prints it or as people shorten it, or by a capability such as `8.6` or
/// `sm_86`. Empty unless that tells one capability.
std::optional<Gpu> find_gpu(std::string_view name, const Catalog& catalog);

/// The same, but it throws a Usage error.
Gpu read_gpu(const Written& written, const Catalog& catalog);

}  // namespace tfprov
