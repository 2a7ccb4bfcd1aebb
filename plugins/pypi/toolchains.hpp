#pragma once

#include "engine/interfaces/builder.hpp"
#include "engine/target/request.hpp"
#include "plugins/pypi/build_facts.hpp"
#include "plugins/pypi/contents.hpp"

// Which compilers a source needs, and where they come from.
namespace tfprov::pypi {

/// Those that a source shows a need for, and those `learned`, in the catalog's order.
std::vector<const ToolchainFacts*> toolchains_for(const Request& request,
                                                  const SourceContents& contents,
                                                  Strings learned = {});

/// The catalog's frameworks that setup.py imports.
Strings frameworks_of(const Catalog& catalog, const SourceContents& contents);

/// What the stack must have for the binaries of a source to load.
std::vector<PackageKey> runtime_packages(const Request& request, const SourceContents& contents);

/// The stack's CUDA as `12.8`, or else its framework's, or else the newest that suits the target.
std::string cuda_of(const Request& request, const Solution& stack);

/// With the versions that suit the stack, and tools of `day`.
Toolchain toolchain_in(const Request& request, const ToolchainFacts& facts, const BuildQuery& query,
                       const std::string& day);

}  // namespace tfprov::pypi
