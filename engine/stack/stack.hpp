#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/stack/generation.hpp"

namespace tfprov {

// Nothing here can change a stack. That takes the types of writer.hpp, which `plan`, `status` and
// dry runs are never given.

/// A folder of generations and one pointer file, `stack.json`, which is only ever replaced whole.
/// A generation exists from the moment that file lists it.
struct Stack {
  Path folder{};
  std::string name{};
  Path manifest{};
  uint64_t active = 0;  // 0 before the first apply, and if the pointer file was lost.
  std::vector<uint64_t> generations{};
  /// Those that were active before, the latest last. One that was rolled back from is not here.
  std::vector<uint64_t> way_back{};

  static Stack read(const Path& folder);
  /// The content of the pointer file.
  std::string text() const;

  Path pointer() const { return folder / "stack.json"; }
  Path writer_lock() const { return folder / ".tfprov-lock"; }
  /// Lists the generations that a writer is making or deleting. Of the folders that the pointer
  /// does not list, only these are tfprov's to delete.
  Path unfinished_list() const { return folder / ".tfprov-unfinished"; }
  /// There for as long as the login environment has edits of this stack.
  Path login_journal() const { return folder / "login.json"; }

  GenerationPaths paths(uint64_t generation) const;
  /// An empty one if there is none that can be used.
  Generation generation(uint64_t number) const;
  uint64_t next_generation() const;
  /// The generations that a killed run was making or deleting.
  std::vector<uint64_t> leftovers() const;
  /// What else lies in its folder of generations.
  std::vector<Path> unlisted_entries() const;
};

/// The stacks of one TFPROV_HOME, by name. A name may have been applied in several folders, and
/// then stands for the first of them.
class Stacks {
 public:
  explicit Stacks(const Path& home) : folder_(home / "stacks") {}

  /// Applied stacks only, each once.
  std::vector<Stack> all() const;
  /// Those that have generations but have lost their pointer file.
  std::vector<Stack> without_pointer() const;
  bool has(const std::string& name) const;
  /// By name, by folder or by manifest. Throws a Usage error if none is applied.
  Stack find(const std::string& reference) const;
  /// `name` is the one that the manifest gives its stack.
  std::optional<Stack> applied_from(const Path& manifest, const std::string& name) const;
  /// What finds this stack: its name, or else its folder.
  std::string reference_to(const Stack& stack) const;

  /// The folder that a manifest applies to. With a `prefix`, it must be empty or a stack.
  Path folder_for(const Manifest& manifest, const std::optional<Path>& prefix) const;

 protected:
  /// The folders in which a name has been applied, whether or not they still hold a stack.
  std::vector<Path> folders_of(const std::string& name) const;
  Path folder_of(const std::string& name) const;
  Path address_file(const std::string& name) const { return folder_ / name / "address.json"; }
  static std::string address_text(const std::vector<Path>& folders);

  Path folder_;

 private:
  /// Of every name, with or without a pointer.
  std::vector<Stack> every_folder() const;
};

/// Throws a Usage error if the stack belongs to another manifest.
void require_owner(const Stack& stack, const Manifest& manifest);

}  // namespace tfprov
