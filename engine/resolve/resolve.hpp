#pragma once

#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"

namespace tfprov {

/// Which pins of an earlier solution to let go.
struct Update {
  bool everything = false;
  Strings names{};
  MergeConflict conflict = MergeConflict::Refuse;
};

/// Everything in the manifest that a solution depends on, in a canonical order.
Strings requested_by(const Request& request, const PackagePlugins& plugins);

/// Solves the manifest, keeping to `earlier` where it can. Runs no package's code.
/// The lessons of `earlier` hold while their causes last and the manifest allows. Those in `trial`
/// must hold. Throws NoSolution with an explanation.
Solution resolve(const Request& request, const PackagePlugins& plugins, const Solution& earlier,
                 const Update& update, const std::vector<Lesson>& trial = {});

}  // namespace tfprov
