#pragma once

#include <string>
#include <vector>

#include "base/progress.hpp"
#include "engine/lock/lock.hpp"
#include "engine/target/target.hpp"
#include "engine/values/installer.hpp"

namespace tfprov {

/// What the checks are to import.
struct ImportSpec {
  Strings packages{};  // Those that the manifest names, by their own names.
  Strings modules{};   // Its `imports`.
  Strings skipped{};   // Its `skip_imports`.

  bool skips(std::string_view package) const { return has(skipped, fold_name(package)); }
  bool operator==(const ImportSpec&) const = default;
};

/// All that a generation is made and checked from.
struct Recipe {
  Target target{};
  Solution solution{};
  std::vector<EnvEdit> env{};
  std::vector<CommandCheck> checks{};
  ImportSpec imports{};
  Persist persist = Persist::None;
  std::vector<EnvEdit> login{};  // What `persist` adds, beside the launchers.
  std::vector<Installer> installers{};
  /// Equal for recipes that give the same files, activation and machine; checks do not count.
  std::string digest{};
};

void to_json(nlohmann::json& json, const Installer& installer);
void from_json(const nlohmann::json& json, Installer& installer);
void to_json(nlohmann::json& json, const Recipe& recipe);
void from_json(const nlohmann::json& json, Recipe& recipe);

/// `edits`, with one deferred edit in place of those of each variable that has a secret.
std::vector<EnvEdit> with_secrets_deferred(const std::vector<EnvEdit>& edits);
/// A check as it may be stored.
CommandCheck redacted(CommandCheck check, const Secrets& secrets);
/// A program's arguments as they may be stored.
Strings redacted(Strings arguments, const Secrets& secrets);

/// A recipe for a bundle or an image, which no manifest goes with. Its secrets are the caller's to
/// give, and `progress` is told which.
Recipe without_secrets(Recipe recipe, Progress& progress);

}  // namespace tfprov
