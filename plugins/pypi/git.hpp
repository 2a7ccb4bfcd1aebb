#pragma once

#include "plugins/pypi/direct.hpp"

namespace tfprov::pypi {

/// The commit that the revision names now.
std::string resolve_commit(const Fetcher& fetcher, Progress& progress, const Direct& direct);
/// Makes a working tree of that commit in a new folder.
void check_out(const Fetcher& fetcher, Progress& progress, const Direct& direct,
               const std::string& commit, const Path& folder);

/// When the commit of a working tree was made, as in 2017-10-01.
std::string commit_day(const Fetcher& fetcher, const Direct& direct, const Path& folder);

}  // namespace tfprov::pypi
