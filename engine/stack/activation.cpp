#include "engine/stack/activation.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/system.hpp"
#include "engine/stack/launchers.hpp"

namespace tfprov {
namespace {

using Action = EnvEdit::Action;

constexpr Format kActivationFormat{"activation", 3, "remove the stack and apply it again"};

std::string code_for(const std::vector<EnvEdit>& edits, Shell shell) {
  std::string code;
  for (const EnvEdit& edit : edits) code += edit_code(edit, shell);
  return code;
}

/// Their output goes to standard error, because standard output is the user's program's.
std::string source_scripts(const Strings& scripts) {
  std::string code;
  for (const std::string& script : scripts) code += fmt::format(". {} >&2\n", shell_quote(script));
  return code;
}

/// Runs the scripts, then prints a NUL, and each variable with a NUL after it.
Command printing_environment(const Strings& scripts, const Environment& start) {
  if (!Platform::host().is_windows())
    return {{"bash", "-c", source_scripts(scripts) + R"(printf '\0'; exec env -0)"}, start};
  Strings lines;
  for (const std::string& script : scripts) lines.push_back(cmd_quote(script));
  lines.push_back(fmt::format("{} {}", cmd_quote(own_executable().string()), kEnvironmentCommand));
  return through_cmd(lines, {{}, start});
}

/// The variables that the scripts change.
std::vector<EnvEdit> effect_of_scripts(const Activation& activation, const Environment& start) {
  const auto environment_after = [&](const Strings& scripts) {
    Command command = printing_environment(scripts, start);
    apply_edits(activation.edits, command.environment);
    const Outcome outcome = run_captured(command);
    if (!outcome.succeeded() || !has(outcome.out, '\0')) {
      throw Error({.what = "cannot run the stack's activation scripts",
                   .cause = outcome.describe(),
                   .remedy = Platform::host().is_windows()
                                 ? "fix what they report"
                                 : "install bash, which packages write them for"});
    }
    Environment environment;
    for (const std::string_view entry : split(cut(outcome.out, kNul).second, '\0'))
      environment.emplace(cut(entry, "="));
    return environment;
  };
  if (activation.scripts.empty()) return {};
  Environment before = environment_after({});
  std::vector<EnvEdit> edits;
  for (const auto& [name, value] : environment_after(activation.scripts)) {
    const auto old = before.extract(name);
    if (!old || old.mapped() != value) edits.push_back({name, Action::Set, value});
  }
  for (const auto& gone : before) edits.push_back({gone.first, Action::Unset});
  std::erase_if(edits, [](const EnvEdit& edit) {
    return !is_word(edit.name, "_") || edit.name.starts_with(kDescendantMark) ||
           glob_match_any({"_", "PWD", "OLDPWD", "SHLVL", "TFPROV_LINE_*"}, edit.name);
  });
  return edits;
}

}  // namespace

EnvEdit expanded(EnvEdit edit, const Path& prefix, const std::string& site_packages) {
  if (!site_packages.empty())
    edit.value = replace_all(edit.value, "${site_packages}", "${prefix}/" + site_packages);
  const bool is_path = edit.value.starts_with("${prefix}") || fold_case(edit.name) == "PATH";
  edit.value = replace_all(edit.value, "${prefix}", prefix.string());
  if (is_path) edit.value = native_text(edit.value);
  // A blank in a path would end the flag.
  if (edit.action == Action::AddFlag && has(cut(edit.value, "=").second, ' ') &&
      edit.value.find_first_of("\"'") != edit.value.find('=') + 1) {
    const auto [flag, value] = cut(edit.value, "=");
    edit.value =
        fmt::format("{}=\"{}\"", flag, replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""));
  }
  return edit;
}

void apply_edits(const std::vector<EnvEdit>& edits, Environment& environment) {
  for (const EnvEdit& edit : edits) {
    if (edit.is_deferred()) continue;
    std::string& value = environment[edit.name];
    if (edit.action == Action::Unset) {
      environment.erase(edit.name);
    } else if (edit.action == Action::Set || value.empty()) {
      value = edit.value;
    } else if (edit.action == Action::Prepend) {
      value.insert(0, edit.value + kPathListSeparator);
    } else {
      value += edit.separator() + edit.value;
    }
  }
}

void Activation::apply(Environment& environment) const {
  for (const auto* part : {&edits, &last_edits, &secret_edits}) apply_edits(*part, environment);
}

