#pragma once

#include <optional>

#include "engine/bundle/bundle.hpp"
#include "engine/plan/saved_plan.hpp"
#include "engine/resolve/resolve.hpp"
#include "engine/stack/writer.hpp"

namespace tfprov {

struct Options {
  std::optional<Path> prefix{};
  bool replace = false;  // Take the stack over from another manifest.
  bool locked = false;   // Fail rather than change the lock.

  bool allow_system = false;
  PlanOptions plan{};
};

struct Applied {
  Plan plan;
  Stack stack;  // Afterwards.
  std::vector<CheckResult> results;
  Strings restored{};
  std::vector<SetAside> set_aside{};
};

/// Changes no stack or lock, and runs no package's code.
Plan plan_manifest(const Session& session, const Stacks& stacks, const Options& options);

/// How the session's manifest and its lock differ from what `active` was made of. No network.
std::optional<std::string> drift(const Session& session, const Recipe& active);

/// What `apply` would install, with its reasons, for which a lock that has none is solved again.
Solution reasoned_solution(const Session& session);

struct Locked {
  Solution solution;
  bool changed;
};

/// Brings the lock up to date for the session's target; if `locked`, fails unless it is.
Locked lock_manifest(const Session& session, const Update& update, bool locked = false);

/// Makes the stack what the session's manifest says. The lock is written, and `before_switch`
/// called, only once the checks have passed. After any failure the stack is as it was.
Applied apply_manifest(
    const Session& session, const WritableStacks& stacks, const Options& options,
    const std::function<void()>& before_switch = [] {});

Applied apply_saved_plan(const Session& session, const WritableStacks& stacks,
                         const SavedPlan& saved, const Options& options);

/// The session's manifest stands for the bundle, with its path.
Applied apply_bundle(const Session& session, const WritableStacks& stacks, Recipe recipe,
                     const Options& options);
Plan plan_bundle(const Session& session, const Stacks& stacks, Recipe recipe,
                 const Options& options);

/// Makes every file of a generation as it was installed, and returns those that it has restored.
Strings repair(const Session& session, StackWriter& writer, const Generation& generation);

struct RolledBack {
  Stack stack;
  Strings restored;         // Files that had been changed.
  std::vector<Step> steps;  // Outside the stack.
  std::vector<SetAside> set_aside;
};

/// To the given generation, or else to the one that was active before.
RolledBack roll_back(const Session& session, StackWriter& writer,
                     std::optional<uint64_t> generation, bool allow_system);

/// Undoes what the stack has changed outside itself, which it returns, and deletes it.
std::vector<Step> remove_stack(const Session& session, StackWriter& writer);

}  // namespace tfprov
