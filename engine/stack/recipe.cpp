#include "engine/stack/recipe.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "engine/stack/activation.hpp"

namespace tfprov {

void to_json(Json& json, const Platform& platform) {
  json = platform.name;
}

void from_json(const Json& json, Platform& platform) {
  platform = Platform::named(json.get<std::string>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gpu, name, capability)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, platform, gpu_builds, without_gpu, gpus, driver_cuda,
                                   glibc, kernel, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GivenTarget, gpus, driver)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ImportSpec, packages, modules, skipped)

void to_json(Json& json, const CommandCheck& check) {
  json = {{"name", check.name},
          {"run", check.run},
          {"expect", check.expect},
          {"timeout_seconds", check.timeout_seconds}};
  if (check.is_redacted) json["redacted"] = true;
}

void from_json(const Json& json, CommandCheck& check) {
  check = {json.at("name"), json.at("run"), json.at("expect"), json.at("timeout_seconds"),
           json.contains("redacted")};
}

namespace {

/// Format 2 tells only that the GPU was named, and not where. Taking that for an option keeps it.
GivenTarget flags_of_format_2(const Target& target) {
  if (!target.reason.starts_with("the target has") && !target.without_gpu) return {};
  GivenTarget flags{.gpus = Strings(target.without_gpu ? 1 : 0, "none"), .driver = target.driver};
  for (const Gpu& gpu : target.gpus) flags.gpus.push_back(gpu.name);
  return flags;
}

}  // namespace

namespace stored {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Installer, name, platform, place, site, file, sha256, arguments,
                                   test_file, test_key, test_value, at_least, accepted, restart,
                                   uninstall, elevated)
}  // namespace stored

void to_json(Json& json, const Installer& installer) {
  stored::to_json(json, installer);
}

void from_json(const Json& json, Installer& installer) {
  stored::from_json(json, installer);
}

void to_json(Json& json, const Recipe& recipe) {
  json["target"] = recipe.target;
  json["target"]["driver"] = recipe.target.driver;
  json["target"]["flags"] = recipe.target.flags;
  json["target"]["written"] = recipe.target.written;
  json["solution"] = recipe.solution;
  json["env"] = recipe.env;
  json["checks"] = recipe.checks;
  json["imports"] = recipe.imports;
  json["persist"] = persist_name(recipe.persist);
  json["login"] = recipe.login;
  json["installers"] = recipe.installers;
  json["digest"] = recipe.digest;
}

void from_json(const Json& json, Recipe& recipe) {
  json.at("target").get_to(recipe.target);
  recipe.target.driver = text_at(json["target"], "driver");
  recipe.target.flags = json["target"].value("flags", flags_of_format_2(recipe.target));
  recipe.target.written = json["target"].value("written", GivenTarget{});
  json.at("solution").get_to(recipe.solution);
  json.at("env").get_to(recipe.env);
  json.at("checks").get_to(recipe.checks);
  recipe.imports = json.value("imports", ImportSpec{});
  recipe.persist = persist_named(text_at(json, "persist"));
  json.value("login", Json::array()).get_to(recipe.login);
  json.value("installers", Json::array()).get_to(recipe.installers);
  json.at("digest").get_to(recipe.digest);
}

std::vector<EnvEdit> with_secrets_deferred(const std::vector<EnvEdit>& edits) {
  std::vector<EnvEdit> result;
  for (const EnvEdit& edit : edits) {
    const bool is_secret = std::ranges::any_of(edits, [&](const EnvEdit& other) {
      return other.name == edit.name && other.holds_secret();
    });
    const EnvEdit deferred{edit.name, EnvEdit::Action::FromManifest};
    if (!is_secret || !has(result, deferred)) result.push_back(is_secret ? deferred : edit);
  }
  return result;
}

Strings redacted(Strings arguments, const Secrets& secrets) {
  // Each with the one before it, which may be an option such as --password.
  std::string option;
  for (std::string& argument : arguments) {
    const std::string front =
        std::exchange(option, is_word(argument, "-_") && argument[0] == '-' ? argument + " " : "");
    const std::string both = secrets.redact(front + argument);
    argument = both.starts_with(front) ? both.substr(front.size()) : secrets.redact(argument);
  }
  return arguments;
}

CommandCheck redacted(CommandCheck check, const Secrets& secrets) {
  const CommandCheck whole = check;
  check.run = redacted(std::move(check.run), secrets);
  check.expect = secrets.redact(check.expect);
  if (check != whole) check.is_redacted = true;
  return check;
}

Recipe without_secrets(Recipe recipe, Progress& progress) {
  recipe.env = with_secrets_deferred(recipe.env);
  for (EnvEdit& edit : recipe.env) {
    if (edit.action != EnvEdit::Action::FromManifest) continue;
    edit = {edit.name, EnvEdit::Action::FromCaller, edit.name};
    progress.warn(fmt::format(
        "{0} is left out, since it is a secret; set it where the stack runs, or to send it along, "
        "write `{0}: {{public: VALUE}}`",
        edit.name));
  }
  std::erase_if(recipe.login, [](const EnvEdit& edit) { return edit.holds_secret(); });
  std::erase_if(recipe.checks, [&](const CommandCheck& check) {
    if (!redacted(check, {}).is_redacted) return false;
    progress.warn(fmt::format("the check `{}` is left out, since it has a secret", check.name));
    return true;
  });
  return recipe;
}

}  // namespace tfprov
