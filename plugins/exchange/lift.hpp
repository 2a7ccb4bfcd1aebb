#pragma once

#include "engine/target/compatibility.hpp"
#include "plugins/exchange/draft.hpp"
#include "plugins/exchange/project.hpp"

namespace tfprov::exchange {

/// The manifest for a project, to be kept in `folder`. `as_of` is a date, or empty to ask git.
Draft lift(Project project, const Compatibility& compatibility, const Path& folder,
           const std::string& as_of);

/// One to start from, for the target.
Draft starter(const Compatibility& compatibility);

}  // namespace tfprov::exchange
