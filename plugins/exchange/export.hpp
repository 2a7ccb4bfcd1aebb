#pragma once

#include "engine/interfaces/package_plugin.hpp"
#include "engine/stack/stack.hpp"
#include "engine/target/request.hpp"

namespace tfprov::exchange {

/// A solution in another tool's format: `pylock`, `requirements`, `explicit`, `environment` or
/// `cyclonedx`. What the format cannot hold is named in a warning and in a comment.
std::string export_solution(const Request& request, const PackagePlugins& plugins,
                            Progress& progress, const Solution& solution,
                            const std::string& format);

/// For Lmod. It puts the launchers on PATH, so it follows the active generation.
std::string modulefile(const Stack& stack, const Solution& solution);

}  // namespace tfprov::exchange
