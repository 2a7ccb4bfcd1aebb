#include "engine/pipeline.hpp"

#include <utility>

#include <fmt/core.h>

#include "engine/install/install.hpp"
#include "engine/install/supply.hpp"
#include "engine/outside/change.hpp"
#include "engine/stack/hand_changes.hpp"
#include "engine/stack/launchers.hpp"

namespace tfprov {
namespace {

/// Why the lock's solution for the target cannot be used as it is.
std::optional<std::string> staleness(const Session& session, const Lock& lock) {
  const Strings requested = requested_by(session);
  const auto found = lock.solutions.find(session.target.kind());
  if (found == lock.solutions.end()) return "it has no solution for " + session.target.kind();
  if (found->second.requested == Strings{kMerged}) return "it has not been solved since a merge";
  const auto first_lacking = [](const Strings& lines,
                                Strings others) -> std::optional<std::string> {
    std::ranges::sort(others);
    const auto line = std::ranges::find_if(
        lines, [&](const std::string& text) { return !std::ranges::binary_search(others, text); });
    return line == lines.end() ? std::nullopt : std::optional(*line);
  };
  if (const auto line = first_lacking(requested, found->second.requested))
    return "it was not made for `" + *line + "`";
  if (const auto line = first_lacking(found->second.requested, requested))
    return "the manifest no longer has `" + *line + "`";
  return misfit(session, found->second);
}

/// Gives the solution for the session, from the lock where that is current.
class Solutions {
 public:
  Solutions(const Session& session, bool locked, Update update = {})
      : session_(session),
        locked_(locked),
        update_(std::move(update)),
        lock_(read_lock(session.manifest.lock_path(), update_.conflict)) {}

  /// Calls `use` with the solution, and again with a better one whenever a build shows that the
  /// last rested on incomplete metadata.
  void use(const std::function<void(const Solution&)>& use) {
    constexpr int kMostRounds = 50;
    std::optional<std::string> stale = staleness(session_, lock_);
    if (update_.everything || !update_.names.empty() || lock_.was_mended) stale = "";
    for (int round = 1;; ++round) {
      if (stale) solve(*stale);
      try {
        return use(solved_ ? *solved_ : lock_.solutions.at(session_.target.kind()));
      } catch (const Error& error) {
        if (error.code() != ErrorCode::Outdated || round == kMostRounds) throw;
        stale = error.diagnostic().cause;
        session_.progress.say(*stale);
      }
    }
  }

  /// Whether there was anything to write.
  bool save() const {
    if (!solved_) EditLock::clear(session_.manifest.lock_path());
    return solved_ && save_solution(session_, *solved_, update_.conflict);
  }

  static bool save_solution(const Session& session, const Solution& solution,
                            MergeConflict conflict = MergeConflict::Refuse) {
    // Read again, in turn: another target's solution may have been written meanwhile.
    const Path path = session.manifest.lock_path();
    const EditLock turn(path);
    Lock lock = read_lock(path, conflict);
    lock.solutions[session.target.kind()] = solution;
    const std::string text = lock_text(lock);
    if (read_file_if_present(path) == text) return false;
    replace_file(path, text, Durability::Synced);
    for (const auto& [kind, other] : lock.solutions) {
      if (other.requested == Strings{kMerged})
        session.progress.warn(
            fmt::format("{} must be locked again too, since the merge changed it", kind));
    }
    return true;
  }

 private:
  void solve(const std::string& why) {
    if (locked_) {
      const Path path = session_.manifest.lock_path();
      throw Error({.code = ErrorCode::Usage,
                   .what = fmt::format("{} is out of date, and --locked forbids changing it",
                                       path.string()),
                   .cause = fs::exists(path) ? why : "there is no such file",
                   .remedy = "run `tfprov lock` for this target, or apply without --locked"});
    }
    session_.progress.say("Resolving " + session_.manifest.name);
    // Every round starts from the lock, so the result does not depend on how many it takes.
    solved_ = resolve(session_, lock_.solutions[session_.target.kind()], update_);
  }

