#include "plugins/clients/conda_config.hpp"

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/system.hpp"
#include "base/yaml.hpp"
#include "cache/url.hpp"
#include "engine/values/platform.hpp"
#include "plugins/clients/settings_file.hpp"

namespace tfprov::clients {
namespace {

/// The most specific first.
std::vector<Path> conda_files() {
  std::vector<Path> files;
  const auto add_folder = [&](const Path& folder) {
    std::vector<Path> parts = glob(folder / "condarc.d", "*.y*ml");
    files.insert(files.end(), parts.rbegin(), parts.rend());
    files.insert(files.end(), {folder / ".mambarc", folder / "condarc", folder / ".condarc"});
  };
  for (const char* variable : {"MAMBARC", "CONDARC"}) {
    if (const auto file = environment_variable(variable)) files.emplace_back(*file);
  }
  files.insert(files.end(), {home_folder() / ".mambarc", home_folder() / ".condarc"});
  add_folder(home_folder() / ".conda");
  add_folder(user_config_folder() / "conda");
  // An installation's own. That of an active environment is left out, since a stack is not in it.
  for (const char* variable : {"CONDA_ROOT", "MAMBA_ROOT_PREFIX"}) {
    if (const auto root = environment_variable(variable)) add_folder(*root);
  }
  if (const auto program = environment_variable("CONDA_EXE"))
    add_folder(Path(*program).parent_path().parent_path());
  if (!Platform::host().is_windows()) add_folder("/var/lib/conda");
  for (const Path& folder : system_config_folders()) add_folder(folder / "conda");
  return files;
}

/// conda fills in `$NAME` and `${NAME}`, with which sites keep tokens out of the file.
Setting setting_of(const Yaml& value) {
  Setting setting{"", {value.where.file, value.where.line}};
  for (std::string_view rest = value.text_or("").empty() ? std::string_view() : value.scalar;
       !rest.empty();) {
    setting.value += consume_while(rest, [](char c) { return c != '$'; });
    const std::string_view written = rest;
    if (!consume(rest, "$")) break;
    const bool has_braces = consume(rest, "{");
    const std::string name(consume_while(rest, [](char c) { return is_alnum(c) || c == '_'; }));
    if (has_braces) consume(rest, "}");
    setting.value += environment_variable(name.c_str())
                         .value_or(std::string(written.substr(0, written.size() - rest.size())));
  }
  return with_home(std::move(setting));
}

std::vector<Setting> settings_of(const Yaml& list) {
  std::vector<Setting> all;
  for (const Yaml& value : list.list()) all.push_back(setting_of(value));
  return all;
}

/// What is set already stays, and lists grow.
void add_conda_settings(const Yaml& root, CondaConfig& config) {
  const auto fill = [](Setting& setting, const Yaml& value) {
    if (setting.value.empty() && value) setting = setting_of(value);
  };
  fill(config.alias, root["channel_alias"]);
  config.channels.append_range(settings_of(root["channels"]));
  if (root["default_channels"])
    config.multichannels["defaults"].append_range(settings_of(root["default_channels"]));
  for (const Yaml& entry : root["custom_multichannels"].members())
    config.multichannels.emplace(entry.key, settings_of(entry));
  for (const Yaml& entry : root["custom_channels"].members())
    fill(config.custom_channels[entry.key], entry);
  for (const Yaml& entry : root["mirrored_channels"].members()) {
    for (const Yaml& mirror : entry.list()) fill(config.mirrors[entry.key], mirror);
  }
  Route& route = config.route;
  for (const Yaml& entry : root["proxy_servers"].members()) fill(route.proxies[entry.key], entry);
  fill(route.client_certificate, root["client_ssl_cert"]);
  fill(route.client_key, root["client_ssl_cert_key"]);
  const Setting check = setting_of(root["ssl_verify"]);
  if (has(Strings{"false", "no", "off", "0", "<false>"}, lower(check.value))) {
    route.not_followed.push_back({"ssl_verify: " + check.value, check.where});
  } else if (!has(Strings{"", "true", "yes", "on", "1", "truststore", "<system>"},
                  lower(check.value))) {
    route.authorities.push_back(check);
  }
}

/// As a file would have them. A list has commas.
Yaml conda_variables() {
  Yaml root{.kind = Yaml::Kind::Map};
  for (const auto& [name, text] : current_environment()) {
    const std::string key =
        name.starts_with("CONDA_") || name.starts_with("MAMBA_") ? lower(name.substr(6)) : "";
    const bool is_list = key == "channels" || key == "default_channels";
    if (text.empty() ||
        (!is_list && !glob_match_any({"channel_alias", "ssl_verify", "client_ssl_cert*"}, key)))
      continue;
    Yaml& value =
        root.children.emplace_back(Yaml{.kind = is_list ? Yaml::Kind::List : Yaml::Kind::Text,
                                        .scalar = text,
                                        .where = {name},
                                        .key = key});
    for (const std::string_view item : words(is_list ? std::string_view(text) : "", ", "))
      value.children.push_back(
          {.kind = Yaml::Kind::Text, .scalar = std::string(item), .where = {name}});
  }
  return root;
}

CondaConfig read_conda_config() {
  CondaConfig config;
  add_conda_settings(conda_variables(), config);
  for (const Path& file : conda_files()) {
    try {
      if (const std::string text = read_settings_file(file); !text.empty())
        add_conda_settings(Yaml::parse(text, file.string()), config);
    } catch (const Error& error) {
      if (!config.problem) config.problem = error.diagnostic();
    }
  }
  return config;
}

}  // namespace

bool CondaConfig::names_an_address() const {
  return !alias.value.empty() || !custom_channels.empty() ||
         std::ranges::any_of(channels, is_url, &Setting::value);
}

const CondaConfig& conda_config() {
  static const CondaConfig kConfig = read_conda_config();
  return kConfig;
}

}  // namespace tfprov::clients
