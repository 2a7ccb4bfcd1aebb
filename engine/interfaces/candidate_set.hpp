#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace tfprov {

/// A set over one package's states: its `n` candidates, numbered from 0, and being absent.
class CandidateSet {
 public:
  /// Empty.
  explicit CandidateSet(size_t candidates = 0)
      : candidates_(candidates), words_(candidates / kBits + 1) {}
  static CandidateSet only(size_t candidates, size_t state);
  /// Every candidate, but not absence.
  static CandidateSet present(size_t candidates) { return ~only(candidates, candidates); }

  size_t absent() const { return candidates_; }
  bool has(size_t state) const { return (words_[state / kBits] >> (state % kBits) & 1U) != 0; }
  void add(size_t state) { words_[state / kBits] |= uint64_t{1} << (state % kBits); }

  size_t count() const;
  bool empty() const { return count() == 0; }
  bool full() const { return count() == candidates_ + 1; }
  /// The lowest candidate.
  std::optional<size_t> first() const;
  bool within(const CandidateSet& other) const;
  bool meets(const CandidateSet& other) const;

  CandidateSet operator~() const;
  CandidateSet operator&(const CandidateSet& other) const;
  CandidateSet operator|(const CandidateSet& other) const;
  bool operator==(const CandidateSet&) const = default;

 private:
  static constexpr size_t kBits = 64;

  size_t candidates_;
  std::vector<uint64_t> words_;
};

}  // namespace tfprov