  const Session& session_;
  bool locked_;
  Update update_;
  Lock lock_;
  std::optional<Solution> solved_;
};

void require_own_platform(const Session& session, const std::string& deed, std::string remedy) {
  if (session.target.platform == this_machine().platform) return;
  throw Error({.code = ErrorCode::Usage,
               .what = fmt::format("cannot {} on this machine", deed),
               .cause = fmt::format("the target is {}, and this is {}", session.target.platform,
                                    this_machine().platform),
               .remedy = std::move(remedy)});
}

void require_own_platform(const Session& session) {
  require_own_platform(session, "apply " + session.manifest.name,
                       "use `plan` or `lock` here, or pass --platform " + this_machine().platform);
}

void complete_metadata(const Session& session, const Solution& solution) {
  for (const LockedPackage& package : solution.packages) {
    if (!package.incomplete) continue;
    if (package.from_source) {
      require_own_platform(session, "build " + package.label() + " to learn its dependencies",
                           "lock there, or choose a version of it that has a wheel");
      build_for_metadata(session, package, solution);
    } else {
      session.plugin(package.source).learn_checksum(package);
      throw Error({.code = ErrorCode::Outdated,
                   .what = "cannot pin " + package.file,
                   .cause = "The lock pins " + package.file + " as it came now",
                   .remedy = "run the command again"});
    }
  }
}

OutsideChange::Consent consent_of(const Options& options) {
  return options.allow_system ? OutsideChange::Consent::Everything : OutsideChange::Consent::None;
}

Applied execute(const Session& session, const WritableStacks& stacks, StackWriter& writer,
                OutsideChange& outside, Recipe recipe, const Options& options,
                const std::function<void()>& before_switch) {
  const Stack& stack = writer.stack();
  Plan plan = make_plan(session, stack, std::move(recipe), options.plan);
  const std::optional<VerifyOptions>& checks = options.plan.checks;
  const uint64_t number = plan.changes ? writer.begin_generation() : stack.active;
  if (plan.changes) require_symbolic_links(stack.folder);
  // Before any build, which may need what an installer brings.
  outside.begin(plan.wanted);
  complete_metadata(session, plan.recipe.solution);
  for (const std::string& warning : plan.changes ? plan.warnings : Strings())
    session.progress.warn(warning);
  Generation generation = plan.changes
                              ? install_generation(session, plan.recipe, stack.paths(number))
                              : Generation::read(stack.paths(number));
  const Strings restored =
      options.plan.repair && !plan.changes ? repair(session, writer, generation) : Strings();
  if (!restored.empty()) generation.results.clear();
  const bool new_checks = generation.recipe.checks != plan.recipe.checks;
  // A recorded failure may be of a check that no longer applies, and verifying drops it.
  const bool owes =
      !restored.empty() || std::ranges::count(plan.steps, "verify", &Step::kind) > 0 ||
      std::ranges::count(generation.results, CheckResult::Status::Failed, &CheckResult::status) > 0;
  const Target& target = plan.recipe.target;
  const bool new_target = generation.recipe.target.flags != target.flags ||
                          generation.recipe.target.written != target.written;
  generation.recipe = plan.recipe;
  if (checks && (owes || new_checks)) {
    verify(session, generation, session.manifest.folder(), *checks);
  }
  if (plan.changes || owes || new_checks || new_target)
    writer.record(generation, plan.changes ? Durability::Cached : Durability::Synced);
  if (checks) {
    require_no_failure(
        generation.results,
        stack.active == 0
            ? "correct the manifest; to look inside, apply with --no-verify"
            : fmt::format("correct the manifest; generation {} is still active", stack.active));
  }
  if (plan.changes) sync_file_system(generation.paths.prefix);
  outside.make_so(plan.wanted, Outside::Moment::BeforeSwitch);
  before_switch();
  writer.switch_to(number, session.manifest.name, session.manifest.path);
  using Claim = WritableStacks::Claim;
  stacks.remember(stack, options.replace ? Claim::TakeOver : Claim::IfFreeOrOwn);
  outside.finish(plan.wanted);

  if (const std::string warning = Shadows::in(generation.paths).warning(); !warning.empty())
    plan.notes.push_back(warning);
  if (stacks.reference_to(stack) != stack.name) {
    plan.notes.push_back(fmt::format(
        "the name {} stands for the stack of {}; name this one by its folder, or pass --replace",
        stack.name, stacks.find(stack.name).manifest.string()));
  }
  return {std::move(plan), stack, std::move(generation.results), restored, writer.rescue().taken()};
}

Recipe for_this_machine(const Session& session, Recipe recipe) {
  if (const std::optional<std::string> reason = misfit(session, recipe.solution)) {
    throw Error({.code = ErrorCode::NoSolution,
                 .what = session.manifest.path.string() + " cannot run on this machine",
                 .cause = *reason,
                 .remedy = "pack it again, with this machine as its `target`"});
  }
  recipe.target = session.target;
  recipe.digest = digest_of(session, recipe);
  return recipe;
}

/// A manifest in a read-only folder can still be applied.
void try_to_save(const Session& session, const std::function<void()>& save) {
  try {
    save();
  } catch (const fs::filesystem_error& error) {
    session.progress.warn(fmt::format("cannot write {}: {}", session.manifest.lock_path().string(),
                                      error.code().message()));
  }
}

}  // namespace

Plan plan_manifest(const Session& session, const Stacks& stacks, const Options& options) {
  const Stack stack = Stack::read(stacks.folder_for(session.manifest, options.prefix));
  if (!options.replace) require_owner(stack, session.manifest);
  Plan plan;
  Solutions(session, options.locked).use([&](const Solution& solution) {
    plan = make_plan(session, stack, make_recipe(session, solution), options.plan);
  });
  return plan;
}

std::optional<std::string> drift(const Session& session, const Recipe& active) {
  Lock lock = read_lock(session.manifest.lock_path());
  if (const auto stale = staleness(session, lock)) return "the lock is out of date: " + *stale;
  const Recipe wanted = make_recipe(session, std::move(lock.solutions[session.target.kind()]));
  if (wanted.digest == active.digest && wanted.checks == active.checks) return std::nullopt;
  return "the manifest and its lock differ from the active generation";
}

Solution reasoned_solution(const Session& session) {
  Solution solution;
  Solutions(session, false).use([&](const Solution& found) { solution = found; });
  return solution.reasons.empty() ? resolve(session, solution, {}) : solution;
}

Locked lock_manifest(const Session& session, const Update& update, bool locked) {
  Solution solution;
  Solutions solutions(session, locked, update);
  solutions.use([&](const Solution& found) {
    complete_metadata(session, found);
    solution = found;
  });
  return {std::move(solution), solutions.save()};
}

Applied apply_manifest(const Session& session, const WritableStacks& stacks, const Options& options,
                       const std::function<void()>& before_switch) {
  require_own_platform(session);
  StackWriter writer(stacks, stacks.folder_for(session.manifest, options.prefix));
  if (!options.replace) require_owner(writer.stack(), session.manifest);
  Solutions solutions(session, options.locked);
  OutsideChange outside(session, writer.stack().folder, consent_of(options));
  Applied applied;
  solutions.use([&](const Solution& solution) {
    applied =
        execute(session, stacks, writer, outside, make_recipe(session, solution), options, [&] {
          before_switch();
          try_to_save(session, [&] { solutions.save(); });
        });
  });
  return applied;
}

Applied apply_saved_plan(const Session& session, const WritableStacks& stacks,
                         const SavedPlan& saved, const Options& options) {
  require_own_platform(session);
  StackWriter writer(stacks, stacks.folder_for(session.manifest, saved.stack_folder));
  saved.require_current(session, writer.stack());
  OutsideChange outside(session, writer.stack().folder, consent_of(options));
  return execute(session, stacks, writer, outside, saved.recipe, options, [&] {
    try_to_save(session, [&] { Solutions::save_solution(session, saved.recipe.solution); });
  });
}

Plan plan_bundle(const Session& session, const Stacks& stacks, Recipe recipe,
                 const Options& options) {
  const Stack stack = Stack::read(stacks.folder_for(session.manifest, options.prefix));
  if (!options.replace) require_owner(stack, session.manifest);
  return make_plan(session, stack, for_this_machine(session, std::move(recipe)), options.plan);
}

Applied apply_bundle(const Session& session, const WritableStacks& stacks, Recipe recipe,
                     const Options& options) {
  require_own_platform(session, "apply " + session.manifest.path.string(),
                       "pack it with --platform " + this_machine().platform);
  recipe = for_this_machine(session, std::move(recipe));
  StackWriter writer(stacks, stacks.folder_for(session.manifest, options.prefix));
  if (!options.replace) require_owner(writer.stack(), session.manifest);
  OutsideChange outside(session, writer.stack().folder, consent_of(options));
  return execute(session, stacks, writer, outside, std::move(recipe), options, [] {});
}

Strings repair(const Session& session, StackWriter& writer, const Generation& generation) {
  writer.rescue().take_added_files(generation);
  return repair_generation(session, generation, Scrutiny::Contents, writer.rescue());
}

RolledBack roll_back(const Session& session, StackWriter& writer,
                     std::optional<uint64_t> generation, bool allow_system) {
  const Stack& stack = writer.stack();
  const uint64_t number = generation.value_or(stack.way_back.empty() ? 0 : stack.way_back.back());
  if (!has(stack.generations, number)) {
    throw Error({.code = ErrorCode::Usage,
                 .what = generation ? fmt::format("{} has no generation {}", stack.name, number)
                                    : fmt::format("{} has no generation before {}", stack.name,
                                                  stack.active),
                 .remedy = fmt::format("`tfprov history {}` lists those it has", stack.name)});
  }
  const Generation wanted = Generation::read(stack.paths(number));
  OutsideChange outside(
      session, stack.folder,
      allow_system ? OutsideChange::Consent::Everything : OutsideChange::Consent::GoingBack);
  outside.begin(wanted);
  // Otherwise the restored version of a package would be mixed with the one that replaced it.
  if (find_hand_changes(session, wanted.paths, Search::Quick).replaces_packages())
    writer.rescue().take_added_files(wanted);
  Strings restored = repair_generation(session, wanted, Scrutiny::Stamps, writer.rescue());
  outside.make_so(wanted, Outside::Moment::BeforeSwitch);
  writer.switch_to(number, stack.name, stack.manifest);
  outside.finish(wanted);
  return {stack, std::move(restored), outside.steps(), writer.rescue().taken()};
}

std::vector<Step> remove_stack(const Session& session, StackWriter& writer) {
  OutsideChange outside(session, writer.stack().folder, OutsideChange::Consent::GoingBack);
  const Generation nothing{.paths = writer.stack().paths(0), .recipe = {.target = this_machine()}};
  writer.remove([&] {
    outside.begin(nothing);
    outside.make_so(nothing, Outside::Moment::BeforeSwitch);
    outside.make_so(nothing, Outside::Moment::AfterSwitch);
    outside.finish(nothing);
  });
  return outside.steps();
}

}  // namespace tfprov
