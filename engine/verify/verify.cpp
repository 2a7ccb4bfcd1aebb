#include "engine/verify/verify.hpp"

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "engine/verify/commands.hpp"

namespace tfprov {
namespace {

using Status = CheckResult::Status;

bool needs_gpu(const Check& check) {
  return check.name.starts_with("cuda");
}

Judge judge_of(const Session& session, const Recipe& recipe) {
  return {session.catalog, session.manifest, recipe.target};
}

std::vector<Check> checks_of(const Session& session, const Recipe& recipe,
                             const Path& manifest_folder, bool is_foreign = false) {
  const Judge judge = judge_of(session, recipe);
  std::vector<Check> checks;
  for (const auto& verifier : session.verifiers)
    std::ranges::move(verifier->checks(judge, recipe.solution.packages, is_foreign),
                      std::back_inserter(checks));
  std::ranges::move(catalog_checks(judge, session.catalog.checks, recipe.solution.packages),
                    std::back_inserter(checks));
  std::ranges::stable_sort(checks, {}, needs_gpu);
  for (const CommandCheck& custom : recipe.checks)
    checks.push_back(custom_check(custom, manifest_folder));
  return checks;
}

/// A check, and its result if that is settled without running it.
struct Task {
  Check check;
  std::string identity;
  std::optional<CheckResult> settled;
  bool owed;
};

/// Why checks that need a GPU cannot run.
std::optional<CheckResult> gpu_obstacle(const Session& session, const Check& check,
                                        const Target& target, VerifyOptions options) {
  const Status status = options.require_gpu ? Status::Failed : Status::Skipped;
  if (!target.gpu_builds) return CheckResult{"", status, "it is for the CPU: " + target.reason};
  if (!check.obstacle.empty()) return CheckResult{"", status, check.obstacle};
  const GpuReport& machine = session.machine();
  if (!machine.problem.empty()) {
    return CheckResult{"", target.without_gpu ? status : Status::Failed,
                       "no usable driver: " + machine.problem};
  }
  if (machine.gpus.empty()) return CheckResult{"", status, "this machine has no GPU"};
  return std::nullopt;
}

std::vector<Task> tasks_of(const Session& session, const Recipe& recipe, std::vector<Check> checks,
                           const Shadows& shadows, const std::vector<CheckResult>& earlier,
                           VerifyOptions options) {
  std::vector<Task> tasks;
  const bool nothing_for_gpu = options.require_gpu && std::ranges::none_of(checks, needs_gpu);
  for (Check& check : checks) {
    std::string identity = sha256(check.name + "\n" + check.definition + shadows.identity());
    std::optional<CheckResult> settled =
        needs_gpu(check) ? gpu_obstacle(session, check, recipe.target, options) : std::nullopt;
    Task task{std::move(check), std::move(identity), std::move(settled), true};
    for (const CheckResult& result : earlier) {
      if (result.identity != task.identity || result.status == Status::Failed) continue;
      // A skip stands only if the check itself chose it, for want of a driver.
      const bool stands = result.machine.empty() ? result.status == Status::Passed
                                                 : result.machine == session.machine().str();
      if (!task.settled && stands && !options.again) task.settled = result;
      task.owed = !task.settled || task.settled->status != result.status;
    }
    tasks.push_back(std::move(task));
  }
  if (nothing_for_gpu)
    tasks.push_back({{"cuda", "", nullptr},
                     "",
                     CheckResult{"", Status::Failed, "the stack has nothing that uses a GPU"},
                     true});
  return tasks;
}

std::string remedy_for(const Catalog& catalog, const CheckResult& failure) {
  for (const Symptom& symptom : catalog.symptoms) {
    const auto is_shown = [&](const std::string& text) { return contains(failure.detail, text); };
    if (failure.name.starts_with(symptom.checks) && std::ranges::any_of(symptom.shows, is_shown))
      return symptom.remedy;
  }
  return "";
}

std::vector<CheckResult> run_tasks(const Session& session, const Recipe& recipe,
                                   const Subject& subject, const std::vector<Task>& tasks) {
  // In a container, a user may have no home to write to.
  std::optional<Store::Workspace> at_home;
  std::optional<ScratchFolder> temporary;
  try {
    at_home.emplace(session.store);
  } catch (const fs::filesystem_error& error) {
    if (error.code() != std::errc::permission_denied &&
        error.code() != std::errc::read_only_file_system)
      throw;
    temporary.emplace(fs::temp_directory_path());
  }
  Strings lacking;
  const CheckContext context{judge_of(session, recipe),
                             recipe.solution.packages,
                             subject,
                             session.machine,
                             at_home ? at_home->path() : temporary->path(),
                             lacking};
  Secrets secrets = session.manifest.secrets();
  secrets.add_variables(subject.environment());
  for (const EnvEdit& edit : subject.activation.secret_edits) secrets.add(edit.value);

  std::vector<CheckResult> results;
  bool failed = false;
  for (const Task& task : tasks) {
    CheckResult result =
        task.settled.value_or(CheckResult{"", Status::Skipped, "an earlier check failed"});
    if (!task.settled && !failed) {
      session.progress.say("Checking " + task.check.name);
      Verdict verdict = task.check.run(context);
      result = {.status = verdict.status,
                .detail = secrets.redact(verdict.detail),
                .remedy = std::move(verdict.remedy)};
      if (needs_gpu(task.check) || result.status == Status::Skipped)
        result.machine = session.machine().str();
    }
    result.name = task.check.name;
    result.identity = task.identity;
    if (result.status == Status::Failed && result.remedy.empty())
      result.remedy = remedy_for(session.catalog, result);
    failed = failed || result.status == Status::Failed;
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace

std::vector<OwedCheck> owed_checks(const Session& session, const Generation& generation,
                                   VerifyOptions options) {
  const Recipe& recipe = generation.recipe;
  std::vector<OwedCheck> owed;
  for (const Task& task : tasks_of(session, recipe, checks_of(session, recipe, {}),
                                   Shadows::in(generation.paths), generation.results, options)) {
    if (task.owed) owed.push_back({task.check.name, task.settled ? task.settled->detail : ""});
  }
  return owed;
}

std::optional<std::string> machine_change(const Session& session,
                                          const std::vector<CheckResult>& results) {
  for (const CheckResult& result : results) {
    if (result.machine.empty() || result.machine == session.machine().str()) continue;
    return fmt::format("it was checked on {}, and this machine now has {}", result.machine,
                       session.machine().str());
  }
  return std::nullopt;
}

void verify(const Session& session, Generation& generation, const Path& manifest_folder,
            VerifyOptions options) {
  const Recipe& recipe = generation.recipe;
  const Subject subject = Subject::of(generation.paths, session.manifest);
  generation.results =
      run_tasks(session, recipe, subject,
                tasks_of(session, recipe, checks_of(session, recipe, manifest_folder),
                         subject.shadows, generation.results, options));
}

std::vector<CheckResult> examine(const Session& session, const Recipe& recipe,
                                 const Subject& subject) {
  return run_tasks(
      session, recipe, subject,
      tasks_of(session, recipe, checks_of(session, recipe, {}, subject.is_foreign), {}, {}, {}));
}

std::vector<CheckResult> benchmark(const Session& session, const Generation& generation,
                                   uint64_t size) {
  const Recipe& recipe = generation.recipe;
  const Judge judge = judge_of(session, recipe);
  std::vector<Check> checks =
      catalog_checks(judge, session.catalog.benchmarks, recipe.solution.packages, size);
  for (const auto& verifier : session.verifiers)
    std::ranges::move(verifier->benchmarks(judge, recipe.solution.packages, size),
                      std::back_inserter(checks));
  return run_tasks(session, recipe, Subject::of(generation.paths, session.manifest),
                   tasks_of(session, recipe, std::move(checks), {}, {}, {}));
}

void require_no_failure(const std::vector<CheckResult>& results, const std::string& remedy) {
  const auto failure = std::ranges::find(results, Status::Failed, &CheckResult::status);
  if (failure == results.end()) return;
  throw Error({.code = ErrorCode::Verification,
               .what = fmt::format("the check `{}` failed", failure->name),
               .cause = failure->detail,
               .remedy = failure->remedy.empty() ? remedy : failure->remedy});
}

}  // namespace tfprov
