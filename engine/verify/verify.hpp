#pragma once

#include <string>
#include <vector>

#include "cache/store.hpp"
#include "engine/interfaces/check.hpp"
#include "engine/stack/generation.hpp"

namespace tfprov {

struct VerifyOptions {
  bool require_gpu = false;  // What would be skipped fails instead.
  bool again = false;        // Also run what has passed before.
  /// A pass of the same packages in another generation counts. Only for files that have just come
  /// from the store.
  bool may_recall = false;
};

struct PendingCheck {
  std::string name;
  std::string obstacle;  // Why it cannot run here, if so.
};

/// Runs the plugins' checks, the catalog's and the manifest's.
class Checker {
 public:
  Checker(const Catalog& catalog, const Verifiers& verifiers, const Runtime& runtime,
          const Store& store, const GpuQuery& machine, Progress& progress)
      : catalog_(catalog),
        verifiers_(verifiers),
        runtime_(runtime),
        store_(store),
        machine_(machine),
        progress_(progress) {}

  /// The checks that `verify` would run or newly skip, given the generation's results.
  std::vector<PendingCheck> pending_checks(const Manifest& manifest, const Generation& generation,
                                           VerifyOptions options) const;
  /// Brings `generation.results` up to date, cheapest check first. After a failure the rest are
  /// skipped.
  void verify(const Manifest& manifest, Generation& generation, VerifyOptions options) const;
  /// Runs every check on an environment that tfprov did not make.
  std::vector<CheckResult> examine(const Compatibility& compatibility,
                                   const std::vector<LockedPackage>& packages,
                                   const ImportSpec& imports, const Subject& subject) const;
  /// Times a product of two `size` by `size` matrices in every way that the generation has.
  std::vector<CheckResult> benchmark(const Manifest& manifest, const Generation& generation,
                                     uint64_t size) const;

  const Runtime& runtime() const { return runtime_; }

 private:
  struct Task;

  Compatibility compatibility_of(const Manifest& manifest, const Recipe& recipe) const;
  std::vector<Check> built_in_checks(const Compatibility& compatibility,
                                     const std::vector<LockedPackage>& packages,
                                     const ImportSpec& imports, bool is_foreign) const;
  std::vector<Task> tasks_for(const Manifest& manifest, const Generation& generation,
                              const Shadows& shadows, VerifyOptions options) const;
  std::vector<Task> tasks_of(const Target& target, std::vector<Check> checks,
                             const Shadows& shadows, const std::vector<CheckResult>& earlier,
                             VerifyOptions options) const;
  std::vector<CheckResult> run_tasks(const Compatibility& compatibility,
                                     const std::vector<LockedPackage>& packages,
                                     const ImportSpec& imports, const Subject& subject,
                                     Secrets secrets, const std::vector<Task>& tasks,
                                     bool may_recall = false) const;
  void run_from(size_t first, const std::vector<Task>& tasks, const CheckContext& context,
                std::vector<std::optional<Verdict>>& verdicts) const;

  const Catalog& catalog_;
  const Verifiers& verifiers_;
  const Runtime& runtime_;
  const Store& store_;
  const GpuQuery& machine_;
  Progress& progress_;
};

/// Says so if results were reached with another driver or other GPUs than this machine has now.
std::optional<std::string> machine_change(const GpuQuery& machine,
                                          const std::vector<CheckResult>& results);

/// The first failure, if there is one.
const CheckResult* first_failure(const std::vector<CheckResult>& results);

/// Throws a Verification error for the first failure. `remedy` serves if it has none of its own.
void require_no_failure(const std::vector<CheckResult>& results, const std::string& remedy);

}  // namespace tfprov
