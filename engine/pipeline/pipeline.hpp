#pragma once

#include "engine/pipeline/transaction.hpp"
#include "engine/plan/saved_plan.hpp"
#include "engine/resolve/resolve.hpp"

// What the commands do with a manifest, a saved plan or a bundle.

namespace tfprov {

/// Changes no stack or lock, and runs no package's code.
Plan plan_manifest(const Stages& stages, const Stacks& stacks, const Options& options);

/// How the manifest and its lock differ from what `active` was made of. It uses no network.
std::optional<std::string> drift(const Stages& stages, const Recipe& active);

/// What `apply` would install, with its reasons, for which a lock that has none is solved again.
Solution reasoned_solution(const Stages& stages);

struct Locked {
  Solution solution;
  bool changed;
};

/// Brings the lock up to date for the request's target; if `locked`, fails unless it is.
Locked lock_manifest(const Stages& stages, const Update& update, bool locked = false);

/// Makes the stack what the manifest says. The lock is written, and `before_switch` called, only
/// once the checks have passed. After any failure the stack is as it was.
Applied apply_manifest(
    const Stages& stages, const WritableStacks& stacks, const Options& options,
    const std::function<void()>& before_switch = [] {});

Applied apply_saved_plan(const Stages& stages, const WritableStacks& stacks, const SavedPlan& saved,
                         const Options& options);

/// The request's manifest stands for the bundle, with its path.
Applied apply_bundle(const Stages& stages, const WritableStacks& stacks, Recipe recipe,
                     const Options& options);
Plan plan_bundle(const Stages& stages, const Stacks& stacks, Recipe recipe, const Options& options);

}  // namespace tfprov
