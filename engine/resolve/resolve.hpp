#pragma once

#include "engine/plugin.hpp"

namespace tfprov {

/// Which pins of an earlier solution to let go.
struct Update {
  bool everything = false;
  Strings names{};
  MergeConflict conflict = MergeConflict::Refuse;
};

/// Everything in the manifest that a solution depends on, in a canonical order.
Strings requested_by(const Session& session);

/// Solves the manifest, keeping to `earlier` where it can. Runs no package's code.
/// Throws NoSolution with an explanation.
Solution resolve(const Session& session, const Solution& earlier, const Update& update);

}  // namespace tfprov
