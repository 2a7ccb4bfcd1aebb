#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/secrets.hpp"
#include "base/text.hpp"
#include "base/yaml.hpp"
#include "engine/manifest/installer_entry.hpp"
#include "engine/manifest/vocabulary.hpp"
#include "engine/values/persist.hpp"
#include "engine/values/version_range.hpp"

namespace tfprov {

/// Text from the manifest or the command line, with its place for messages.
struct Written {
  std::string text{};
  Location where{};
};

struct StackEntry {
  std::string name;
  VersionRange versions;
  std::string from;  // A source's name, or empty for any.
  Location where;
  std::optional<Written> place{};  // An installation or archive on this machine.
  std::vector<Written> components{};
  std::string layout{};
};

/// The entry of `stack` that has this name, if any.
const StackEntry* find_entry(std::span<const StackEntry> stack, std::string_view name);

struct EnvEdit {
  enum class Action {
    Set,
    Prepend,
    Append,
    Unset,
    AddFlag,
    FromManifest,  // It stands for the manifest's edits of a secret, which are read at run time.
    FromCaller,    // `value` names the variable of the caller's that has it.
  };
  enum class Secrecy { ByItsLooks, Secret, Public };

  std::string name;
  Action action = Action::Set;
  std::string value{};

  Secrecy secrecy = Secrecy::ByItsLooks;

  /// Whether it adds to the old value.
  bool extends() const {
    return action == Action::Prepend || action == Action::Append || action == Action::AddFlag;
  }
  /// Whether it gets its value only at run time.
  bool is_deferred() const {
    return action == Action::FromManifest || action == Action::FromCaller;
  }
  /// Whether `value` must be neither printed nor stored.
  bool holds_secret() const;
  char separator() const { return action == Action::AddFlag ? ' ' : kPathListSeparator; }
  bool operator==(const EnvEdit&) const = default;
};

/// As stored files and messages spell it.
const std::string& action_name(EnvEdit::Action action);
void to_json(nlohmann::json& json, const EnvEdit& edit);
void from_json(const nlohmann::json& json, EnvEdit& edit);

/// A program that must succeed in the stack.
struct CommandCheck {
  std::string name;
  Strings run;
  std::string expect;
  uint64_t timeout_seconds = 0;
  bool is_redacted = false;  // It has a secret, so only the manifest has it whole.

  bool operator==(const CommandCheck&) const = default;
};

struct TargetSpec {
  std::optional<Written> platform{};
  std::vector<Written> gpus{};
  std::optional<Written> driver{};
  std::optional<Written> glibc{};
};

struct Manifest {
  Path path{};  // Absolute.
  std::string text{};
  std::string name{};
  std::vector<StackEntry> stack{};
  std::vector<EnvEdit> env{};
  Persist persist = Persist::None;
  std::vector<InstallerEntry> installers{};
  TargetSpec target{};
  std::optional<Written> as_of{};  // YYYY-MM-DD.
  bool prefers_newest = false;
  Strings imports{};          // MODULE or MODULE:NAME.
  Strings skipped_imports{};  // Names of packages, folded.
  std::vector<Written> overrides{};
  std::vector<Written> ignored_rules{};
  Strings file_sources{};
  std::map<std::string, Written> sites{};  // Mirrors of the catalog's, by name.
  std::vector<CommandCheck> checks{};

  Sections sections{};  // What the plugins have read from their own keys.

  const StackEntry* entry(std::string_view product) const { return find_entry(stack, product); }
  /// The values of `env` that are secret.
  Secrets secrets() const;
  Path folder() const { return path.parent_path(); }
  Path lock_path() const;
};

/// Where the lock of a manifest lies.
Path lock_path_of(const Path& manifest);

/// `path` is as the user gave it, which is how messages name it.
Manifest parse_manifest(const Vocabulary& vocabulary, const Path& path, std::string text);
Manifest load_manifest(const Vocabulary& vocabulary, const Path& path);
/// Only the name of its stack.
std::string read_manifest_name(const Path& path);
/// Only its `env`, whatever else is wrong with it. Empty if this user cannot read that.
std::vector<EnvEdit> read_manifest_env(const Path& path);

/// Absolute. The folder is made canonical, not the file: a linked manifest's lock lies beside the
/// link.
Path manifest_path(const Path& path);

/// Whether a stack may have this name.
bool is_stack_name(std::string_view name);

// Readers of single values, which the catalog and the plugins use too.

/// A list of texts, without the empty ones.
std::vector<Written> read_entries(const Yaml& section);
VersionRange read_versions(const Yaml& value);
std::vector<EnvEdit> read_env(const Yaml& variables);
CommandCheck read_check(const Yaml& value, std::string name);

}  // namespace tfprov
