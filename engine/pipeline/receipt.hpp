#pragma once

#include "engine/pipeline/transaction.hpp"

namespace tfprov {

/// A note that an `apply` left nothing to do. While nothing that it rests on has been touched, the
/// same `apply` needs to read neither the lock nor the generation, whatever their size.
class Receipt {
 public:
  /// Make it before the apply, so that an edit during the apply is not mistaken for what was
  /// applied. `flags` are the options for the target, and `site_catalog` is that folder, if any.
  Receipt(const Registry& registry, const Path& home, const Path& manifest, const Options& options,
          const TargetSpec& flags, const std::optional<Path>& site_catalog);

  /// The stack, if the note still holds.
  std::optional<Stack> stack(const Stacks& stacks, const GpuQuery& machine) const;

  /// Does nothing if the result rests on something that a note cannot vouch for.
  void write(const Stages& stages, const Stacks& stacks, const Applied& applied,
             const GpuQuery& machine) const;

 private:
  std::string state_of(const Stacks& stacks, const Stack& stack,
                       const std::vector<Path>& watched) const;

  const Runtime& runtime_;
  Path manifest_;
  Path file_;
  bool is_forced_;
  std::string circumstances_;  // All that the result depends on beside the stack and the GPUs.
};

}  // namespace tfprov
