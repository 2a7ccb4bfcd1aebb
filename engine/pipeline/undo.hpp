#pragma once

#include "engine/pipeline/stages.hpp"
#include "engine/stack/writer.hpp"

namespace tfprov {

struct RolledBack {
  Stack stack;
  Strings restored;         // Files that had been changed.
  std::vector<Step> steps;  // Outside the stack.
  std::vector<SetAside> set_aside;
};

/// To the given generation, or else to the one that was active before.
RolledBack roll_back(const Stages& stages, StackWriter& writer, std::optional<uint64_t> generation,
                     bool allow_system);

/// Undoes what the stack has changed outside itself, which it returns, and deletes it.
std::vector<Step> remove_stack(const OutsidePlugins& plugins, Progress& progress,
                               StackWriter& writer);

}  // namespace tfprov
