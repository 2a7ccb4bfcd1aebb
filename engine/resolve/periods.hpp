#pragma once

#include "engine/resolve/graph.hpp"
#include "engine/target/compatibility.hpp"

namespace tfprov {

/// The time that a package should be of, because nobody has tested its dependent with later ones.
struct Period {
  Day day;
  PackageKey cause;       // The superseded package that it comes from.
  bool is_named = false;  // The manifest names that one, or a lesson does.
};

using Periods = std::map<PackageKey, Period>;

/// What a named package needs, directly or not, is of its time. Any other superseded package only
/// dates what nothing newer needs. `problem` is the one that `graph` answers.
Periods periods_of(const Graph& graph, const Problem& problem);

/// Preferences for the interpreter, most important first: that the named packages keep their
/// versions, that those in `to_compile` and in `periods` have builds for it, and that it is of
/// their time.
std::vector<Selection> interpreter_preferences(const Graph& graph, const Catalog& catalog,
                                               const Periods& periods,
                                               const std::set<PackageKey>& to_compile);

/// From when libraries have supported this version of the interpreter.
std::optional<Day> supported_since(const Catalog& catalog, const std::string& version);

}  // namespace tfprov
