#include "engine/pipeline/transaction.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/threads.hpp"
#include "engine/stack/launchers.hpp"

namespace tfprov {

Transaction::Transaction(const Stages& stages, const WritableStacks& stacks,
                         const std::optional<Path>& prefix, const Options& options)
    : stages_(stages),
      stacks_(stacks),
      options_(options),
      writer_(stacks, stacks.folder_for(stages.request.manifest, prefix)),
      outside_(
          stages.outside, stages.progress, writer_.stack().folder,
          options.allow_system ? OutsideChange::Consent::Everything : OutsideChange::Consent::None),
      rebuilds_{options.plan.rebuild} {}

Attempt Transaction::attempt(Recipe recipe) {
  plan_ = stages_.planner.make_plan(stack(), std::move(recipe), options_.plan);
  number_ = plan_.changes ? writer_.begin_generation() : stack().active;
  if (plan_.changes) require_symbolic_links(stack().folder);
  // Before any build, which may need what an installer brings.
  outside_.begin(plan_.wanted);
  std::optional<Lesson> lesson =
      stages_.supplier.complete(plan_.recipe.solution, plan_.recipe.target.platform);
  if (!lesson && plan_.changes)
    lesson = stages_.supplier.build_all(plan_.recipe.solution, rebuilds_);
  if (lesson) return std::move(*lesson);

  plan_.changes ? make_new_generation() : keep_active_generation();
  const CheckResult* failure = options_.plan.checks ? first_failure(generation_.results) : nullptr;
  return failure != nullptr ? Attempt(*failure) : Passed{};
}

void Transaction::make_new_generation() {
  if (options_.plan.repair) stages_.generations.forget_bytecode(plan_.recipe.solution);
  for (const std::string& warning : plan_.warnings) stages_.progress.warn(warning);
  generation_ = stages_.generations.install_generation(plan_.recipe, stack().paths(number_));
  if (std::optional<VerifyOptions> checks = options_.plan.checks) {
    checks->may_recall = !options_.plan.repair;
    // The disk works meanwhile, so that the sync before the switch has little left to do.
    parallel_for(2, 2, [&](size_t job) {
      if (job == 0)
        return stages_.checker.verify(stages_.request.manifest, generation_, checks.value());
      sync_file_system(stack().folder);
    });
  }
  writer_.record(generation_, Durability::Cached);
}

void Transaction::keep_active_generation() {
  generation_ = Generation::read(stack().paths(number_));
  if (options_.plan.repair) restored_ = repair(stages_.generations, writer_, generation_);
  if (!restored_.empty()) generation_.results.clear();

  const Recipe before = std::exchange(generation_.recipe, plan_.recipe);
  const Recipe& after = generation_.recipe;
  // A recorded failure may be of a check that no longer applies, and checking again drops it.
  const bool needs_checking =
      !restored_.empty() || before.checks != after.checks || before.imports != after.imports ||
      std::ranges::contains(plan_.steps, Step::Kind::Verify, &Step::kind) ||
      std::ranges::contains(generation_.results, CheckResult::Status::Failed, &CheckResult::status);
  const bool has_new_target =
      before.target.flags != after.target.flags || before.target.written != after.target.written;

  if (needs_checking && options_.plan.checks)
    stages_.checker.verify(stages_.request.manifest, generation_, *options_.plan.checks);
  if (needs_checking || has_new_target) writer_.record(generation_, Durability::Synced);
}

std::string Transaction::general_remedy() const {
  return stack().active == 0
             ? "correct the manifest; to look inside, apply with --no-verify"
             : fmt::format("correct the manifest; generation {} is still active", stack().active);
}

Applied Transaction::commit(const std::function<void()>& before_switch) {
  const Manifest& manifest = stages_.request.manifest;
  if (options_.plan.checks) require_no_failure(generation_.results, general_remedy());
  if ((plan_.changes || options_.plan.repair) && stacks_.users() == WritableStacks::Users::Many) {
    stages_.progress.say("Compiling modules for all users");
    stages_.runtime.precompile(generation_.paths.prefix);
  }
  if (plan_.changes) sync_file_system(generation_.paths.prefix);
  outside_.apply(plan_.wanted, Outside::Moment::BeforeSwitch);
  before_switch();
  writer_.switch_to(number_, manifest.name, manifest.path);
  using Claim = WritableStacks::Claim;
  stacks_.remember(stack(), options_.replace ? Claim::TakeOver : Claim::IfFreeOrOwn);
  outside_.finish(plan_.wanted);

  if (std::string warning = stages_.runtime.shadows(generation_.paths).warning(); !warning.empty())
    plan_.notes.push_back(std::move(warning));
  if (stacks_.reference_to(stack()) != stack().name) {
    plan_.notes.push_back(fmt::format(
        "the name {} stands for the stack of {}; name this one by its folder, or pass --replace",
        stack().name, stacks_.find(stack().name).manifest.string()));
  }
  return {std::move(plan_), stack(), std::move(generation_.results), std::move(restored_),
          writer_.rescue().taken()};
}

Strings repair(const GenerationBuilder& generations, StackWriter& writer,
               const Generation& generation) {
  writer.rescue().take_added_files(generation);
  generations.forget_bytecode(generation.recipe.solution);
  return generations.repair_generation(generation, Scrutiny::Contents, writer.rescue());
}

}  // namespace tfprov
