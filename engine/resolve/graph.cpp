#include "engine/resolve/graph.hpp"

namespace tfprov {

Graph::Graph(Universe& universe, const Answer& answer) : universe_(universe), answer_(answer) {
  for (const auto& chosen : answer.chosen) {
    needs_[chosen.first];
    users_[chosen.first];
  }
  for (const Fact& fact : answer.grounds) {
    const Rule& rule = fact.rule;
    const PackageKey& package = rule.then.package;
    if (rule.kind == Rule::Kind::Unusable || !answer.chosen.contains(package)) continue;
    demands_.emplace(package, &rule.then);
    if (rule.kind != Rule::Kind::Needs) continue;
    if (fact.want) {
      named_.insert(package);
      continue;
    }
    const PackageKey& user = fact.owner ? *fact.owner : rule.when.at(0).package;
    needs_[user].insert(package);
    users_[package].insert(user);
  }
  for (const Fact& fact : answer.grounds) {
    const bool is_identity =
        fact.rule.structural && fact.owner && fact.owner->source == kStackSource;
    if (is_identity && named_.contains(fact.owner.value())) named_.insert(fact.rule.then.package);
  }
}

const Candidate& Graph::candidate(const PackageKey& package) const {
  return listing(package).candidates[answer_.chosen.at(package)];
}

bool Graph::meets(const Selection& selection) const {
  const auto chosen = answer_.chosen.find(selection.package);
  return chosen != answer_.chosen.end() && select(selection).has(chosen->second);
}

CandidateSet Graph::allowed(const PackageKey& package) const {
  CandidateSet left = CandidateSet::present(listing(package).candidates.size());
  for (auto [next, end] = demands_.equal_range(package); next != end; ++next)
    left = left & select(*next->second);
  return left;
}

}  // namespace tfprov
