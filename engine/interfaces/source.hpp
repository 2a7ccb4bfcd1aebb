#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "engine/interfaces/candidate_set.hpp"
#include "engine/lock/lock.hpp"
#include "engine/manifest/manifest.hpp"
#include "engine/values/day.hpp"

namespace tfprov {

struct PackageKey {
  std::string source;
  std::string name;

  bool operator==(const PackageKey&) const = default;
  bool operator<(const PackageKey& other) const {
    return std::tie(source, name) < std::tie(other.source, other.name);
  }
};

/// The source whose packages are the catalog's products.
constexpr const char* kStackSource = "stack";

struct Candidate {
  std::string version;
  std::string build{};  // Tells candidates of one version apart.
  bool prerelease = false;
  bool is_alias = false;          // It stands for a package of another source.
  Strings provides{};             // Names that it answers to in other sources.
  std::optional<Day> released{};  // When its version came out, if that is known and tells its age.
  /// A listing has its tiers in order. No preference reaches into a later tier while an earlier one
  /// has a candidate left.
  int tier = 0;
  enum class Form { Built, Source, SourceToCompile };
  Form form = Form::Built;
  /// Its publisher has taken it back, so it is chosen only where something asks for it exactly.
  bool is_withdrawn = false;
};

/// Some candidates of a package.
struct Selection {
  PackageKey package;
  std::string text;                                 // For messages.
  std::function<bool(const Candidate&)> accepts{};  // Empty for all.
  std::string syntax{};  // Of `text`: the two together must determine `accepts`.
  bool includes_aliases = true;
  bool is_exact = false;  // It names one version.
};

/// "If these candidates are chosen, and `when` holds, then ...".
struct Rule {
  enum class Kind {
    Needs,     // ... `then` must be installed.
    Limits,    // ... `then` holds if its package is installed.
    Unusable,  // ... that is no solution.
  };

  std::optional<CandidateSet> subject{};  // Of the package that the rule comes from.
  std::vector<Selection> when{};
  Kind kind = Kind::Needs;
  Selection then{};
  std::string reason{};
  /// It ties two names for one thing together: no override replaces it, and messages skip it.
  bool structural = false;
  std::string catalog_rule{};  // Its name under `ignore_rules`, if it has one.
};

/// Packages are decided in this order; those decided later make way.
enum class Priority {
  Leader,
  Framework,
  Interpreter,
  Product,
  Troubled,
  Asked,
  System,
  Library,
  Last
};

/// An optional part of a package, such as one of pip's extras. The solver sees it as a package.
struct Feature {
  std::string package{};
  std::string name{};
};

struct Listing {
  std::vector<Candidate> candidates{};  // Best first.
  std::vector<Rule> rules{};            // Those that cost nothing to know.
  Priority priority = Priority::Library;
  std::string note{};                // Why a candidate that a user expects may be missing.
  std::optional<Feature> feature{};  // Set if it is one.
  bool is_virtual = false;  // It describes the target, such as its glibc, and is never installed.
};

/// What the manifest asks for.
struct Want {
  Selection selection;
  Location where;
  std::vector<Selection> when{};
};

/// Where packages come from, as the solver sees it. Only `prefetch` may work on other threads.
class Source {
 public:
  virtual ~Source() = default;

  virtual std::vector<Want> wants() = 0;
  /// Called once for a name. One that does not exist has no candidates.
  virtual Listing list(const std::string& name) = 0;
  /// The rules of one candidate, which may cover others too.
  virtual std::vector<Rule> dependencies(const std::string& /*name*/, size_t /*candidate*/) {
    return {};
  }
  /// Told the candidate of every package before any is locked.
  virtual void note_choice(const std::map<PackageKey, size_t>& /*chosen*/) {}
  /// Empty for a candidate that installs nothing.
  virtual std::optional<LockedPackage> lock(const std::string& name, size_t candidate) = 0;

  /// What the plan should say of the packages that were locked.
  virtual Strings notes() { return {}; }

  /// An entry of `overrides`, if this source can read it.
  virtual std::optional<Selection> parse_override(const std::string& /*text*/) { return {}; }
  /// Hints that `list` or `dependencies` will follow.
  virtual void prefetch_listing(const std::string& /*name*/) {}
  virtual void prefetch_dependencies(const std::string& /*name*/, size_t /*candidate*/) {}
};

/// Every source of one resolution, and what each has listed.
class Universe {
 public:
  void add(const std::string& name, std::unique_ptr<Source> source);
  Source& source(const std::string& name) const;
  /// In the order they were added.
  const std::vector<std::pair<std::string, std::unique_ptr<Source>>>& sources() const {
    return sources_;
  }

  const Listing& listing(const PackageKey& package);
  const CandidateSet& select(const Selection& selection);
  void prefetch(const PackageKey& package);

 private:
  struct Entry {
    Listing listing;
    std::map<std::pair<std::string, bool>, CandidateSet> selections;
  };

  Entry& entry(const PackageKey& package);

  std::vector<std::pair<std::string, std::unique_ptr<Source>>> sources_;
  std::map<PackageKey, Entry> entries_;
};

}  // namespace tfprov
