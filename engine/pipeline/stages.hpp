#pragma once

#include "engine/install/install.hpp"
#include "engine/interfaces/registry.hpp"
#include "engine/plan/plan.hpp"

namespace tfprov {

/// The plugins and stages for one request, each given the parts that it uses. Only this folder and
/// the command line see them together.
struct Stages {
  Stages(Request request, const Registry& registry, const Services& services);
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;

  const Request request;
  Progress& progress;
  const Runtime& runtime;
  const PackagePlugins plugins;
  const OutsidePlugins outside;
  const Supplier supplier;
  const GenerationBuilder generations;
  const Checker checker;
  const Planner planner;
};

}  // namespace tfprov
