#include "engine/resolve/search.hpp"

#include <deque>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "engine/resolve/dates.hpp"
#include "engine/resolve/solver.hpp"

namespace tfprov {
namespace {

// After this many of its versions were tried, a package is decided before those it clashes with.
// Otherwise it would sink to a release so old that it declares no dependencies.
constexpr size_t kVersionsBeforeTroubled = 5;

/// The states of its package that break a rule's conclusion.
CandidateSet breaking_states(Universe& universe, const Rule& rule) {
  CandidateSet fine = universe.select(rule.then);
  if (rule.kind == Rule::Kind::Limits) fine.add(fine.absent());
  return ~fine;
}

class Search {
 public:
  Search(Universe& universe, const Problem& problem) : universe_(universe), problem_(problem) {}

  Answer run() {
    for (size_t i = 0; i < problem_.wants.size(); ++i) {
      submit(
          {std::nullopt, {.when = problem_.wants[i].when, .then = problem_.wants[i].selection}, i});
    }
    for (const Rule& rule : problem_.rules) submit({std::nullopt, rule, std::nullopt});

    Answer answer;
    while (solver_.propagate()) {
      for (const PackageId id : solver_.take_changed()) reconsider(id);
      if (list_needed_packages()) continue;
      if (undecided_.empty()) {
        if (rule_out_withdrawn()) continue;
        for (PackageId id = 0; id < packages_.size(); ++id) {
          if (is_needed(id)) answer.chosen[packages_[id].key] = best_candidate(id);
        }
        for (Entry& entry : facts_) {
          if (applies(entry)) answer.grounds.push_back(std::move(entry.fact));
        }
        return answer;
      }
      const PackageId next = undecided_.begin()->second;
      const size_t candidate = best_candidate(next);
      if (packages_[next].expanded.has(candidate)) {
        solver_.decide(next, candidate);
      } else {
        expand(next, candidate);
        reconsider(next);
      }
    }
    for (const size_t fact : solver_.core()) answer.conflict.push_back(facts_[fact].fact);
    return answer;
  }

 private:
  /// Lowest first: those with no choice, fresh ones, pinned ones, then by priority and turn.
  using Rank = std::tuple<bool, bool, bool, Priority, size_t>;

  struct Package {
    PackageKey key;
    const Listing* listing;
    Priority priority;
    size_t turn;                         // Among packages of one priority.
    std::vector<CandidateSet> pinned{};  // The pin's own build, then the others of its version.
    std::vector<CandidateSet> preferred{};
    std::optional<Day> day{};
    std::optional<Rank> rank{};   // While it is undecided.
    std::vector<size_t> unmet{};  // Facts with a premise on it that need a package not yet listed.
    CandidateSet expanded{};
    CandidateSet prefetched{};
    std::set<std::string> versions_tried{};
    std::unordered_multimap<std::string, CandidateSet> rules_seen{};
  };

  struct Entry {
    Fact fact;
    std::vector<Term> premises{};
    bool added = false;
  };

  std::optional<PackageId> find(const PackageKey& key) const {
    const auto found = ids_.find(key);
    return found == ids_.end() ? std::nullopt : std::optional(found->second);
  }

  bool is_needed(PackageId id) const {
    const CandidateSet& allowed = solver_.allowed(id);
    return !allowed.has(allowed.absent());
  }

  /// Once every package is decided: whether the choice meets a fact's conditions.
  bool applies(const Entry& entry) const {
    return entry.added && std::ranges::all_of(entry.premises, [&](const Term& term) {
             return is_needed(term.package) && term.states.has(best_candidate(term.package));
           });
  }

  /// Only the whole choice shows whether anything asks for a withdrawn candidate exactly.
  bool rule_out_withdrawn() {
    for (PackageId id = 0; id < packages_.size(); ++id) {
      const Package& package = packages_[id];
      const size_t chosen = is_needed(id) ? best_candidate(id) : 0;
      if (!is_needed(id) || !package.listing->candidates[chosen].is_withdrawn) continue;
      const auto asks_for_it = [&](const Entry& entry) {
        return entry.fact.rule.then.is_exact && entry.fact.rule.then.package == package.key &&
               applies(entry);
      };
      if (std::ranges::any_of(package.pinned,
                              [&](const CandidateSet& pin) { return pin.has(chosen); }) ||
          std::ranges::any_of(facts_, asks_for_it))
        continue;
      submit({package.key,
              {.subject = CandidateSet::only(package.listing->candidates.size(), chosen),
               .kind = Rule::Kind::Unusable,
               .reason = "it was yanked, and counts only when it is pinned with =="},
              std::nullopt});
      return true;
    }
    return false;
  }

  void submit(Fact fact) {
    if (!fact.want && !fact.rule.structural) {
      const auto replaced = problem_.overrides.find(fact.rule.then.package);
      if (replaced != problem_.overrides.end()) {
        fact.rule.then = replaced->second;
        fact.rule.reason = "as `overrides` has it";
      }
    }
    Selection& then = fact.rule.then;
    if (const auto other = problem_.stand_ins.find(then.package);
        other != problem_.stand_ins.end() && fact.rule.kind == Rule::Kind::Needs) {
      then.package = other->second.package;
      if (!other->second.shares_versions) then.accepts = nullptr;
      fact.rule.reason = then.package.name + " stands in for it";
    }
    facts_.push_back({std::move(fact)});
    advance(facts_.size() - 1);
  }

