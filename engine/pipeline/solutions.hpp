#pragma once

#include "engine/plan/plan.hpp"
#include "engine/resolve/resolve.hpp"

namespace tfprov {

/// Gives the solution for a request: the lock's while that is current, and otherwise a new one.
class Solutions {
 public:
  /// If `locked`, it fails where it would have to solve.
  Solutions(const Request& request, const PackagePlugins& plugins, const Planner& planner,
            Progress& progress, bool locked, Update update = {});

  /// Why the lock's solution cannot be used as it is. It uses no network.
  const std::optional<std::string>& staleness() const { return staleness_; }

  const Solution& current();
  /// Replaces the current solution by one that takes the lesson into account.
  void learn(const Lesson& lesson);
  /// Solves with these lessons from failed checks, in place of those that were tried before.
  /// Returns false, and keeps the current solution, if the manifest rules them out.
  bool try_lessons(std::vector<Lesson> lessons);
  /// Writes the current solution into the lock. Returns whether that changed it.
  bool save() const;

 private:
  std::optional<std::string> find_staleness() const;
  void solve(const std::string& why);
  Solution resolve_with(std::vector<Lesson> trial);

  const Request& request_;
  const PackagePlugins& plugins_;
  const Planner& planner_;
  Progress& progress_;
  bool locked_;
  Update update_;
  Lock lock_;
  std::optional<std::string> staleness_;
  std::optional<Solution> solved_;
  size_t lessons_ = 0;
  std::vector<Lesson> trial_;
  std::vector<Lesson> from_builds_;
};

/// Puts a solution into the request's lock, beside those of other targets. Returns whether that
/// changed it.
bool save_solution(const Request& request, const Solution& solution, Progress& progress,
                   MergeConflict conflict = MergeConflict::Refuse);

}  // namespace tfprov
