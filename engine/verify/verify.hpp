#pragma once

#include <string>
#include <vector>

#include "engine/plugin.hpp"
#include "engine/stack/generation.hpp"

namespace tfprov {

struct VerifyOptions {
  bool require_gpu = false;  // What would be skipped fails instead.
  bool again = false;        // Also run what has passed before.
};

struct OwedCheck {
  std::string name;
  std::string obstacle;  // Why it cannot run here, if so.
};

/// The checks that `verify` would run or newly skip, given the generation's results.
std::vector<OwedCheck> owed_checks(const Session& session, const Generation& generation,
                                   VerifyOptions options);

/// Says so if results were reached with another driver or other GPUs than this machine has now.
std::optional<std::string> machine_change(const Session& session,
                                          const std::vector<CheckResult>& results);

/// Brings `generation.results` up to date, cheapest check first. After a failure the rest are
/// skipped. Custom checks run in `manifest_folder`.
void verify(const Session& session, Generation& generation, const Path& manifest_folder,
            VerifyOptions options);

/// Runs every check on what has no record of earlier ones.
std::vector<CheckResult> examine(const Session& session, const Recipe& recipe,
                                 const Subject& subject);

/// Times a product of two `size` by `size` matrices in every way that the generation has.
std::vector<CheckResult> benchmark(const Session& session, const Generation& generation,
                                   uint64_t size);

/// Throws a Verification error for the first failure. `remedy` serves if it has none of its own.
void require_no_failure(const std::vector<CheckResult>& results, const std::string& remedy);

}  // namespace tfprov
