#pragma once

#include <memory>
#include <optional>

#include "plugins/nvidia/facts.hpp"

namespace tfprov::nvidia {

/// The address of a copy under `sources.files`, by either of the file's names.
std::optional<std::string> find_copy(const Manifest& manifest, const Fetcher& fetcher,
                                     const LockedPackage& package);

/// A copy under `sources.files`, else the file at NVIDIA's. If neither can be had, the error says
/// what to fetch by hand, from where, and where to put it.
std::unique_ptr<ByteStream> open_download(const Request& request, const Fetcher& fetcher,
                                          const Facts& facts, const LockedPackage& package);

/// How to supply the file by hand.
std::string fetch_by_hand(const Manifest& manifest, const Facts& facts,
                          const LockedPackage& package);

}  // namespace tfprov::nvidia
