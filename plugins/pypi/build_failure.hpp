#pragma once

#include "plugins/pypi/backend.hpp"

namespace tfprov::pypi {

/// Finds the cause of failed builds, and what to try instead. It remembers what it has tried for
/// each source, so that it comes to an end.
class BuildDoctor {
 public:
  explicit BuildDoctor(const Request& request) : request_(request) {}

  /// Throws the error if nothing is left to try.
  Lesson learn(const BuildJob& job, const BackendFailure& failure);
  /// The failure of an earlier build that differed from this one only in the day of its tools.
  const BackendFailure* known_failure(const BuildJob& job) const;

 private:
  struct History {
    std::optional<Diagnostic> first;  // Before other days were tried.
    Strings days;
    Strings demands;
    std::map<Strings, BackendFailure> failures;  // By what the build had.
  };

  std::optional<Lesson> another_day(const BuildJob& job, History& history) const;

  const Request& request_;
  std::map<std::string, History> histories_;  // By `build_ref`.
};

}  // namespace tfprov::pypi