  /// Gives a fact to the solver once all its packages are listed. Until then it cannot be broken,
  /// because a package that was never listed is absent; the exception is one that needs it.
  void advance(size_t index) {
    Entry& entry = facts_[index];
    const Rule& rule = entry.fact.rule;
    if (entry.added) return;
    entry.premises.clear();
    if (entry.fact.owner && rule.subject) {
      entry.premises.push_back({ids_.at(*entry.fact.owner), *rule.subject});
    }
    for (const Selection& condition : rule.when) {
      const std::optional<PackageId> id = find(condition.package);
      if (!id) return waiting_[condition.package].push_back(index);
      entry.premises.push_back({*id, universe_.select(condition)});
    }
    std::vector<Term> terms = entry.premises;
    if (rule.kind != Rule::Kind::Unusable) {
      const std::optional<PackageId> id = find(rule.then.package);
      if (!id) {
        if (rule.kind == Rule::Kind::Needs) {
          to_check_.push_back(index);
          for (const Term& premise : entry.premises)
            packages_[premise.package].unmet.push_back(index);
        }
        return waiting_[rule.then.package].push_back(index);
      }
      terms.push_back({*id, breaking_states(universe_, rule)});
    }
    entry.added = true;
    solver_.add_incompatibility(terms, index);
  }

  /// Lists the packages that the partial solution has come to need; false if there are none.
  bool list_needed_packages() {
    std::vector<PackageKey> needed;
    for (const size_t index : std::exchange(to_check_, {})) {
      const auto holds = [&](const Term& term) {
        return solver_.allowed(term.package).within(term.states);
      };
      if (!facts_[index].added && std::ranges::all_of(facts_[index].premises, holds)) {
        needed.push_back(facts_[index].fact.rule.then.package);
      }
    }
    for (const PackageKey& key : needed) universe_.prefetch(key);
    for (const PackageKey& key : needed) {
      if (!find(key)) add_package(key);
    }
    return !needed.empty();
  }

  void add_package(const PackageKey& key) {
    const Listing& listing = universe_.listing(key);
    const size_t count = listing.candidates.size();
    const PackageId id = solver_.add_package(count);
    ids_.emplace(key, id);
    Package package{.key = key,
                    .listing = &listing,
                    .priority = listing.priority,
                    .turn = id,
                    .expanded = CandidateSet(count),
                    .prefetched = CandidateSet(count)};
    if (const auto pin = problem_.pins.find(key); pin != problem_.pins.end()) {
      package.pinned.assign(2, CandidateSet(count));
      for (size_t i = 0; i < count; ++i) {
        if (listing.candidates[i].version != pin->second.version) continue;
        package.pinned[listing.candidates[i].build == pin->second.build ? 0 : 1].add(i);
      }
    }
    if (const auto liked = problem_.preferences.find(key); liked != problem_.preferences.end()) {
      for (const Selection& selection : liked->second)
        package.preferred.push_back(universe_.select(selection));
    }
    const auto day = problem_.days.find(key);
    package.day = day != problem_.days.end() ? day->second : problem_.usual_day;
    if (problem_.early.contains(key))
      package.priority = std::min(package.priority, Priority::Troubled);
    packages_.push_back(std::move(package));
    for (const Rule& rule : listing.rules) submit({key, rule, std::nullopt});
    for (const size_t index : std::exchange(waiting_[key], {})) advance(index);
  }

  size_t best_candidate(PackageId id) const {
    const CandidateSet& allowed = solver_.allowed(id);
    const Package& package = packages_[id];
    for (const CandidateSet& pinned : package.pinned) {
      if (const std::optional<size_t> candidate = (allowed & pinned).first()) return *candidate;
    }
    if (package.preferred.empty() && !package.day) return allowed.first().value_or(0);
    CandidateSet left = best_tier(*package.listing, allowed);
    for (const CandidateSet& preferred : package.preferred) {
      if (CandidateSet both = left & preferred; both.first()) left = std::move(both);
    }
    return package.day ? nearest_to(*package.day, *package.listing, left)
                       : left.first().value_or(0);
  }

  /// Brings what depends on a package's remaining candidates up to date.
  void reconsider(PackageId id) {
    Package& package = packages_[id];
    if (package.rank) undecided_.erase({std::exchange(package.rank, std::nullopt).value(), id});
    if (!is_needed(id)) return;
    std::erase_if(package.unmet, [&](size_t index) { return facts_[index].added; });
    to_check_.insert(to_check_.end(), package.unmet.begin(), package.unmet.end());

    const CandidateSet& allowed = solver_.allowed(id);
    const bool forced = allowed.count() == 1;
    if (forced && allowed.within(package.expanded)) return;
    if (const size_t likely = best_candidate(id); !package.prefetched.has(likely)) {
      package.prefetched.add(likely);
      universe_.source(package.key.source).prefetch_dependencies(package.key.name, likely);
    }
    const bool pinned =
        !package.pinned.empty() && allowed.meets(package.pinned[0] | package.pinned[1]);
    package.rank = {!forced, !problem_.fresh.contains(package.key), !pinned, package.priority,
                    package.turn};
    undecided_.emplace(*package.rank, id);
  }

