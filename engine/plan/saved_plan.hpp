#pragma once

#include "engine/plan/plan.hpp"

namespace tfprov {

/// A plan as `--out` keeps it.
struct SavedPlan {
  Path manifest;
  std::string manifest_sha256;
  std::string lock_sha256;
  Path stack_folder;
  std::string stack_state;
  Recipe recipe;

  static SavedPlan of(const Plan& plan, const Manifest& manifest);
  static bool is_one(const Path& path);
  static SavedPlan read(const Path& path);
  void write(const Path& path) const;

  /// Throws unless the manifest, its lock, its local files and the stack are as they were, and
  /// the packages fit the planner's target.
  void require_current(const Manifest& current, const Planner& planner, const Stack& stack) const;
};

}  // namespace tfprov
