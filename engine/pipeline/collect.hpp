#pragma once

#include "cache/store.hpp"
#include "engine/stack/writer.hpp"

namespace tfprov {

struct Collection {
  uint64_t keep = 1;       // Generations on each stack's way back.
  uint64_t keep_days = 0;  // A generation that was used within so many days stays.
  uint64_t most_bytes =
      0;             // Of the store. What no generation uses goes, oldest first, until it fits.
  Path shared{};     // The folder of downloads that users share, if that is to count too.
  Path downloads{};  // The user's own.
  Strings caches{};  // Patterns for the files of a generation that are not worth keeping.
  /// Where the store has what a stack has built from source.
  std::function<std::string(const Stack&, const Recipe&, const LockedPackage&)> built_key{};
};

/// An old generation that stays because a job may need it.
struct Spared {
  std::string stack;
  uint64_t generation;
  std::string reason;
};

struct Collected {
  std::map<std::string, std::vector<uint64_t>> generations{};  // By Stacks::reference_to.
  std::vector<Spared> spared{};
  std::vector<SetAside> set_aside{};
  std::vector<Path> left_alone{};  // Among generations, but not listed as one.
  size_t entries = 0;
  uint64_t bytes = 0;
  uint64_t bytes_left = 0;
};

/// What `collect` would do.
Collected plan_collection(const Store& store, const Stacks& stacks, const Collection& options);
Collected collect(const Store& store, const WritableStacks& stacks, const Collection& options);

}  // namespace tfprov
