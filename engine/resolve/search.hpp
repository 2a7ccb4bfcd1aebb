#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "engine/interfaces/source.hpp"

namespace tfprov {

struct Pin {
  std::string version;
  std::string build;
};

/// Whoever needs a package gets this one in its place.
struct StandIn {
  PackageKey package;
  bool shares_versions;  // So that the versions asked of the other hold for it too.
};

struct Problem {
  std::vector<Want> wants{};
  std::vector<Rule> rules{};  // Those of no one package: the catalog's.
  std::map<PackageKey, Selection> overrides{};
  std::map<PackageKey, Pin> pins{};  // Kept wherever the rules allow.
  std::set<PackageKey> fresh{};      // Decided before the pins, which make way.
  std::map<PackageKey, StandIn> stand_ins{};
  // These never rule a candidate out, and give way to the pins.
  /// Each in turn narrows a package's candidates, unless it would leave none.
  std::map<PackageKey, std::vector<Selection>> preferences{};
  std::map<PackageKey, Day> days{};  // Then the candidate of this day is taken, or the nearest.
  std::optional<Day> usual_day{};    // For the packages that have none there.
  std::set<PackageKey> early{};      // Decided before other libraries, which make way.
};

/// A rule or a want, as it took part in a search.
struct Fact {
  std::optional<PackageKey> owner;  // The package whose candidates `rule.subject` counts.
  Rule rule;
  std::optional<size_t> want;
};

struct Answer {
  std::map<PackageKey, size_t> chosen{};
  std::vector<Fact> conflict{};  // Empty on success; otherwise facts that cannot all hold.
  std::vector<Fact> grounds{};   // On success: the facts whose conditions the choice meets.
};

/// Chooses a candidate for every package that is needed. A package is listed only once a
/// candidate that needs it has been decided on, and a candidate's dependencies are read only
/// when it is the best one left.
Answer search(Universe& universe, const Problem& problem);

/// Whether these facts alone, all of listed packages, have a solution.
bool can_all_hold(Universe& universe, const std::vector<Fact>& facts);

}  // namespace tfprov
