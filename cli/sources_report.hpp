#pragma once

#include "base/json.hpp"
#include "cli/context.hpp"

namespace tfprov::cli {

/// The indexes, proxies and certificates that a manifest without `sources` would use. Each has
/// where it was set, and each index whether it answers.
Json sources_report(const Context& context);

}  // namespace tfprov::cli
