#pragma once

#include "engine/resolve/periods.hpp"
#include "engine/target/request.hpp"

namespace tfprov {

/// What is likely to work depends on what has been chosen. So the search runs, this reads its
/// answer and changes the problem, and the search runs again. None of it can cause a conflict, but
/// for the versions asked of two flavours of one project.
class Preferences {
 public:
  /// `problem` has the catalog's own preferences already.
  Preferences(const Request& request, const Universe& universe, const std::vector<Lesson>& lessons,
              const Problem& problem)
      : request_(request), universe_(universe), lessons_(lessons), fixed_(problem.preferences) {}

  /// Returns whether another search may give a better answer.
  bool revise(const Graph& graph, Problem& problem);

  /// Says what they have decided, and which of the catalog's were passed over.
  void explain(const Graph& graph, const Problem& problem, Solution& solution) const;

 private:
  /// A rule's preference for one package.
  struct Cap {
    const CatalogRule* rule;
    PackageKey user;
    Selection selection;
  };

  bool add_stand_ins(const Graph& graph, Problem& problem) const;
  std::vector<Cap> caps_of(const Graph& graph) const;
  Periods wanted_periods(const Graph& graph, const Problem& problem) const;

  const Request& request_;
  const Universe& universe_;
  const std::vector<Lesson>& lessons_;
  std::map<PackageKey, std::vector<Selection>> fixed_;
  std::set<PackageKey> to_compile_;  // In any answer so far.
  /// Those that others have pushed down to a pre-release or a build, in any answer so far.
  std::set<PackageKey> sunk_;
  Periods periods_;
};

}  // namespace tfprov
