#include "engine/resolve/periods.hpp"

#include <algorithm>

#include "engine/resolve/dates.hpp"

namespace tfprov {
namespace {

std::optional<Day> superseded_on(const Graph& graph, const PackageKey& package) {
  return tfprov::superseded_on(graph.listing(package), graph.chosen().at(package));
}

/// A package that cannot be moved to its period needs dependencies of its own, later time.
Day day_to_pass_on(const Graph& graph, const Problem& problem, const PackageKey& package, Day day) {
  const bool stays = problem.pins.contains(package) || problem.days.contains(package);
  return stays ? std::max(day, graph.candidate(package).released.value_or(day)) : day;
}

void spread(const Graph& graph, const Problem& problem, const PackageKey& root, Day day,
            Periods& periods) {
  for (std::vector<std::pair<PackageKey, Day>> open{{root, day}}; !open.empty();) {
    const auto [user, own_day] = open.back();
    open.pop_back();
    for (const PackageKey& package : graph.needs(user)) {
      const auto known = periods.find(package);
      if (package == root || (known != periods.end() && known->second.day <= own_day)) continue;
      periods.insert_or_assign(package, Period{own_day, root, true});
      open.emplace_back(package, day_to_pass_on(graph, problem, package, own_day));
    }
  }
}

/// The candidates of `interpreter` for which `package` has a build of this version.
CandidateSet interpreters_for(const Graph& graph, const PackageKey& interpreter,
                              const PackageKey& package, const std::string& version) {
  const Listing& listing = graph.listing(package);
  const size_t count = graph.listing(interpreter).candidates.size();
  CandidateSet found(count);
  for (size_t i = 0; i < listing.candidates.size(); ++i) {
    const Candidate& candidate = listing.candidates[i];
    if (candidate.version != version || candidate.is_alias ||
        candidate.form == Candidate::Form::SourceToCompile)
      continue;
    CandidateSet own = CandidateSet::present(count);
    for (const Rule& rule : listing.rules) {
      if (rule.then.package == interpreter && rule.subject && rule.subject->has(i))
        own = own & graph.select(rule.then);
    }
    found = found | own;
  }
  return found;
}

}  // namespace

Periods periods_of(const Graph& graph, const Problem& problem) {
  Periods periods;
  for (const PackageKey& root : graph.named()) {
    if (const std::optional<Day> day = superseded_on(graph, root))
      spread(graph, problem, root, *day, periods);
  }
  std::map<PackageKey, std::optional<Day>> superseded;
  for (const auto& chosen : graph.chosen())
    superseded[chosen.first] = superseded_on(graph, chosen.first);
  for (const auto& chosen : graph.chosen()) {
    const PackageKey& package = chosen.first;
    const std::set<PackageKey>& users = graph.users(package);
    const auto day_of = [&](const PackageKey& user) {
      return superseded[user].value_or(Day::max());
    };
    const auto latest = std::ranges::max_element(users, {}, day_of);
    if (latest != users.end() && superseded[*latest] && !graph.named().contains(package))
      periods.try_emplace(package, Period{day_of(*latest), *latest});
  }
  return periods;
}

std::optional<Day> supported_since(const Catalog& catalog, const std::string& version) {
  const Product* interpreter = catalog.interpreter();
  return interpreter == nullptr ? std::nullopt
                                : parse_day(catalog.month_of(interpreter->name, version));
}

std::vector<Selection> interpreter_preferences(const Graph& graph, const Catalog& catalog,
                                               const Periods& periods,
                                               const std::set<PackageKey>& to_compile) {
  const Product* product = catalog.interpreter();
  if (product == nullptr || product->providers.empty()) return {};
  const PackageKey key{product->providers[0].source, product->providers[0].package};
  std::vector<std::pair<Day, PackageKey>> dated;
  for (const auto& [package, period] : periods) {
    if (period.is_named) dated.emplace_back(period.day, package);
  }
  std::optional<Day> day;
  for (const auto& entry : dated) day = std::min(day.value_or(entry.first), entry.first);
  if (!graph.chosen().contains(key) || (dated.empty() && to_compile.empty())) return {};

  const std::vector<Candidate>& candidates = graph.listing(key).candidates;
  CandidateSet left = CandidateSet::present(candidates.size());
  const auto narrow = [&](const CandidateSet& others) {
    if (left.meets(others)) left = left & others;
  };
  for (const PackageKey& package : graph.named()) {
    if (package.source != kStackSource && package != key && !periods.contains(package))
      narrow(interpreters_for(graph, key, package, graph.candidate(package).version));
  }
  const auto narrow_to_builds = [&](const PackageKey& package, std::optional<Day> own_day) {
    const Listing& listing = graph.listing(package);
    const CandidateSet allowed = best_tier(listing, graph.allowed(package));
    const size_t best =
        own_day ? nearest_to(*own_day, listing, allowed) : allowed.first().value_or(0);
    if (!own_day || listing.candidates[best].released <= own_day)
      narrow(interpreters_for(graph, key, package, listing.candidates[best].version));
  };
  for (const PackageKey& package : to_compile) {
    if (graph.chosen().contains(package)) narrow_to_builds(package, std::nullopt);
  }
  for (const auto& [own_day, package] : dated) {
    if (graph.candidate(package).released) narrow_to_builds(package, own_day);
  }

  std::set<std::string> with_builds;
  std::set<std::string> of_their_time;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (!left.has(i) || !with_builds.insert(candidates[i].version).second || !day) continue;
    if (const std::optional<Day> since = supported_since(catalog, candidates[i].version);
        since && since <= day)
      of_their_time.insert(candidates[i].version);
  }
  std::vector<Selection> preferences;
  for (const PackageKey& package : {PackageKey{kStackSource, product->name}, key}) {
    for (const std::set<std::string>& versions : {with_builds, of_their_time}) {
      if (versions.empty()) continue;
      preferences.push_back(
          {package, join({versions.begin(), versions.end()}, " "),
           [versions](const Candidate& c) { return versions.contains(c.version); }, "versions"});
    }
  }
  return preferences;
}

}  // namespace tfprov
