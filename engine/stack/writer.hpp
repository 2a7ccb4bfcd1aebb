#pragma once

#include <functional>

#include "base/progress.hpp"
#include "engine/stack/rescue.hpp"
#include "engine/stack/stack.hpp"

namespace tfprov {

class WritableStacks;

/// The sole right to change a stack, for as long as it lives.
class StackWriter {
 public:
  /// Waits for any other writer, then deletes what killed runs left.
  StackWriter(const WritableStacks& stacks, const Path& folder);
  StackWriter(const StackWriter&) = delete;
  StackWriter& operator=(const StackWriter&) = delete;
  /// Deletes a generation that was begun but not switched to, and a stack that never had one.
  ~StackWriter();

  const Stack& stack() const { return stack_; }
  /// What this writer has moved out of harm's way.
  Rescue& rescue() { return rescue_; }

  /// Gives the number of a new generation, whose folder does not exist.
  uint64_t begin_generation();
  void record(const Generation& generation, Durability durability) const;

  /// The one step that changes what users run. The generation must be durable already. One that is
  /// on the way back shortens that way, and any other adds the active generation to it.
  void switch_to(uint64_t generation, const std::string& name, const Path& manifest);

  /// Sets the user's files in these generations aside, and deletes them. The caller holds their
  /// `pins`.
  void delete_generations(const std::vector<uint64_t>& numbers, std::vector<FileLock> pins);
  /// Refuses while a program is using any generation, and otherwise calls `first`.
  void remove(const std::function<void()>& first);

 private:
  void write_pointer(Stack next);
  void mark_unfinished(const std::vector<uint64_t>& numbers) const;
  void delete_leftovers() const;
  void delete_stack();

  const WritableStacks& stacks_;
  std::optional<FileLock> lock_;
  Stack stack_;
  Rescue rescue_;
};

/// The stacks of one TFPROV_HOME, for a command that may change them.
class WritableStacks : public Stacks {
 public:
  enum class Users { One, Many };

  /// `caches` are patterns for the files in a generation that are not worth keeping.
  WritableStacks(const Path& home, Users users, Strings caches, Progress& progress)
      : Stacks(home), users_(users), caches_(std::move(caches)), progress_(progress) {}

  Users users() const { return users_; }

  enum class Claim { IfFreeOrOwn, TakeOver };
  /// Makes a stack known. Its name stands for it from now on, unless that is another manifest's.
  void remember(const Stack& stack, Claim claim) const;
  void forget(const Stack& stack) const;
  /// Deletes what a killed first apply or a killed removal has left.
  void sweep() const;
  /// Stores new results of checks. That needs no turn as the writer, so jobs do not wait for one.
  void record_checks(const Generation& generation) const;

 private:
  friend class StackWriter;

  void change_folders(const std::string& name,
                      const std::function<void(std::vector<Path>&)>& change) const;
  /// Whether people who cannot write to the stack, and so cannot record their use, may run it.
  bool is_shared(const Stack& stack) const {
    return users_ == Users::Many || stack.folder.parent_path() != folder_;
  }

  Users users_;
  Strings caches_;
  Progress& progress_;
};

}  // namespace tfprov
