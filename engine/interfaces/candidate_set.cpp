#include "engine/interfaces/candidate_set.hpp"

#include <bit>

namespace tfprov {

CandidateSet CandidateSet::only(size_t candidates, size_t state) {
  CandidateSet set(candidates);
  set.add(state);
  return set;
}

size_t CandidateSet::count() const {
  size_t total = 0;
  for (const uint64_t word : words_) total += static_cast<size_t>(std::popcount(word));
  return total;
}

std::optional<size_t> CandidateSet::first() const {
  for (size_t i = 0; i < words_.size(); ++i) {
    const size_t state = i * kBits + static_cast<size_t>(std::countr_zero(words_[i]));
    if (words_[i] != 0 && state < candidates_) return state;
  }
  return std::nullopt;
}

bool CandidateSet::within(const CandidateSet& other) const {
  for (size_t i = 0; i < words_.size(); ++i) {
    if ((words_[i] & ~other.words_[i]) != 0) return false;
  }
  return true;
}

bool CandidateSet::meets(const CandidateSet& other) const {
  for (size_t i = 0; i < words_.size(); ++i) {
    if ((words_[i] & other.words_[i]) != 0) return true;
  }
  return false;
}

CandidateSet CandidateSet::operator~() const {
  CandidateSet result = *this;
  for (uint64_t& word : result.words_) word = ~word;
  result.words_.back() &= ~uint64_t{0} >> (kBits - 1 - candidates_ % kBits);
  return result;
}

CandidateSet CandidateSet::operator&(const CandidateSet& other) const {
  CandidateSet result = *this;
  for (size_t i = 0; i < words_.size(); ++i) result.words_[i] &= other.words_[i];
  return result;
}

CandidateSet CandidateSet::operator|(const CandidateSet& other) const {
  CandidateSet result = *this;
  for (size_t i = 0; i < words_.size(); ++i) result.words_[i] |= other.words_[i];
  return result;
}

}  // namespace tfprov
