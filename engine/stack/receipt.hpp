#pragma once

#include <optional>
#include <string>

#include "engine/stack/stack.hpp"
#include "engine/target/target.hpp"

namespace tfprov {

/// A note that an `apply` left nothing to do. While nothing that it rests on has been touched, the
/// same `apply` needs to read neither the lock nor the generation, whatever their size.
class Receipt {
 public:
  /// `circumstances` is all else that the result depends on, such as options and variables.
  Receipt(const Path& home, const Path& manifest, std::string circumstances);

  /// The stack, if the note still holds.
  std::optional<Stack> stack(const Stacks& stacks, const GpuQuery& machine) const;
  /// `machine` is GpuReport::str, or empty if the result does not depend on it.
  /// `is_current` is asked last, since the lock may have been edited during the apply.
  void write(const Stacks& stacks, const Stack& stack, const std::string& machine,
             const std::function<bool()>& is_current) const;

 private:
  std::string state_of(const Stacks& stacks, const Stack& stack,
                       const std::vector<Path>& watched) const;

  Path manifest_;
  Path file_;
  std::string circumstances_;
};

}  // namespace tfprov
