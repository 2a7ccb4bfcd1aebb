#pragma once

#include <memory>
#include <vector>

#include "engine/stack/generation.hpp"
#include "engine/values/step.hpp"

namespace tfprov {

/// A plugin that changes the machine outside a stack. It journals each change before it makes it,
/// and so can bring the machine from any state, even one that a crash left, to what is wanted.
class Outside {
 public:
  /// What a build or check may need comes first, and what is hard to get back goes last.
  enum class Moment { BeforeBuild, BeforeSwitch, AfterSwitch };

  virtual ~Outside() = default;

  /// `wanted` need not exist yet. One with an empty recipe has everything undone.
  virtual std::vector<Step> steps(const Generation& wanted) const = 0;
  virtual void apply(const Generation& wanted, Moment moment) const = 0;
};

using OutsidePlugins = std::vector<std::unique_ptr<Outside>>;

}  // namespace tfprov