Command activated(const Activation& activation, Command command) {
  const bool needs_bash = !Platform::host().is_windows() && !activation.scripts.empty();
  const Path bash =
      needs_bash ? find_program("bash", command.environment).value_or("/bin/bash") : "";
  const std::vector<EnvEdit> effect =
      needs_bash ? std::vector<EnvEdit>() : effect_of_scripts(activation, command.environment);
  apply_edits(activation.edits, command.environment);
  if (!needs_bash) {
    apply_edits(effect, command.environment);
    apply_edits(activation.last_edits, command.environment);
    apply_edits(activation.secret_edits, command.environment);
    return command;
  }

  // Every user can read bash's arguments, so secrets reach it in variables.
  std::string last_code = code_for(activation.last_edits, Shell::Posix);
  Environment last = command.environment;
  apply_edits(activation.last_edits, last);
  apply_edits(activation.secret_edits, last);
  for (const EnvEdit& edit : activation.secret_edits) {
    const std::string carrier = "TFPROV_VALUE_" + edit.name;
    if (last.contains(edit.name) && command.environment.emplace(carrier, last[edit.name]).second)
      last_code += fmt::format("export {0}=\"${1}\"\nunset {1}\n", edit.name, carrier);
  }
  // In a function, the scripts cannot see or shift the user's arguments.
  const std::string code =
      fmt::format("tfprov_activate() {{\n{}}}\ntfprov_activate\n{}exec -- \"$@\"",
                  source_scripts(activation.scripts), last_code);
  command.arguments.insert(command.arguments.begin(),
                           {bash.string(), "--norc", "-c", code, "tfprov"});
  return command;
}

std::string activation_code(const Activation& activation, Shell shell,
                            const Strings& secrets_command) {
  const std::string scripts =
      shell == Shell::Posix ? source_scripts(activation.scripts)
                            : code_for(effect_of_scripts(activation, current_environment()), shell);
  return whole_script(
      code_for(activation.edits, shell) + scripts + code_for(activation.last_edits, shell) +
          (activation.secret_edits.empty() ? "" : evaluating_code(secrets_command, shell)),
      shell);
}

std::string secrets_code(const Activation& activation, Shell shell) {
  return whole_script(code_for(activation.secret_edits, shell), shell);
}

std::string describe(const EnvEdit& edit) {
  return describe_in_full(edit.holds_secret() ? EnvEdit{edit.name, edit.action, "***"} : edit);
}

std::string describe_in_full(const EnvEdit& edit) {
  if (edit.action == Action::FromManifest)
    return fmt::format("read {} from the manifest at run time, since it is a secret", edit.name);
  if (edit.action == Action::FromCaller)
    return fmt::format("take {} from the caller's {} at run time", edit.name, edit.value);
  const std::string& action = action_name(edit.action);
  if (edit.action == Action::Unset) return fmt::format("{} {}", action, edit.name);
  if (edit.action == Action::Set) return fmt::format("{} {}={}", action, edit.name, edit.value);
  return fmt::format("{} {} to {}", action, edit.value, edit.name);
}

void write_activation(const Path& path, const Activation& activation) {
  Json json;
  json["edits"] = activation.edits;
  json["scripts"] = activation.scripts;
  json["last_edits"] = activation.last_edits;
  write_new_file(path, document_text(kActivationFormat, std::move(json)));
}

Activation read_activation(const Path& path) {
  Activation activation;
  read_document(kActivationFormat, path, [&](const Json& json) {
    json.at("edits").get_to(activation.edits);
    json.at("scripts").get_to(activation.scripts);
    json.at("last_edits").get_to(activation.last_edits);
  });
  return activation;
}

Activation activation_of(const Runtime& runtime, const GenerationPaths& paths,
                         const std::function<std::vector<EnvEdit>()>& manifest_env) {
  Activation activation = read_activation(paths.activation());
  // The launcher of a lost program fails, where PATH would otherwise lead on to the system's.
  if (may_have_lost_programs(paths))
    activation.edits.insert(activation.edits.begin(),
                            {"PATH", Action::Prepend, paths.launchers().string()});

  std::vector<EnvEdit>& secrets = activation.secret_edits;
  std::optional<std::vector<EnvEdit>> written;
  for (EnvEdit& edit : std::exchange(activation.last_edits, {})) {
    if (edit.action == Action::FromCaller) {
      if (const auto value = environment_variable(edit.value.c_str()))
        secrets.push_back({edit.name, Action::Set, *value});
    } else if (edit.action == Action::FromManifest) {
      if (!written) written = manifest_env();
      const size_t before = secrets.size();
      for (const EnvEdit& own : *written) {
        if (own.name == edit.name)
          secrets.push_back(expanded(own, paths.prefix, runtime.package_folder(paths.prefix)));
      }
      if (secrets.size() == before && !environment_variable(edit.name.c_str()))
        activation.missing_secrets.push_back(edit.name);
    } else {
      // Generations of 0.2 have their secrets stored.
      const bool is_secret =
          edit.holds_secret() || std::ranges::contains(secrets, edit.name, &EnvEdit::name);
      (is_secret ? secrets : activation.last_edits).push_back(std::move(edit));
    }
  }
  return activation;
}

}  // namespace tfprov
