#include "engine/resolve/solver.hpp"

#include <algorithm>
#include <utility>

namespace tfprov {

PackageId Solver::add_package(size_t candidates) {
  packages_.push_back({~CandidateSet(candidates)});
  return packages_.size() - 1;
}

void Solver::add_incompatibility(const std::vector<Term>& terms, size_t fact) {
  watch(store(terms, fact, {}));
}

size_t Solver::store(const std::vector<Term>& terms, std::optional<size_t> fact,
                     std::vector<size_t> causes) {
  std::vector<Term> merged;
  for (const Term& term : terms) {
    const auto same = std::ranges::find(merged, term.package, &Term::package);
    if (same != merged.end()) {
      same->states = same->states & term.states;
    } else if (!term.states.full()) {
      merged.push_back(term);
    }
  }
  incompatibilities_.push_back({std::move(merged), fact, std::move(causes)});
  return incompatibilities_.size() - 1;
}

void Solver::watch(size_t incompatibility) {
  for (const Term& term : incompatibilities_[incompatibility].terms) {
    packages_[term.package].incompatibilities.push_back(incompatibility);
  }
  unexamined_.push_back(incompatibility);
}

const CandidateSet& Solver::allowed(PackageId package) const {
  const Package& state = packages_[package];
  return state.assignments.empty() ? state.everything
                                   : assignments_[state.assignments.back()].allowed;
}

void Solver::decide(PackageId package, size_t candidate) {
  ++level_;
  assign(package, CandidateSet::only(allowed(package).absent(), candidate), std::nullopt);
}

void Solver::assign(PackageId package, CandidateSet allowed, std::optional<size_t> cause) {
  packages_[package].assignments.push_back(assignments_.size());
  assignments_.push_back({package, std::move(allowed), level_, cause});
  note_change(package);
}

void Solver::note_change(PackageId package) {
  if (!std::exchange(packages_[package].changed, true)) changed_.push_back(package);
}

std::vector<PackageId> Solver::take_changed() {
  for (const PackageId package : changed_) packages_[package].changed = false;
  return std::exchange(changed_, {});
}

bool Solver::propagate() {
  while (!unexamined_.empty() || propagated_ < assignments_.size()) {
    std::optional<size_t> conflict;
    if (!unexamined_.empty()) {
      const size_t next = unexamined_.back();
      unexamined_.pop_back();
      latecomers_.push_back({next, level_});
      if (!examine(next)) conflict = next;
    } else {
      const auto& watched = packages_[assignments_[propagated_++].package].incompatibilities;
      // Newest first: learned incompatibilities tend to be the most general.
      const auto broken = std::find_if_not(watched.rbegin(), watched.rend(),
                                           [&](size_t next) { return examine(next); });
      if (broken != watched.rend()) conflict = *broken;
    }
    if (conflict && !resolve_conflict(*conflict)) return false;
  }
  return true;
}

bool Solver::examine(size_t incompatibility) {
  const Term* open = nullptr;
  for (const Term& term : incompatibilities_[incompatibility].terms) {
    const CandidateSet& states = allowed(term.package);
    if (states.within(term.states)) continue;
    if (open != nullptr || !states.meets(term.states)) return true;
    open = &term;
  }
  if (open == nullptr) return false;
  assign(open->package, allowed(open->package) & ~open->states, incompatibility);
  return true;
}

/// The earliest assignment after which `term` holds.
size_t Solver::satisfier(const Term& term) const {
  return *std::ranges::find_if(packages_[term.package].assignments, [&](size_t at) {
    return assignments_[at].allowed.within(term.states);
  });
}

bool Solver::resolve_conflict(size_t incompatibility) {
  bool learned = false;
  while (!incompatibilities_[incompatibility].terms.empty()) {
    std::vector<Term> terms = incompatibilities_[incompatibility].terms;
    std::iter_swap(terms.begin(), std::ranges::max_element(terms, {}, [&](const Term& term) {
                     return satisfier(term);
                   }));
    const Assignment& latest = assignments_[satisfier(terms[0])];
    size_t previous_level = 0;
    for (size_t i = 1; i < terms.size(); ++i) {
      previous_level = std::max(previous_level, assignments_[satisfier(terms[i])].level);
    }
    if (!latest.cause || previous_level < latest.level) {
      backtrack(previous_level);
      if (learned) {
        watch(incompatibility);
      } else {
        unexamined_.push_back(incompatibility);
      }
      return true;
    }
    // The prior cause: both hold whichever of their two terms on this package is true.
    for (const Term& term : incompatibilities_[*latest.cause].terms) {
      if (term.package == latest.package) {
        terms[0].states = terms[0].states | term.states;
      } else {
        terms.push_back(term);
      }
    }
    incompatibility = store(terms, std::nullopt, {incompatibility, *latest.cause});
    learned = true;
  }
  failure_ = incompatibility;
  return false;
}

void Solver::backtrack(size_t level) {
  while (!assignments_.empty() && assignments_.back().level > level) {
    packages_[assignments_.back().package].assignments.pop_back();
    note_change(assignments_.back().package);
    assignments_.pop_back();
  }
  propagated_ = std::min(propagated_, assignments_.size());
  // What a latecomer derived is undone, though the assignments that it followed from may stand.
  while (!latecomers_.empty() && latecomers_.back().level > level) {
    unexamined_.push_back(latecomers_.back().incompatibility);
    latecomers_.pop_back();
  }
  level_ = level;
}

std::vector<size_t> Solver::core() const {
  std::vector<size_t> facts;
  std::vector<bool> seen(incompatibilities_.size());
  for (std::vector<size_t> open{failure_}; !open.empty();) {
    const size_t next = open.back();
    open.pop_back();
    if (seen[next]) continue;
    seen[next] = true;
    const Incompatibility& incompatibility = incompatibilities_[next];
    if (incompatibility.fact) facts.push_back(*incompatibility.fact);
    open.insert(open.end(), incompatibility.causes.begin(), incompatibility.causes.end());
  }
  std::ranges::sort(facts);
  return facts;
}

}  // namespace tfprov
