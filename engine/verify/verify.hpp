#pragma once

#include <vector>

#include "engine/plugin.hpp"

namespace tfprov {

struct VerifyOptions {
  bool require_gpu = false;  // What would be skipped fails instead.
  bool again = false;        // Also run what has passed before.
};

struct OwedCheck {
  std::string name;
  std::string obstacle;  // Why it cannot run here, if so.
};

/// The checks that `verify` would run or newly skip, given earlier results.
std::vector<OwedCheck> owed_checks(const Session& session, const Recipe& recipe,
                                   const std::vector<CheckResult>& earlier, VerifyOptions options);

/// Brings `generation.results` up to date, cheapest check first. After a failure the rest are
/// skipped. Custom checks run in `manifest_folder`.
void verify(const Session& session, Generation& generation, const Path& manifest_folder,
            VerifyOptions options);

/// Hashes every file of a generation.
CheckResult check_files(const GenerationPaths& paths);

/// Throws a Verification error for the first failure.
void require_no_failure(const std::vector<CheckResult>& results, std::string remedy);

}  // namespace tfprov
