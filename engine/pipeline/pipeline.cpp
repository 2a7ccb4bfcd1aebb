#include "engine/pipeline/pipeline.hpp"

#include <fmt/core.h>

#include "engine/pipeline/learner.hpp"
#include "engine/pipeline/solutions.hpp"

namespace tfprov {
namespace {

Solutions solutions_for(const Stages& stages, bool locked, Update update = {}) {
  return {stages.request,  stages.plugins, stages.planner,
          stages.progress, locked,         std::move(update)};
}

/// An earlier release that a trial has taken may not build, or may be gone. That is one more
/// failure, which must not hide the first.
Attempt attempt_trial(Transaction& transaction, Recipe recipe) {
  try {
    return transaction.attempt(std::move(recipe));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Other && error.code() != ErrorCode::NotFound) throw;
    return CheckResult{.name = "the installation", .detail = error.what()};
  }
}

/// Solve, realise, check, learn: until a solution has given a generation that passes.
void converge(const Stages& stages, Solutions& solutions, Transaction& transaction,
              bool may_learn) {
  Learner learner(stages.request, stages.plugins, stages.planner, solutions, stages.progress);
  while (true) {
    Recipe recipe = stages.planner.make_recipe(solutions.current());
    const Attempt attempt = learner.is_trying() ? attempt_trial(transaction, std::move(recipe))
                                                : transaction.attempt(std::move(recipe));
    if (const auto* lesson = std::get_if<Lesson>(&attempt)) {
      solutions.learn(*lesson);
    } else if (const auto* failure = std::get_if<CheckResult>(&attempt);
               failure != nullptr && may_learn) {
      learner.try_another(*failure, transaction.general_remedy());
    } else {
      return;
    }
  }
}

/// For a recipe that was settled elsewhere, and so cannot be solved again.
void attempt_once(Transaction& transaction, Recipe recipe) {
  const Attempt attempt = transaction.attempt(std::move(recipe));
  if (const auto* lesson = std::get_if<Lesson>(&attempt)) fail_with_lesson(*lesson);
}

void require_applicable_here(const Request& request) {
  require_host(request.target.platform, "apply " + request.manifest.name,
               "use `plan` or `lock` here, or pass --platform " + Platform::host().name);
}

Stack stack_to_plan_for(const Manifest& manifest, const Stacks& stacks, const Options& options) {
  Stack stack = Stack::read(stacks.folder_for(manifest, options.prefix));
  if (!options.replace) require_owner(stack, manifest);
  return stack;
}

Recipe for_this_machine(const Stages& stages, Recipe recipe) {
  if (const std::optional<std::string> reason = stages.planner.incompatibility(recipe.solution)) {
    throw Error({.code = ErrorCode::NoSolution,
                 .what = stages.request.manifest.path.string() + " cannot run on this machine",
                 .cause = *reason,
                 .remedy = "pack it again, with this machine as its `target`"});
  }
  recipe.target = stages.request.target;
  recipe.digest = stages.planner.digest_of(recipe);
  return recipe;
}

/// A manifest in a read-only folder can still be applied.
void try_to_save(const Manifest& manifest, Progress& progress, const std::function<void()>& save) {
  try {
    save();
  } catch (const fs::filesystem_error& error) {
    progress.warn(
        fmt::format("cannot write {}: {}", manifest.lock_path().string(), error.code().message()));
  }
}

}  // namespace

Plan plan_manifest(const Stages& stages, const Stacks& stacks, const Options& options) {
  const Stack stack = stack_to_plan_for(stages.request.manifest, stacks, options);
  return stages.planner.make_plan(
      stack, stages.planner.make_recipe(solutions_for(stages, options.locked).current()),
      options.plan);
}

std::optional<std::string> drift(const Stages& stages, const Recipe& active) {
  Solutions solutions = solutions_for(stages, true);
  if (const auto& stale = solutions.staleness()) return "the lock is out of date: " + *stale;
  const Recipe wanted = stages.planner.make_recipe(solutions.current());
  if (wanted.digest == active.digest && wanted.checks == active.checks &&
      wanted.imports.modules == active.imports.modules &&
      wanted.imports.skipped == active.imports.skipped)
    return std::nullopt;
  return "the manifest and its lock differ from the active generation";
}

Solution reasoned_solution(const Stages& stages) {
  Solution solution = solutions_for(stages, false).current();
  return solution.reasons.empty() ? resolve(stages.request, stages.plugins, solution, {})
                                  : solution;
}

Locked lock_manifest(const Stages& stages, const Update& update, bool locked) {
  Solutions solutions = solutions_for(stages, locked, update);
  while (const std::optional<Lesson> lesson =
             stages.supplier.complete(solutions.current(), stages.request.target.platform))
    solutions.learn(*lesson);
  return {solutions.current(), solutions.save()};
}

Applied apply_manifest(const Stages& stages, const WritableStacks& stacks, const Options& options,
                       const std::function<void()>& before_switch) {
  const Manifest& manifest = stages.request.manifest;
  require_applicable_here(stages.request);
  Transaction transaction(stages, stacks, options.prefix, options);
  if (!options.replace) require_owner(transaction.stack(), manifest);
  Solutions solutions = solutions_for(stages, options.locked);
  converge(stages, solutions, transaction, !options.locked);
  return transaction.commit([&] {
    before_switch();
    try_to_save(manifest, stages.progress, [&] { solutions.save(); });
  });
}

Applied apply_saved_plan(const Stages& stages, const WritableStacks& stacks, const SavedPlan& saved,
                         const Options& options) {
  const Request& request = stages.request;
  require_applicable_here(request);
  Transaction transaction(stages, stacks, saved.stack_folder, options);
  saved.require_current(request.manifest, stages.planner, transaction.stack());
  attempt_once(transaction, saved.recipe);
  return transaction.commit([&] {
    try_to_save(request.manifest, stages.progress,
                [&] { save_solution(request, saved.recipe.solution, stages.progress); });
  });
}

Plan plan_bundle(const Stages& stages, const Stacks& stacks, Recipe recipe,
                 const Options& options) {
  const Stack stack = stack_to_plan_for(stages.request.manifest, stacks, options);
  return stages.planner.make_plan(stack, for_this_machine(stages, std::move(recipe)), options.plan);
}

Applied apply_bundle(const Stages& stages, const WritableStacks& stacks, Recipe recipe,
                     const Options& options) {
  const Request& request = stages.request;
  require_host(request.target.platform, "apply " + request.manifest.path.string(),
               "pack it with --platform " + Platform::host().name);
  recipe = for_this_machine(stages, std::move(recipe));
  Transaction transaction(stages, stacks, options.prefix, options);
  if (!options.replace) require_owner(transaction.stack(), request.manifest);
  attempt_once(transaction, std::move(recipe));
  return transaction.commit([] {});
}

}  // namespace tfprov
