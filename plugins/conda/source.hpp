#pragma once

#include "plugins/conda/index.hpp"
#include "plugins/conda/spec.hpp"

namespace tfprov::conda {

constexpr const char* kSource = "conda";

/// An entry of the manifest's `conda` section. Throws a Usage error if it is not a match spec.
MatchSpec read_spec(const Written& entry);

std::unique_ptr<Source> make_source(const Request& request, const Fetcher& fetcher,
                                    Progress& progress, Index& index, const SourceQuery& query);

/// What a package asks of the machine's virtual packages and does not get.
std::optional<std::string> machine_incompatibility(const Target& target,
                                                   const LockedPackage& package);

}  // namespace tfprov::conda
