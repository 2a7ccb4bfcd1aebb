#include "engine/resolve/preferences.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/resolve/dates.hpp"
#include "engine/resolve/knowledge.hpp"
#include "engine/resolve/reasons.hpp"

namespace tfprov {
namespace {

bool keeps_its_pin(const Graph& graph, const Problem& problem, const PackageKey& package) {
  const auto pin = problem.pins.find(package);
  return pin != problem.pins.end() && pin->second.version == graph.candidate(package).version;
}

/// Whether the answer misses a preference that its search did not have.
bool is_new_and_unmet(const Graph& graph, const Problem& problem, const Selection& selection) {
  const PackageKey& package = selection.package;
  if (!graph.chosen().contains(package) || graph.meets(selection) ||
      keeps_its_pin(graph, problem, package))
    return false;
  const auto known = problem.preferences.find(package);
  return known == problem.preferences.end() ||
         !std::ranges::contains(known->second, selection.text, &Selection::text);
}

std::string label_of(const Graph& graph, const PackageKey& package) {
  return fmt::format("{} {}", package.name, graph.candidate(package).version);
}

}  // namespace

bool Preferences::add_stand_ins(const Graph& graph, Problem& problem) const {
  const size_t before = problem.stand_ins.size();
  const auto is_free = [&](const PackageKey& key) {
    return graph.chosen().contains(key) && !problem.stand_ins.contains(key);
  };
  for (const Lesson& lesson : lessons_) {
    const PackageKey other{lesson.cause.source, lesson.cause.name};
    if (lesson.kind == Lesson::Kind::Replacement && is_free({lesson.source, lesson.package}) &&
        is_free(other))
      problem.stand_ins.emplace(PackageKey{lesson.source, lesson.package}, StandIn{other, false});
  }
  const std::string& source = request_.catalog.release_source;
  // The flavour that the manifest names has the first turn.
  for (const bool only_named : {true, false}) {
    for (const auto& [name, others] : request_.catalog.stand_ins) {
      const PackageKey key{source, name};
      if (!is_free(key) || (only_named && !graph.named().contains(key))) continue;
      for (const std::string& other : others) {
        if (is_free({source, other}))
          problem.stand_ins.emplace(PackageKey{source, other}, StandIn{key, true});
      }
    }
  }
  for (auto& entry : problem.stand_ins) {
    for (StandIn& own = entry.second; problem.stand_ins.contains(own.package);)
      own.package = problem.stand_ins.at(own.package).package;
  }
  return problem.stand_ins.size() > before;
}

std::vector<Preferences::Cap> Preferences::caps_of(const Graph& graph) const {
  const Compatibility compatibility = request_.compatibility();
  const auto is_met = [&](const Selection& selection) { return graph.meets(selection); };
  std::vector<Cap> caps;
  for (const CatalogRule& rule : request_.catalog.rules) {
    if (rule.prefer.empty() || !compatibility.is_in_force(rule)) continue;
    for (const std::vector<Selection>& when : conditions_of(rule, compatibility, universe_)) {
      if (!std::ranges::all_of(when, is_met)) continue;
      for (const NamedVersions& preferred : rule.prefer) {
        for (Selection& selection : packages_named(preferred, request_.catalog, universe_))
          caps.push_back({&rule, when[0].package, std::move(selection)});
      }
      break;
    }
  }
  return caps;
}

Periods Preferences::wanted_periods(const Graph& graph, const Problem& problem) const {
  Periods periods = request_.manifest.prefers_newest ? Periods() : periods_of(graph, problem);
  for (const Lesson& lesson : lessons_) {
    const PackageKey cause{lesson.cause.source, lesson.cause.name};
    if (lesson.kind != Lesson::Kind::AllOfItsTime || !graph.chosen().contains(cause) ||
        graph.candidate(cause).version != lesson.cause.version)
      continue;
    const std::optional<Day> day = time_of(graph.listing(cause), lesson.cause.version);
    for (const auto& chosen : graph.chosen()) {
      if (day && chosen.first != cause)
        periods.insert_or_assign(chosen.first, Period{*day, cause, true});
    }
  }
  std::erase_if(periods, [&](const auto& entry) {
    return problem.fresh.contains(entry.first) ||
           has(request_.catalog.keep_fresh, entry.first.name);
  });
  return periods;
}

bool Preferences::revise(const Graph& graph, Problem& problem) {
  bool is_worth_it = add_stand_ins(graph, problem);
  periods_ = wanted_periods(graph, problem);
  for (const auto& chosen : graph.chosen()) {
    if (graph.candidate(chosen.first).form == Candidate::Form::SourceToCompile)
      to_compile_.insert(chosen.first);
    const std::vector<Candidate>& candidates = graph.listing(chosen.first).candidates;
    const size_t best = graph.allowed(chosen.first).first().value_or(chosen.second);
    if (candidates[best].tier < candidates[chosen.second].tier &&
        !candidates[chosen.second].is_alias && !keeps_its_pin(graph, problem, chosen.first) &&
        sunk_.insert(chosen.first).second)
      is_worth_it = true;
  }

  std::map<PackageKey, std::vector<Selection>> preferences;
  bool moves_interpreter = false;
  for (Selection& selection :
       interpreter_preferences(graph, request_.catalog, periods_, to_compile_)) {
    moves_interpreter = moves_interpreter || is_new_and_unmet(graph, problem, selection);
    preferences[selection.package].push_back(std::move(selection));
  }
  problem.early = sunk_;
  for (Cap& cap : caps_of(graph)) {
    is_worth_it = is_worth_it || is_new_and_unmet(graph, problem, cap.selection);
    problem.early.insert(cap.selection.package);
    preferences[cap.selection.package].push_back(std::move(cap.selection));
  }
  for (const auto& [package, fixed] : fixed_)
    std::ranges::copy(fixed, std::back_inserter(preferences[package]));

  // A library from before the interpreter was never tested with that, either.
  std::optional<Day> earliest;
  if (const Product* product = request_.catalog.interpreter();
      product != nullptr && !moves_interpreter) {
    for (const Provider& provider : product->providers) {
      const PackageKey key{provider.source, provider.package};
      if (graph.chosen().contains(key))
        earliest = supported_since(request_.catalog, graph.candidate(key).version);
    }
  }
  std::map<PackageKey, Day> days;
  for (const auto& [package, period] : periods_)
    days[package] = std::max(period.day, earliest.value_or(period.day));

  for (const auto& [package, candidate] : graph.chosen()) {
    const auto day_in = [&, &key = package](const std::map<PackageKey, Day>& all) {
      return all.contains(key) ? all.at(key) : Day::max();
    };
    if (is_worth_it || day_in(days) == day_in(problem.days) ||
        keeps_its_pin(graph, problem, package))
      continue;
    const Listing& listing = graph.listing(package);
    const size_t better =
        nearest_to(day_in(days), listing, best_tier(listing, graph.allowed(package)));
    is_worth_it = listing.candidates[better].version != listing.candidates[candidate].version;
  }
  problem.preferences = std::move(preferences);
  problem.days = std::move(days);
  return is_worth_it || moves_interpreter;
}

void Preferences::explain(const Graph& graph, const Problem& problem, Solution& solution) const {
  std::map<PackageKey, size_t> held_by;
  for (const auto& [package, period] : periods_) {
    if (!graph.chosen().contains(package) || !graph.chosen().contains(period.cause)) continue;
    const Candidate& own = graph.candidate(package);
    const Day day = problem.days.at(package);
    const Candidate& newest =
        graph.listing(package).candidates[graph.allowed(package).first().value_or(0)];
    if (newest.released <= day || newest.version == own.version || own.released > day) continue;
    ++held_by[period.cause];
    add_reason(solution, package.name, period.cause.name, Rule::Kind::Limits,
               fmt::format("{} is from the time of {}, up to {}", own.version,
                           label_of(graph, period.cause), day_text(day)));
  }
  for (const auto& [cause, count] : held_by) {
    if (!graph.named().contains(cause)) continue;
    solution.notes.push_back(
        fmt::format("{} {} from the time of {}; `prefer: newest` takes today's", count,
                    count == 1 ? "dependency is" : "dependencies are", label_of(graph, cause)));
  }

  std::set<std::string> explained;
  for (const Cap& cap : caps_of(graph)) {
    const PackageKey& package = cap.selection.package;
    if (!graph.chosen().contains(package) || graph.candidate(package).is_alias) continue;
    const std::string line = fmt::format("{} prefers {} ({} [{}])", cap.user.name,
                                         cap.selection.text, cap.rule->reason, cap.rule->name);
    if (!graph.meets(cap.selection)) {
      solution.notes.push_back(
          fmt::format("{} is taken, although {}", label_of(graph, package), line));
    } else if ((~graph.select(cap.selection)).first().value_or(SIZE_MAX) <
               graph.chosen().at(package)) {
      if (explained.insert(package.name).second) solution.choices[package.name] = line;
      add_reason(solution, package.name, cap.user.name, Rule::Kind::Limits, line);
    }
  }
  for (const auto& [package, other] : problem.stand_ins) {
    if (graph.chosen().contains(other.package))
      solution.notes.push_back(fmt::format("{} stands in for {}, since both have the same modules",
                                           other.package.name, package.name));
  }
}

}  // namespace tfprov
