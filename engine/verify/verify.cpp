#include "engine/verify/verify.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "base/threads.hpp"
#include "cache/hash.hpp"
#include "engine/verify/commands.hpp"

namespace tfprov {
namespace {

using Status = CheckResult::Status;

bool needs_gpu(const Check& check) {
  return check.kind == CheckKind::Gpu;
}

/// Why checks that need a GPU cannot run.
std::optional<CheckResult> gpu_obstacle(const GpuQuery& query, const Check& check,
                                        const Target& target, VerifyOptions options) {
  const Status status = options.require_gpu ? Status::Failed : Status::Skipped;
  if (!target.gpu_builds) return CheckResult{"", status, "it is for the CPU: " + target.reason};
  if (!check.obstacle.empty()) return CheckResult{"", status, check.obstacle};
  const GpuReport& machine = query();
  if (!machine.problem.empty()) {
    // A stack for a GPU that is named may well be made on a machine that cannot run it.
    const bool is_expected = target.without_gpu || (target.names_gpus() && !options.again);
    return CheckResult{.status = is_expected ? status : Status::Failed,
                       .detail = "no usable driver: " + machine.problem,
                       .remedy = machine.remedy};
  }
  if (machine.gpus.empty()) return CheckResult{"", status, machine.absence()};
  return std::nullopt;
}

std::string remedy_for(const Catalog& catalog, const CheckResult& failure) {
  for (const Symptom& symptom : catalog.symptoms) {
    const auto is_shown = [&](const std::string& text) { return contains(failure.detail, text); };
    if (failure.name.starts_with(symptom.checks) && std::ranges::any_of(symptom.shows, is_shown))
      return symptom.remedy;
  }
  return "";
}

}  // namespace

/// A check, and its result if that is settled without running it.
struct Checker::Task {
  Check check;
  std::string identity;
  std::optional<CheckResult> settled;
  bool pending;
  bool needs_a_free_gpu = false;
  /// The only GPUs that it has not passed on yet, if it has on any.
  std::optional<Strings> waiting_gpus{};
};

Compatibility Checker::compatibility_of(const Manifest& manifest, const Recipe& recipe) const {
  return {catalog_, recipe.target, manifest.stack, manifest.ignored_rules};
}

std::vector<Check> Checker::built_in_checks(const Compatibility& compatibility,
                                            const std::vector<LockedPackage>& packages,
                                            const ImportSpec& imports, bool is_foreign) const {
  std::vector<Check> checks;
  for (const auto& verifier : verifiers_)
    checks.append_range(verifier->checks(compatibility, packages, imports, is_foreign));
  const auto of_plugins = std::ssize(checks);
  checks.append_range(catalog_checks(compatibility, catalog_.checks, packages, imports));
  // Imports go from the catalog's interpreter and frameworks up to the rest, and the GPU's checks
  // from the plugins' probe up to the frameworks, so that the deepest cause fails first.
  const auto is_import = [](const Check& check) { return check.kind == CheckKind::Import; };
  const auto moved =
      std::stable_partition(checks.begin(), checks.begin() + of_plugins, std::not_fn(is_import));
  std::rotate(moved, checks.begin() + of_plugins, checks.end());
  std::ranges::stable_sort(checks, {}, &Check::kind);
  return checks;
}

std::vector<Checker::Task> Checker::tasks_for(const Manifest& manifest,
                                              const Generation& generation, const Shadows& shadows,
                                              VerifyOptions options) const {
  const Recipe& recipe = generation.recipe;
  std::vector<Check> checks = built_in_checks(compatibility_of(manifest, recipe),
                                              recipe.solution.packages, recipe.imports, false);
  for (const CommandCheck& custom : recipe.checks) checks.push_back(custom_check(custom, manifest));
  return tasks_of(recipe.target, std::move(checks), shadows, generation.results, options);
}

std::vector<Checker::Task> Checker::tasks_of(const Target& target, std::vector<Check> checks,
                                             const Shadows& shadows,
                                             const std::vector<CheckResult>& earlier,
                                             VerifyOptions options) const {
  std::vector<Task> tasks;
  const bool nothing_for_gpu = options.require_gpu && std::ranges::none_of(checks, needs_gpu);
  for (Check& check : checks) {
    std::string identity = sha256(check.name + "\n" + check.definition + shadows.identity());
    std::optional<CheckResult> settled =
        needs_gpu(check) ? gpu_obstacle(machine_, check, target, options) : std::nullopt;
    Task task{std::move(check), std::move(identity), std::move(settled), true};
    for (const CheckResult& result : earlier) {
      if (result.identity != task.identity || result.status == Status::Failed) continue;
      // A skip stands only if the check itself chose it, for want of a driver.
      const bool stands = result.machine.empty() ? result.status == Status::Passed
                                                 : result.machine == machine_().str();
      if (stands && !options.again && result.status == Status::Passed)
        task.waiting_gpus = result.waiting_gpus;
      if (!task.settled && stands && !options.again && result.waiting_gpus.empty())
        task.settled = result;
      task.pending = !task.settled || task.settled->status != result.status;
    }
    task.needs_a_free_gpu = options.require_gpu;
    tasks.push_back(std::move(task));
  }
  // The first check on a GPU finds the free ones for the others, so it runs whenever they do.
  const auto is_on_gpu = [](const Task& task) { return needs_gpu(task.check); };
  if (std::ranges::any_of(tasks,
                          [&](const Task& task) { return is_on_gpu(task) && !task.settled; })) {
    Task& first = *std::ranges::find_if(tasks, is_on_gpu);
    if (first.settled && first.settled.value().status == Status::Passed) first.settled.reset();
  }
  if (nothing_for_gpu)
    tasks.push_back({{"cuda", CheckKind::Gpu, "", nullptr},
                     "",
                     CheckResult{"", Status::Failed, "the stack has nothing that uses a GPU"},
                     true});
  return tasks;
}

std::vector<CheckResult> Checker::run_tasks(const Compatibility& compatibility,
                                            const std::vector<LockedPackage>& packages,
                                            const ImportSpec& imports, const Subject& subject,
                                            Secrets secrets, const std::vector<Task>& tasks,
                                            bool may_recall) const {
  // In a container, a user may have no home to write to.
  std::optional<Store::Workspace> at_home;
  std::optional<ScratchFolder> temporary;
  try {
    at_home.emplace(store_);
  } catch (const fs::filesystem_error& error) {
    if (error.code() != std::errc::permission_denied &&
        error.code() != std::errc::read_only_file_system)
      throw;
    temporary.emplace(fs::temp_directory_path());
  }
  Strings lacking;
  std::vector<GpuUse> gpus;
  CheckContext context{compatibility,
                       runtime_,
                       packages,
                       imports,
                       subject,
                       machine_,
                       at_home ? at_home->path() : temporary->path(),
                       lacking,
                       gpus};
  const Path passes = store_.folder() / "checks";
  std::unique_ptr<CheckMemory> memory;
  for (const auto& verifier : verifiers_) {
    if (may_recall && !memory) memory = verifier->memory(context, passes);
  }
  context.memory = memory.get();
  secrets.add_variables(subject.environment());
  for (const EnvEdit& edit : subject.activation.secret_edits) secrets.add(edit.value);

  std::vector<CheckResult> results;
  bool failed = false;
  std::vector<std::optional<Verdict>> verdicts(tasks.size());
  for (const Task& task : tasks) {
    CheckResult result =
        task.settled.value_or(CheckResult{"", Status::Skipped, "an earlier check failed"});
    if (!task.settled && !failed) {
      if (!verdicts[results.size()]) run_from(results.size(), tasks, context, verdicts);
      Verdict verdict = std::move(verdicts[results.size()].value());
      result = {.status = verdict.status,
                .detail = secrets.redact(verdict.detail),
                .remedy = std::move(verdict.remedy),
                .waiting_gpus = std::move(verdict.waiting_gpus)};
      if (!result.waiting_gpus.empty() && result.status == Status::Skipped &&
          task.needs_a_free_gpu) {
        result.status = Status::Failed;
      } else if (task.waiting_gpus) {
        std::erase_if(result.waiting_gpus,
                      [&](const std::string& id) { return !has(task.waiting_gpus.value(), id); });
        if (result.status == Status::Skipped && !gpus.empty()) result.status = Status::Passed;
      }
      for (const auto& verifier : verifiers_) {
        if (verdict.clues.faults.empty() && !verdict.output.empty() && !needs_gpu(task.check))
          verdict.clues = verifier->read_failure(context, verdict.output);
      }
      result.clues = {secrets.redact(verdict.clues.symptom), std::move(verdict.clues.faults)};
      if (needs_gpu(task.check) || result.status == Status::Skipped)
        result.machine = machine_().str();
    }
    result.name = task.check.name;
    result.identity = task.identity;
    result.kind = task.check.kind;
    if (result.status == Status::Failed && result.remedy.empty())
      result.remedy = remedy_for(catalog_, result);
    failed = failed || result.status == Status::Failed;
    results.push_back(std::move(result));
  }
  // The cause may be one that no trace shows, so no earlier pass can be trusted.
  std::error_code not_this_users;
  if (failed && !may_recall && !subject.is_foreign) fs::remove_all(passes, not_this_users);
  return results;
}

/// Runs one check, or side by side all from it on that are independent. None begins after a
/// failure.
void Checker::run_from(size_t first, const std::vector<Task>& tasks, const CheckContext& context,
                       std::vector<std::optional<Verdict>>& verdicts) const {
  constexpr uint64_t kBytesForEach = 2'000'000'000;
  // On Windows, a failed import is explained by what the checks of libraries have found.
  const auto is_independent = [&](size_t i) {
    return i < tasks.size() &&
           (tasks[i].check.kind == CheckKind::Import ||
            (tasks[i].check.kind == CheckKind::Libraries && !Platform::host().is_windows()));
  };
  size_t end = first + 1;
  while (is_independent(first) && is_independent(end)) ++end;
  const size_t threads =
      end - first < 2 ? 1
                      : std::clamp<uint64_t>(available_memory() / kBytesForEach, 1, core_count());
  std::mutex turn;
  size_t next = first;
  bool has_failed = false;
  parallel_for(end - first, threads, [&](size_t /*job*/) {
    std::unique_lock guard(turn);
    const size_t i = next++;
    if (has_failed || tasks[i].settled) return;
    progress_.say("Checking " + tasks[i].check.name);
    guard.unlock();
    const bool fails = verdicts[i].emplace(tasks[i].check.run(context)).status == Status::Failed;
    guard.lock();
    has_failed = has_failed || fails;
  });
}

std::vector<PendingCheck> Checker::pending_checks(const Manifest& manifest,
                                                  const Generation& generation,
                                                  VerifyOptions options) const {
  std::vector<PendingCheck> pending;
  for (const Task& task :
       tasks_for(manifest, generation, runtime_.shadows(generation.paths), options)) {
    if (task.pending)
      pending.push_back({task.check.name, task.settled ? task.settled->detail : ""});
  }
  return pending;
}

std::optional<std::string> machine_change(const GpuQuery& machine,
                                          const std::vector<CheckResult>& results) {
  for (const CheckResult& result : results) {
    if (result.machine.empty() || result.machine == machine().str()) continue;
    return fmt::format("it was checked on {}, and this machine now has {}", result.machine,
                       machine().str());
  }
  return std::nullopt;
}

void Checker::verify(const Manifest& manifest, Generation& generation,
                     VerifyOptions options) const {
  const Recipe& recipe = generation.recipe;
  const Subject subject = Subject::of(runtime_, generation.paths, manifest);
  generation.results =
      run_tasks(compatibility_of(manifest, recipe), recipe.solution.packages, recipe.imports,
                subject, manifest.secrets(),
                tasks_for(manifest, generation, subject.shadows, options), options.may_recall);
}

std::vector<CheckResult> Checker::examine(const Compatibility& compatibility,
                                          const std::vector<LockedPackage>& packages,
                                          const ImportSpec& imports, const Subject& subject) const {
  return run_tasks(
      compatibility, packages, imports, subject, {},
      tasks_of(compatibility.target,
               built_in_checks(compatibility, packages, imports, subject.is_foreign), {}, {}, {}));
}

std::vector<CheckResult> Checker::benchmark(const Manifest& manifest, const Generation& generation,
                                            uint64_t size) const {
  const std::vector<LockedPackage>& packages = generation.recipe.solution.packages;
  const Compatibility compatibility = compatibility_of(manifest, generation.recipe);
  std::vector<Check> checks =
      catalog_checks(compatibility, catalog_.benchmarks, packages, generation.recipe.imports, size);
  for (const auto& verifier : verifiers_)
    checks.append_range(verifier->benchmarks(compatibility, packages, size));
  return run_tasks(compatibility, packages, generation.recipe.imports,
                   Subject::of(runtime_, generation.paths, manifest), manifest.secrets(),
                   tasks_of(compatibility.target, std::move(checks), {}, {}, {}));
}

const CheckResult* first_failure(const std::vector<CheckResult>& results) {
  const auto failure = std::ranges::find(results, Status::Failed, &CheckResult::status);
  return failure == results.end() ? nullptr : &*failure;
}

void require_no_failure(const std::vector<CheckResult>& results, const std::string& remedy) {
  const CheckResult* failure = first_failure(results);
  if (failure == nullptr) return;
  throw Error({.code = ErrorCode::Verification,
               .what = fmt::format("the check `{}` failed", failure->name),
               .cause = failure->detail,
               .remedy = failure->remedy.empty() ? remedy : failure->remedy});
}

}  // namespace tfprov
