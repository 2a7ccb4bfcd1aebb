#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/secrets.hpp"
#include "base/text.hpp"
#include "base/yaml.hpp"
#include "engine/catalog/version_range.hpp"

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
  std::vector<Written> parts{};    // What the manifest calls `components`.
  std::string layout{};
};

struct ArchiveSpec {
  std::string place;  // The URL or path, as written.
  std::string sha256;
  uint64_t strip;
  std::string into;
  Location where;
};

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
  std::vector<Written> pip{};
  std::vector<Written> conda{};
  std::vector<ArchiveSpec> archives{};
  std::vector<EnvEdit> env{};
  std::string persist{};           // `user`, `system` or empty.
  std::vector<Yaml> installers{};  // Read when the catalog is at hand.
  TargetSpec target{};
  std::optional<Written> as_of{};  // YYYY-MM-DD.
  bool prereleases = false;
  std::vector<Written> overrides{};
  std::vector<Written> ignored_rules{};
  std::map<std::string, Strings> provides{};  // From conda package to PyPI projects.
  Strings pypi_indexes{};
  Strings conda_channels{};
  Strings file_sources{};
  std::map<std::string, Written> sites{};  // Mirrors of the catalog's, by name.
  std::map<std::string, std::string> project_indexes{};
  std::vector<CommandCheck> checks{};

  const StackEntry* entry(std::string_view component) const;
  /// The values of `env` that are secret.
  Secrets secrets() const;
  Path folder() const { return path.parent_path(); }
  Path lock_path() const { return Path(path).replace_extension(".lock"); }
};

/// `path` is as the user gave it, which is how messages name it.
Manifest parse_manifest(const Path& path, std::string text);
Manifest load_manifest(const Path& path);
/// Only its `env`, whatever else is wrong with it. Empty if this user cannot read that.
std::vector<EnvEdit> read_manifest_env(const Path& path);

/// Absolute. The folder is made canonical, not the file: a linked manifest's lock lies beside the
/// link.
Path manifest_path(const Path& path);

/// Whether a stack may have this name.
bool is_stack_name(std::string_view name);

// The catalog writes these as the manifest does.
VersionRange read_versions(const Yaml& value);
std::string read_source_name(const Yaml& value);
std::vector<EnvEdit> read_env(const Yaml& variables);
CommandCheck read_check(const Yaml& value, std::string name);

}  // namespace tfprov
