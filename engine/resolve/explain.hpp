#pragma once

#include "base/error.hpp"
#include "engine/resolve/search.hpp"

namespace tfprov {

/// A few lines that say why `conflict` cannot hold, and a remedy. Where the remedy names a
/// version, a search with that version has succeeded.
Diagnostic explain(Universe& universe, const Problem& problem, const std::vector<Fact>& conflict);

}  // namespace tfprov
