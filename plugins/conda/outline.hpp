#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "base/files.hpp"

namespace tfprov::conda {

/// Where each package's records lie in a repodata.json, so that only those are ever parsed. It is
/// made in one pass and in little memory, and kept until the index changes.
class Outline {
 public:
  /// `saved` is where it is kept. Throws an Error whose cause is set if `index` is not JSON.
  Outline(const Path& index, const Path& saved);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  /// A package's records, as JSON in the form of a shard. Thread-safe.
  std::string records(std::string_view name) const;
  /// The index's `info`, or `{}`.
  std::string info() const;

 private:
  std::string read(std::string_view name) const;

  File index_;
  std::string lines_;  // For each name, a line with the offset and size of each run of its records.
  std::unordered_map<std::string_view, std::string_view> places_;
};

}  // namespace tfprov::conda
