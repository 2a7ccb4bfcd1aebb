#pragma once

#include <map>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "engine/manifest/manifest.hpp"
#include "engine/values/details.hpp"
#include "engine/values/lesson.hpp"

namespace tfprov {

// The details that the engine itself reads. Each plugin declares its others.
constexpr Detail<std::string> kBundled{"bundled"};  // The checksum of its packed files in a bundle.
constexpr Detail<std::string> kCommit{"commit"};    // Stands in for a checksum, for a repository.
constexpr Detail<bool> kEditable{"editable"};       // It runs from the user's own folder.

/// It was compiled for this stack, here or by its maker. The checks then look at its binaries.
constexpr Detail<bool> kCompiled{"compiled"};
constexpr Detail<bool> kCompiledForGpu{"compiled_for_gpu"};
constexpr Detail<bool> kPrebuilt{"prebuilt"};  // It is its maker's build, in place of a source.

struct LockedPackage;

/// All that a package is built with, beside its source.
struct BuildSpec {
  std::vector<LockedPackage> tools;  // Only the build has these. They may be built in turn.
  /// The stack's own packages that the build sees. A lock of format 1 does not list them, and has
  /// only `tools`.
  std::optional<std::vector<PackageRef>> from_stack{};
  std::vector<EnvEdit> variables{};           // Those that tfprov sets.
  std::vector<EnvEdit> manifest_variables{};  // They come after those. A secret has no value here.
  Strings toolchains{};                       // By their names in the catalog.
  Strings from_machine{};                     // Those of them that no package source has.
  Strings gpus{};                             // The compute capabilities to compile for.
  std::string day{};                          // That the tools are of. Empty for the newest.
  Strings downloads{};  // The signs that its scripts can fetch files by themselves.
};

/// One artifact. It names no mirror: `origin` and `file` say what to look for in any.
struct LockedPackage {
  std::string source{};
  std::string name{};
  std::string version{};
  std::string build{};
  std::string origin{};  // Within its source: a channel and subdir, or a direct URL or path.
  std::string file{};
  std::string sha256{};  // Empty for a folder or a git commit.
  uint64_t size = 0;     // 0 if unknown.
  Strings depends{};     // In its source's syntax.
  Strings constrains{};
  Details details{};  // Whatever else its plugin needs.
  bool from_source = false;
  BuildSpec spec{};  // If it is from source.
  bool incomplete =
      false;  // Its dependencies, or else its checksum, are not known yet. Never stored.

  std::string label() const { return version.empty() ? name : name + " " + version; }
  PackageRef ref() const { return {source, name, version}; }
  /// As a lesson about its build names it. A folder's own name is not known before that build.
  PackageRef build_ref() const { return origin.empty() ? ref() : PackageRef{source, origin}; }
  /// It is used where it is, and has nothing in the store.
  bool is_in_place() const { return content_key().empty() && !from_source && !incomplete; }
  /// What its fetched bytes are checked against, and kept under in the store.
  std::string content_key() const { return details.has(kBundled) ? details.get(kBundled) : sha256; }
};

/// Stands for the manifest where a solution says who needs a package.
constexpr const char* kTheManifest = "the manifest";

struct Solution {
  Strings requested{};  // What it answers; it is solved again when the manifest asks otherwise.
  std::map<std::string, std::string> stack{};  // The version of each catalog product.
  std::vector<LockedPackage> packages{};       // By source, then name.
  // These three are by the name of a package or a product.
  std::map<std::string, Strings> reasons{};     // Why it is there, in sentences for people.
  std::map<std::string, Strings> needed_by{};   // Names, or kTheManifest.
  std::map<std::string, Strings> limited_by{};  // Names of those that only hold its version back.
  std::map<std::string, std::string>
      choices{};  // By name: what decided a version that was left open.
  Strings notes{};
  std::vector<Lesson> lessons{};  // From failed builds and checks.

  /// Whether the manifest names this package or product.
  bool is_named(const std::string& name) const;
  /// Null if it has none of that source and name.
  const LockedPackage* find(const PackageRef& package) const;
  /// Throws if builds need each other's results.
  void require_an_order_of_builds() const;
};

/// All that a mended solution has under `requested`.
constexpr const char* kMerged = "the two sides of a merge";

struct Lock {
  bool was_mended = false;
  std::map<std::string, Solution> solutions;  // By Target::kind.
};

enum class MergeConflict {
  Refuse,
  /// A solution on which the two sides differ keeps the pins that neither contradicts, and is out
  /// of date.
  Mend
};

/// Empty if there is no such file.
Lock read_lock(const Path& path, MergeConflict conflict = MergeConflict::Refuse);
std::string lock_text(const Lock& lock);

void to_json(nlohmann::json& json, const LockedPackage& package);
void from_json(const nlohmann::json& json, LockedPackage& package);
void to_json(nlohmann::json& json, const Solution& solution);
void from_json(const nlohmann::json& json, Solution& solution);

}  // namespace tfprov
