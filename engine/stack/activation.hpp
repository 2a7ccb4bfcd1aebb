#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "base/process.hpp"
#include "engine/manifest/manifest.hpp"
#include "engine/stack/generation.hpp"
#include "engine/stack/runtime.hpp"
#include "engine/stack/shell_code.hpp"

namespace tfprov {

/// What using a generation does to the environment, in this order.
struct Activation {
  std::vector<EnvEdit> edits{};       // tfprov's and the packages'.
  Strings scripts{};                  // The packages', for a POSIX shell or for cmd.
  std::vector<EnvEdit> last_edits{};  // The manifest's, so that they win.
  /// Found at run time. They are never stored, printed or put on a command line.
  std::vector<EnvEdit> secret_edits{};
  Strings missing_secrets{};  // Variables that neither the manifest nor the caller has any more.

  /// All but the scripts.
  void apply(Environment& environment) const;
};

/// A hidden command, which prints a NUL, then this process's variables as `env -0` does.
constexpr const char* kEnvironmentCommand = "__environment";

/// With `${prefix}` and `${site_packages}`, which is relative to it, filled in.
EnvEdit expanded(EnvEdit edit, const Path& prefix, const std::string& site_packages);

void apply_edits(const std::vector<EnvEdit>& edits, Environment& environment);

/// `command`, changed to run with the activation. Only scripts make it need bash or cmd.
Command activated(const Activation& activation, Command command);

/// Code for a shell to evaluate. For any but a POSIX one, the scripts run now, and their effect
/// is written. In place of any secrets, the code runs `secrets_command` and evaluates its output.
std::string activation_code(const Activation& activation, Shell shell,
                            const Strings& secrets_command);
/// That output.
std::string secrets_code(const Activation& activation, Shell shell);

void write_activation(const Path& path, const Activation& activation);
Activation read_activation(const Path& path);
/// What a generation has stored, made ready for use. `manifest_env` is asked only for secrets.
Activation activation_of(const Runtime& runtime, const GenerationPaths& paths,
                         const std::function<std::vector<EnvEdit>()>& manifest_env);

/// Such as `prepend /opt/bin to PATH`. It shows no secret.
std::string describe(const EnvEdit& edit);
/// The same with any secret, for a digest.
std::string describe_in_full(const EnvEdit& edit);

}  // namespace tfprov