  /// A package that is on its second version may go through hundreds. So the dependencies of the
  /// next ones are asked for now, in batches that grow with the number tried.
  void fetch_ahead(PackageId id, size_t candidate) {
    constexpr size_t kAheadForEachTried = 24;
    constexpr size_t kMostAhead = 200;
    Package& package = packages_[id];
    const std::vector<Candidate>& candidates = package.listing->candidates;
    const CandidateSet& allowed = solver_.allowed(id);
    const size_t tried = package.versions_tried.size();
    size_t left = tried < 2 ? 4 * tried : std::min(kMostAhead, kAheadForEachTried * tried);
    for (size_t first = candidate, end = first; left > 0 && first < candidates.size();
         first = end, --left) {
      // One file of each version. What is ruled out now may be allowed after the next conflict.
      std::optional<size_t> likely;
      for (; end < candidates.size() && candidates[end].version == candidates[first].version;
           ++end) {
        if (!likely && allowed.has(end)) likely = end;
      }
      if (!likely && end - first <= 2) likely = first;
      if (!likely || package.prefetched.has(*likely)) continue;
      package.prefetched.add(*likely);
      universe_.source(package.key.source).prefetch_dependencies(package.key.name, *likely);
    }
  }

  void expand(PackageId id, size_t candidate) {
    Package& package = packages_[id];
    package.expanded.add(candidate);
    Source& source = universe_.source(package.key.source);
    fetch_ahead(id, candidate);
    for (Rule& rule : source.dependencies(package.key.name, candidate)) {
      if (is_new(package, rule)) submit({package.key, std::move(rule), std::nullopt});
    }
    if (package.listing->priority != Priority::Library) return;
    package.versions_tried.insert(package.listing->candidates[candidate].version);
    const size_t tried = package.versions_tried.size();
    const auto is_this = [&](const Want& want) { return want.selection.package == package.key; };
    if (tried > kVersionsBeforeTroubled && package.priority > Priority::Troubled) {
      package.priority = Priority::Troubled;
      package.turn = troubled_++;
      solver_.restart();
    } else if (tried > 1 && package.priority > Priority::Asked &&
               std::ranges::any_of(problem_.wants, is_this)) {
      package.priority = Priority::Asked;
      solver_.restart();
    }
  }

  /// A rule that covers many candidates comes again with each of them.
  static bool is_new(Package& package, const Rule& rule) {
    if (!rule.subject || !rule.when.empty()) return true;
    const std::string key = std::to_string(static_cast<int>(rule.kind)) + rule.then.package.source +
                            ":" + rule.then.package.name + ":" + rule.then.text;
    const auto [first, last] = package.rules_seen.equal_range(key);
    if (std::any_of(first, last, [&](const auto& seen) { return seen.second == rule.subject; })) {
      return false;
    }
    package.rules_seen.emplace(key, *rule.subject);
    return true;
  }

  Universe& universe_;
  const Problem& problem_;
  Solver solver_;
  std::deque<Package> packages_;
  std::map<PackageKey, PackageId> ids_;
  std::deque<Entry> facts_;
  std::map<PackageKey, std::vector<size_t>> waiting_;
  std::vector<size_t> to_check_;  // Unmet facts whose premises may have come to hold.
  std::set<std::pair<Rank, PackageId>> undecided_;
  size_t troubled_ = 0;
};

}  // namespace

bool can_all_hold(Universe& universe, const std::vector<Fact>& facts) {
  Solver solver;
  std::map<PackageKey, PackageId> ids;
  for (const Fact& fact : facts) {
    std::vector<Term> terms;
    const auto add = [&](const PackageKey& key, const CandidateSet& states) {
      if (!ids.contains(key)) ids.emplace(key, solver.add_package(states.absent()));
      terms.push_back({ids.at(key), states});
    };
    if (fact.owner && fact.rule.subject) add(*fact.owner, *fact.rule.subject);
    for (const Selection& condition : fact.rule.when)
      add(condition.package, universe.select(condition));
    if (fact.rule.kind != Rule::Kind::Unusable)
      add(fact.rule.then.package, breaking_states(universe, fact.rule));
    solver.add_incompatibility(terms, 0);
  }
  while (solver.propagate()) {
    const auto open = std::ranges::find_if(ids, [&](const auto& package) {
      const CandidateSet& allowed = solver.allowed(package.second);
      return !allowed.has(allowed.absent()) && allowed.count() > 1;
    });
    if (open == ids.end()) return true;
    solver.decide(open->second, solver.allowed(open->second).first().value_or(0));
  }
  return false;
}

Answer search(Universe& universe, const Problem& problem) {
  return Search(universe, problem).run();
}

}  // namespace tfprov
