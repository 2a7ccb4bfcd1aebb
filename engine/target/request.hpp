#pragma once

#include "engine/target/compatibility.hpp"

namespace tfprov {

/// What is asked for, on which machine, and with what knowledge. It never changes once it is made,
/// so one command can hold several.
struct Request {
  const Manifest manifest;
  const Target target;
  const Catalog& catalog;

  Compatibility compatibility() const {
    return {catalog, target, manifest.stack, manifest.ignored_rules};
  }
};

}  // namespace tfprov
