#pragma once

#include "engine/interfaces/registry.hpp"

namespace tfprov::python {

/// Relative to a prefix. `minor` is a version such as 3.12, or a pattern for one.
std::string site_packages_for(const Platform& platform, std::string_view minor);
/// The interpreter, relative to a prefix.
std::string program_for(const Platform& platform);

const Runtime& runtime();

/// The runtime, and the keys `provides` and `modules`.
void register_plugin(Registry& registry);

}  // namespace tfprov::python
