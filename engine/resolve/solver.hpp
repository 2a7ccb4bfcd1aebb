#pragma once

#include <optional>
#include <vector>

#include "engine/interfaces/candidate_set.hpp"

namespace tfprov {

using PackageId = size_t;

/// "This package is in one of these states."
struct Term {
  PackageId package;
  CandidateSet states;
};

/// PubGrub's unit propagation and conflict resolution, over finite sets.
///
/// Absence is a state like any other, so terms need no sign. An incompatibility is a list of
/// terms that cannot all hold. The caller makes the decisions, and may add packages and
/// incompatibilities at any time.
class Solver {
 public:
  PackageId add_package(size_t candidates);
  /// `fact` is the caller's number for it, given back by `core`.
  void add_incompatibility(const std::vector<Term>& terms, size_t fact);

  /// Draws every conclusion, undoing decisions that lead to a conflict.
  /// False when the incompatibilities cannot be met at all.
  bool propagate();
  /// `candidate` must be allowed, and `propagate` must have nothing left to do.
  void decide(PackageId package, size_t candidate);
  /// Undoes every decision. What was learned stays.
  void restart() { backtrack(0); }

  /// The states that the partial solution leaves to a package.
  const CandidateSet& allowed(PackageId package) const;
  /// The packages for which that may have changed since the last call.
  std::vector<PackageId> take_changed();
  /// After a failure: the facts that it was derived from.
  std::vector<size_t> core() const;

 private:
  struct Incompatibility {
    std::vector<Term> terms;  // One a package at most, and none that always holds.
    std::optional<size_t> fact;
    std::vector<size_t> causes;  // If it was derived.
  };

  struct Assignment {
    PackageId package;
    CandidateSet allowed;  // What is left after it.
    size_t level;
    std::optional<size_t> cause;  // Empty for a decision.
  };

  struct Package {
    CandidateSet everything;
    std::vector<size_t> assignments{};
    std::vector<size_t> incompatibilities{};
    bool changed = false;
  };

  /// An incompatibility that was first examined at `level`, though it may bite below that.
  struct Latecomer {
    size_t incompatibility;
    size_t level;
  };

  size_t store(const std::vector<Term>& terms, std::optional<size_t> fact,
               std::vector<size_t> causes);
  void watch(size_t incompatibility);
  /// Derives what it can from one incompatibility; false if all its terms hold.
  bool examine(size_t incompatibility);
  bool resolve_conflict(size_t incompatibility);
  size_t satisfier(const Term& term) const;
  void assign(PackageId package, CandidateSet allowed, std::optional<size_t> cause);
  void backtrack(size_t level);
  void note_change(PackageId package);

  std::vector<Package> packages_;
  std::vector<Incompatibility> incompatibilities_;
  std::vector<Assignment> assignments_;
  size_t propagated_ = 0;  // Assignments whose consequences are drawn.
  std::vector<PackageId> changed_;
  std::vector<size_t> unexamined_;
  std::vector<Latecomer> latecomers_;
  size_t level_ = 0;
  size_t failure_ = 0;
};

}  // namespace tfprov
