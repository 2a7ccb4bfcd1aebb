#pragma once

#include "engine/resolve/search.hpp"

namespace tfprov {

/// An answer of the search, as packages and the needs between them.
class Graph {
 public:
  Graph(Universe& universe, const Answer& answer);

  const std::map<PackageKey, size_t>& chosen() const { return answer_.chosen; }
  const Listing& listing(const PackageKey& package) const { return universe_.listing(package); }
  const Candidate& candidate(const PackageKey& package) const;
  /// Whether its package is there, with one of the candidates that it selects.
  bool meets(const Selection& selection) const;
  const CandidateSet& select(const Selection& selection) const {
    return universe_.select(selection);
  }

  /// Those that the manifest names, themselves or as a product.
  const std::set<PackageKey>& named() const { return named_; }
  const std::set<PackageKey>& needs(const PackageKey& package) const { return needs_.at(package); }
  const std::set<PackageKey>& users(const PackageKey& package) const { return users_.at(package); }
  /// The candidates that the rest of the answer would take for a package.
  CandidateSet allowed(const PackageKey& package) const;

 private:
  Universe& universe_;
  const Answer& answer_;
  std::set<PackageKey> named_;
  std::map<PackageKey, std::set<PackageKey>> needs_;
  std::map<PackageKey, std::set<PackageKey>> users_;
  std::multimap<PackageKey, const Selection*> demands_;
};

}  // namespace tfprov
