#pragma once

#include <set>
#include <variant>

#include "cache/store.hpp"
#include "engine/interfaces/source.hpp"
#include "engine/layout/layout.hpp"

namespace tfprov {

struct StoredPackage {
  const LockedPackage& package;
  StoreEntry entry;
};

/// A package from source, as the resolver knows it once the stack is chosen.
struct BuildQuery {
  const LockedPackage& package;
  const Solution& stack;
  /// The names, in the package's source, under which the stack has something.
  const std::set<std::string>& names_in_stack;
  std::optional<Day> day;        // The last on which its release was current, if the index tells.
  const LockedPackage* earlier;  // The package of that name in the lock, if it keeps its pin.
  std::vector<Lesson> lessons;   // About this build.
};

struct ToolPackage {
  PackageKey key;
  VersionRange versions{};
  std::vector<VersionRange> preferred{};  // Each narrows the one before, if it can.
  bool is_optional = false;               // It is left out if its source has none.
};

/// Compilers or other programs for a build.
struct Toolchain {
  std::string name;
  /// Ways to get it. The first is taken whose packages exist.
  std::vector<std::vector<ToolPackage>> ways;
  /// If there is no such way. Without a refusal, the machine's own programs are used.
  std::optional<Diagnostic> refusal{};
};

/// What the resolver must find for a build.
struct BuildNeeds {
  Strings requirements;           // As its source writes them.
  Strings likely_requirements{};  // It goes without these if they cannot all be had.
  std::vector<Toolchain> toolchains{};
  /// The stack's own versions of these are used whatever the requirements say, since the result
  /// is bound to them.
  Strings binding{};
  /// Patterns for `source:name`. These are chosen without regard to the stack's versions.
  Strings independent{};
  Strings products{};  // Those of the stack that the build sees, asked for or not.
  BuildSpec spec{};    // All but the packages, and `from_machine`.
};

struct BuildJob {
  const LockedPackage& package;
  std::optional<StoreEntry> source;          // Empty for a package that has no archive.
  const std::vector<StoredPackage>& inputs;  // The tools, and what it sees of the stack.
  const Layout& tools;                       // Where those are linked.
  /// Fetches the stack's packages, and gives the first for which the test holds.
  std::function<const LockedPackage*(const std::function<bool(const StoreEntry&)>&)> find_in_stack;
  const Solution& stack;
  Path scratch;
  Path result;  // Where the files of the built package go.
};

/// Builds packages from source. When it returns a lesson of the kind Metadata, it has made sure
/// that the next solve knows what it has learned.
class Builder {
 public:
  virtual ~Builder() = default;
  /// A build of the same release that its maker publishes for exactly this stack, if there is one.
  /// It adds to `notes` if it cannot tell.
  virtual std::optional<LockedPackage> prebuilt(const BuildQuery& query, Strings& notes) = 0;
  virtual BuildNeeds needs(const BuildQuery& query) = 0;
  /// Why a locked package's build is no longer what the manifest asks for. It uses no network.
  virtual std::optional<std::string> staleness(const LockedPackage& package) = 0;
  /// For a plan: what is compiled, with what and for which GPUs.
  virtual std::string describe(const LockedPackage& package) = 0;
  /// Changes whenever the package's source does.
  virtual std::string fingerprint(const LockedPackage& package) = 0;
  /// A lesson if another `BuildSpec` may do better.
  virtual std::variant<FileList, Lesson> build(const BuildJob& job) = 0;
  /// A lesson if what was built is not what the solution took it for.
  virtual std::optional<Lesson> review(const StoredPackage& built, const Solution& solution) = 0;
};

}  // namespace tfprov
