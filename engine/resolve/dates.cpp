#include "engine/resolve/dates.hpp"

#include <algorithm>

namespace tfprov {

CandidateSet best_tier(const Listing& listing, const CandidateSet& allowed) {
  const std::vector<Candidate>& candidates = listing.candidates;
  CandidateSet tier(candidates.size());
  const size_t best = allowed.first().value_or(candidates.size());
  for (size_t i = best; i < candidates.size() && candidates[i].tier == candidates[best].tier; ++i) {
    if (allowed.has(i)) tier.add(i);
  }
  return tier;
}

size_t nearest_to(Day day, const Listing& listing, const CandidateSet& allowed) {
  const std::vector<Candidate>& candidates = listing.candidates;
  const Candidate* newest_then = nullptr;
  std::optional<size_t> in_time;
  std::optional<size_t> later;
  const auto distance = [&](size_t i) {
    return std::pair(candidates[i].form != Candidate::Form::Built, candidates[i].released);
  };
  for (size_t i = 0; i < candidates.size() && !in_time; ++i) {
    const bool is_later = candidates[i].released > day;
    if (!is_later && newest_then == nullptr) newest_then = &candidates[i];
    if (!allowed.has(i)) continue;
    if (!is_later) in_time = i;
    // After `newest_then` come only lower versions, such as late fixes of an older branch.
    if (is_later && newest_then == nullptr && (!later || distance(i) < distance(*later))) later = i;
  }
  if (!in_time || !later) return in_time.value_or(later.value_or(allowed.first().value_or(0)));
  const bool saves_a_build = distance(*in_time).first && !distance(*later).first;
  return candidates[*in_time].version == newest_then->version && !saves_a_build ? *in_time : *later;
}

std::optional<Day> superseded_on(const Listing& listing, size_t candidate) {
  const Candidate& own = listing.candidates[candidate];
  if (!own.released) return std::nullopt;
  const std::vector<uint64_t> numbers = release_numbers(own.version);
  std::optional<Day> first;
  for (size_t i = 0; i < candidate; ++i) {
    const Candidate& other = listing.candidates[i];
    const bool is_sooner = other.released && (!first || other.released < first);
    if (is_sooner && !other.prerelease && release_numbers(other.version) > numbers)
      first = other.released;
  }
  // A fix for an old branch may come out after the next branch has.
  return first ? std::max(first, own.released) : std::nullopt;
}

std::optional<Day> time_of(const Listing& listing, const std::string& version) {
  const auto found = std::ranges::find(listing.candidates, version, &Candidate::version);
  if (found == listing.candidates.end()) return std::nullopt;
  return std::max(found->released, superseded_on(listing, found - listing.candidates.begin()));
}

}  // namespace tfprov
