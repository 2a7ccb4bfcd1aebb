#pragma once

#include "cache/fetcher.hpp"
#include "engine/interfaces/check.hpp"
#include "engine/interfaces/outside.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"

namespace tfprov {

/// What one command uses of the machine. Only the code that assembles plugins and stages is given
/// the whole; it hands each of them the parts that it uses.
struct Services {
  const Path& home;
  const Fetcher& fetcher;
  const Store& store;
  const GpuQuery& machine;
  Progress& progress;
};

/// Everything that plugins add. Each plugin has a `register_plugin` that fills in its part.
struct Registry {
  Vocabulary vocabulary;
  /// In the order in which they lay packages out.
  std::vector<std::function<std::unique_ptr<PackagePlugin>(const Request&, const Services&)>>
      packages;
  std::vector<
      std::function<std::unique_ptr<Outside>(const Request&, const Services&, const Runtime&)>>
      outside;
  Verifiers verifiers;
  const Runtime* runtime = nullptr;
  /// Patterns for the environment variables that can change a solution.
  Strings variables;
};

}  // namespace tfprov
