#pragma once

#include <deque>
#include <set>

#include "engine/pipeline/solutions.hpp"

namespace tfprov {

/// Turns failed checks into lessons and tries them, the smallest change first. A lesson that
/// changes the failure is kept while the next one is tried, and given up if that leads nowhere.
class Learner {
 public:
  static constexpr size_t kMostAttempts = 8;
  static constexpr uint64_t kMostDownloadBytes = 4'000'000'000;

  Learner(const Request& request, const PackagePlugins& plugins, const Planner& planner,
          Solutions& solutions, Progress& progress)
      : request_(request),
        plugins_(plugins),
        planner_(planner),
        solutions_(solutions),
        progress_(progress) {}

  /// The current solution has failed this check. Makes another one current, or throws the first
  /// failure with all that was tried. `otherwise` is the remedy if nothing better is known.
  void try_another(const CheckResult& failure, const std::string& otherwise);

  /// Whether the current solution is one of its trials.
  bool is_trying() const { return !tried_.empty(); }

 private:
  struct Idea {
    Lesson lesson;
    // For Lesson::Kind::Earlier: how many steps came before it, and the version that it leaves.
    size_t steps_back = 0;
    std::string from{};
  };
  /// One failure, with the lessons under which it occurs and the ideas that are left for it.
  struct Obstacle {
    std::string reason;
    std::vector<Lesson> lessons;
    std::deque<Idea> ideas;
  };

  std::deque<Idea> ideas_for(const std::vector<Fault>& faults, const std::string& reason) const;
  std::optional<Idea> step_back(Lesson lesson, const std::string& version, size_t steps) const;
  void plan_step_further(size_t steps);
  bool start_next_trial();
  std::string line_to_change(const Solution& solution, const std::string& package) const;

  const Request& request_;
  const PackagePlugins& plugins_;
  const Planner& planner_;
  Solutions& solutions_;
  Progress& progress_;

  Diagnostic first_;
  std::vector<Obstacle> obstacles_;  // The latest last.
  Idea latest_;
  std::vector<Lesson> lessons_;  // Of the current solution.
  std::set<std::pair<std::string, bool>> reasons_;
  std::set<Strings> package_sets_;
  Strings tried_;
  Strings too_large_;
  uint64_t bytes_ = 0;
};

}  // namespace tfprov
