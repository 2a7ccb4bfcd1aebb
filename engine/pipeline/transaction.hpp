#pragma once

#include "engine/outside/change.hpp"
#include "engine/pipeline/stages.hpp"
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

struct Passed {};
/// How an attempt has ended: well, with what a build has taught, or with a failed check.
using Attempt = std::variant<Passed, Lesson, CheckResult>;

/// One change to one stack. Until it is committed, users see the stack as it was.
class Transaction {
 public:
  /// Waits for any other writer of the stack. `prefix` is its folder, if that was named.
  Transaction(const Stages& stages, const WritableStacks& stacks, const std::optional<Path>& prefix,
              const Options& options);

  const Stack& stack() const { return writer_.stack(); }

  /// Plans the recipe, makes a generation for it unless the active one will do, and checks that.
  /// It can be called again with another recipe.
  Attempt attempt(Recipe recipe);

  /// What to do about a failure that has no remedy of its own.
  std::string general_remedy() const;

  /// Throws if the last attempt has failed a check. Otherwise it switches to that generation, right
  /// after calling `before_switch`.
  Applied commit(const std::function<void()>& before_switch);

 private:
  void make_new_generation();
  void keep_active_generation();

  const Stages& stages_;
  const WritableStacks& stacks_;
  const Options& options_;
  StackWriter writer_;
  OutsideChange outside_;

  Plan plan_;
  uint64_t number_ = 0;
  Generation generation_;
  Strings restored_;
  Rebuilds rebuilds_;
};

/// Makes every file of a generation as it was installed, and returns those that it has restored.
Strings repair(const GenerationBuilder& generations, StackWriter& writer,
               const Generation& generation);

}  // namespace tfprov
