#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "base/process.hpp"
#include "engine/manifest/manifest.hpp"

namespace tfprov {

/// What using a generation does to the environment, in this order.
struct Activation {
  std::vector<EnvEdit> edits{};       // tfprov's and the packages'.
  Strings scripts{};                  // The packages', for a POSIX shell to source.
  std::vector<EnvEdit> last_edits{};  // The manifest's, so that they win.
};

enum class Shell { Posix, Fish };

void apply_edits(const std::vector<EnvEdit>& edits, Environment& environment);

/// `command`, changed to run with the activation. It goes through bash only if there are scripts.
Command activated(const Activation& activation, Command command);

/// Code for a shell to evaluate. For fish, bash runs the scripts now and their effect is written.
std::string activation_code(const Activation& activation, Shell shell);

/// A word that a POSIX shell reads back as exactly `text`.
std::string shell_quote(std::string_view text);

void write_activation(const Path& path, const Activation& activation);
Activation read_activation(const Path& path);

void to_json(nlohmann::json& json, const EnvEdit& edit);
void from_json(const nlohmann::json& json, EnvEdit& edit);
/// Such as `prepend /opt/bin to PATH`.
std::string describe(const EnvEdit& edit);

}  // namespace tfprov
