#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "engine/stack/activation.hpp"
#include "engine/stack/generation.hpp"
#include "engine/target/compatibility.hpp"

namespace tfprov {

/// A generation, or an environment that tfprov did not make.
struct Subject {
  Path prefix{};
  Path interpreter{};  // Empty if it has none.
  std::vector<Path> sites{};
  Activation activation{};
  bool is_foreign = false;

  Shadows shadows{};

  /// The manifest supplies the secrets.
  static Subject of(const Runtime& runtime, const GenerationPaths& paths, const Manifest& manifest);

  /// This process's, with the activation's edits. Its scripts are not run.
  Environment environment() const;
};

/// One of the GPUs that the checks are to run on.
struct GpuUse {
  Gpu gpu;
  bool is_the_only_one = false;  // That the subject sees.
  bool is_crowded = false;       // Others have most of its memory.
  std::string busy{};            // What has shown that it cannot be checked now.
};

/// Programs that have succeeded on this machine, with what each loaded and what it looked for in
/// vain. A `question` is any text that says what a program was asked to do. Thread-safe.
class CheckMemory {
 public:
  virtual ~CheckMemory() = default;

  /// What the program printed, if nothing that it met can be different in the subject.
  virtual std::optional<std::string> recall(const std::string& question) = 0;
  /// `code` for the interpreter, changed to write what it meets to the file `trace`.
  virtual std::string traced(std::string_view code, const Path& trace) = 0;
  /// It keeps nothing unless the trace is complete.
  virtual void keep(const Strings& questions, const std::string& output, const Path& trace) = 0;
};

struct CheckContext {
  Compatibility compatibility;
  const Runtime& runtime;
  const std::vector<LockedPackage>& packages;
  const ImportSpec& imports;
  const Subject& subject;
  const GpuQuery& machine;
  Path scratch;
  /// The driver's libraries that an earlier check has missed. Windows never says which DLL it
  /// lacks.
  Strings& lacking;
  std::vector<GpuUse>& gpus;      // The first check on a GPU fills this in.
  CheckMemory* memory = nullptr;  // Null if every check must run.
};

struct Verdict {
  CheckResult::Status status;
  std::string detail;
  std::string remedy{};    // Default: the catalog's for what the detail shows.
  std::string output{};    // All that a failed program wrote to standard error.
  Clues clues{};           // Default: what a verifier reads from `output`.
  Strings waiting_gpus{};  // As in a CheckResult.

  static Verdict passed(std::string detail) {
    return {CheckResult::Status::Passed, std::move(detail)};
  }
  static Verdict failed(std::string detail) {
    return {CheckResult::Status::Failed, std::move(detail)};
  }
};

struct Check {
  std::string name;
  CheckKind kind;
  std::string definition;  // When it changes, an earlier pass no longer counts.
  std::function<Verdict(const CheckContext&)> run;
  std::string obstacle{};  // Why this stack cannot run it on any machine.
};

/// A plugin that has checks of its own.
class Verifier {
 public:
  virtual ~Verifier() = default;
  /// For what is foreign, the machine is under test too, and `packages` may not be all that it
  /// uses.
  virtual std::vector<Check> checks(const Compatibility& compatibility,
                                    const std::vector<LockedPackage>& packages,
                                    const ImportSpec& imports, bool is_foreign) const = 0;

  /// Null if it has none. `folder` is its own, and `context` outlives it.
  virtual std::unique_ptr<CheckMemory> memory(const CheckContext& /*context*/,
                                              const Path& /*folder*/) const {
    return nullptr;
  }
  /// Reads the output of any failed check.
  virtual Clues read_failure(const CheckContext& /*context*/, const std::string& /*output*/) const {
    return {};
  }
  /// Checks that time a product of two matrices of this size.
  virtual std::vector<Check> benchmarks(const Compatibility& /*compatibility*/,
                                        const std::vector<LockedPackage>& /*packages*/,
                                        uint64_t /*size*/) const {
    return {};
  }
};

using Verifiers = std::vector<std::unique_ptr<Verifier>>;

/// Where the driver keeps what it has compiled, unless it is told otherwise.
Path jit_cache();

/// A built-in check's program, with a scratch folder to work in. In a stack it has an empty home,
/// and not the caller's search path for modules.
Command check_command(const CheckContext& context, Strings arguments);

/// Runs a built-in check's program in the subject. TFPROV_CHECK_TIMEOUT replaces the time limit,
/// which is longer where the driver is known to have PTX to compile. At the limit, the last line of
/// `err` says if the driver was still compiling.
/// `visible_gpus`, if set, is all that it may see of them.
Outcome run_check(const CheckContext& context, Command command, std::chrono::seconds limit,
                  const std::optional<std::string>& visible_gpus = {});

}  // namespace tfprov
