#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/target/target.hpp"

namespace tfprov {

/// Why something cannot run on the target, or may not run well.
struct Objection {
  enum class Ground { Gpu, Driver, Manifest, Other };

  std::string rule;  // Its name under `ignore_rules`.
  std::string text;
  Ground ground;
  bool refuses = true;
  NamedVersions instead{};  // For Ground::Manifest: what the entry would have to say.

  bool lacks_kernels = false;  // The build has no machine code for one of the target's GPUs.

  /// The text and the rule's name.
  std::string str() const;
};

/// Answers what the catalog says of a target, and of a manifest's `stack` and `ignore_rules` if
/// there is a manifest. It needs no index, and refers to its arguments without copying them.
class Compatibility {
 public:
  Compatibility(const Catalog& catalog, const Target& target,
                std::span<const StackEntry> stack = {}, std::span<const Written> ignored_rules = {})
      : catalog(catalog), target(target), stack(stack), ignored_rules(ignored_rules) {}

  const StackEntry* entry(std::string_view product) const { return find_entry(stack, product); }

  bool ignores(std::string_view rule) const;
  /// Whether a rule is for this kind of target and manifest, and not ignored.
  bool is_in_force(const CatalogRule& rule) const;
  /// Whether it is in force, and asking for `entry` is enough to meet its conditions.
  bool holds(const CatalogRule& rule, const StackEntry& entry) const;
  /// Whether it is in force, and `packages` meet its conditions.
  bool holds(const CatalogRule& rule, const std::vector<LockedPackage>& packages) const;

  /// What the target has against whatever meets a rule's conditions.
  std::optional<Objection> objection(const CatalogRule& rule) const;
  /// Refusals first.
  std::vector<Objection> objections(const Build& build) const;
  std::optional<Objection> refusal(const Build& build) const;
  /// Each text starts with the package that it is about.
  std::vector<Objection> objections(const std::vector<LockedPackage>& packages) const;

  /// A product's builds for the target's platform, within `versions`, in the catalog's order.
  std::vector<const Build*> builds(std::string_view product,
                                   const VersionRange& versions = {}) const;
  /// Of the newest release within both ranges that has a build for the target: the standard
  /// build if that will do, else the best other.
  const Build* best_build(std::string_view product, const VersionRange& versions,
                          const VersionRange& also = {}) const;
  bool is_standard(const Build& build) const;
  bool is_bundled(const Build& build) const;
  /// Whether the manifest's `cuda` is only there to pick among this product's bundled builds.
  bool cuda_is_for(std::string_view product) const;

  /// Whether a product brings its usual components, whichever the manifest lists.
  bool wants_usual_components(const std::string& product) const;

  /// What the catalog sets for these packages.
  std::vector<EnvEdit> environment(const std::vector<LockedPackage>& packages) const;

  const Catalog& catalog;
  const Target& target;
  std::span<const StackEntry> stack;
  std::span<const Written> ignored_rules;

 private:
  /// What has met one of a rule's conditions.
  struct Match {
    std::string from;
    bool is_cpu_only = false;
  };
  using Matcher = std::function<std::optional<Match>(const NamedVersions& condition)>;

  /// The one evaluator of rules. `match` says what is known: packages, a build or an entry.
  bool evaluate(const CatalogRule& rule, const Matcher& match) const;
  /// Set if every version that `stack` allows meets the condition.
  std::optional<Match> match_in_stack(const NamedVersions& condition) const;
  std::optional<Objection> kernel_objection(const Build& build) const;
  std::optional<Objection> entry_objection(const Build& build) const;
  void add_objections_of(const CatalogRule& rule, const Build& build,
                         std::vector<Objection>& found) const;
};

/// Throws a Usage error for a rule, component or site that the manifest names and the catalog
/// lacks.
void check_names(const Compatibility& compatibility, const Manifest& manifest);

}  // namespace tfprov
