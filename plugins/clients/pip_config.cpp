#include "plugins/clients/pip_config.hpp"

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/system.hpp"
#include "engine/values/platform.hpp"
#include "plugins/clients/settings_file.hpp"

namespace tfprov::clients {
namespace {

/// By option, each line of its value.
using PipOptions = std::map<std::string, std::vector<Setting>>;

/// Later ones win.
std::vector<Path> pip_files() {
  const bool is_windows = Platform::host().is_windows();
  const std::optional<std::string> named = environment_variable("PIP_CONFIG_FILE");
  if (named == (is_windows ? "nul" : "/dev/null")) return {};
  const char* name = is_windows ? "pip.ini" : "pip.conf";
  std::vector<Path> files;
  for (const Path& folder : system_config_folders())
    files.insert(files.end(), {folder / "pip" / name, folder / name});
  files.insert(files.end(), {home_folder() / (is_windows ? "pip" : ".pip") / name,
                             user_config_folder() / "pip" / name, named.value_or("")});
  return files;
}

void read_pip_section(const Path& file, std::string_view wanted, PipOptions& options) {
  // pip takes a no-break space, as pasted from a web page, for a blank.
  const std::string text = replace_all(read_settings_file(file), "\xC2\xA0", " ");
  std::string_view section;
  std::vector<Setting>* value = nullptr;
  size_t key_indent = 0;
  int number = 0;
  for (const std::string_view raw : split(text, '\n')) {
    const Location where{file.string(), ++number};
    const std::string_view line = trim(raw);
    const size_t indent = raw.find_first_not_of(" \t");
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    if (value != nullptr && indent > key_indent) {
      value->push_back({std::string(line), where});
    } else if (line[0] == '[') {
      section = cut(line.substr(1), "]").first;
      value = nullptr;
    } else if (section == wanted) {
      const size_t sign = std::min(line.find_first_of("=:"), line.size() - 1);
      value = &options[replace_all(lower(trim(line.substr(0, sign), " \t-")), "_", "-")];
      *value = {{std::string(trim(line.substr(sign + 1))), where}};
      key_indent = indent;
    }
  }
}

PipConfig read_pip_config() {
  PipOptions options;
  for (const std::string_view section : {"global", "install"}) {
    for (const Path& file : pip_files()) read_pip_section(file, section, options);
  }
  for (const auto& [name, value] : current_environment()) {
    if (name.starts_with("PIP_") && !value.empty())
      options[replace_all(lower(name.substr(4)), "_", "-")] = {{value, {name}}};
  }
  const auto one = [&](const char* name) {
    const auto found = std::ranges::find_if(
        options[name], [](const Setting& line) { return !line.value.empty(); });
    return found == options[name].end() ? Setting{} : with_home(*found);
  };
  const auto list = [&](const char* name) {
    std::vector<Setting> all;
    for (const Setting& line : options[name]) {
      for (const std::string_view word : words(line.value))
        all.push_back(with_home({std::string(word), line.where}));
    }
    return all;
  };
  PipConfig config{one("index-url"), list("extra-index-url"), list("find-links"),
                   has(Strings{"1", "true", "yes", "on", "y", "t"}, lower(one("no-index").value))};
  if (const Setting proxy = one("proxy"); !proxy.value.empty()) config.route.proxies["all"] = proxy;
  if (const Setting bundle = one("cert"); !bundle.value.empty())
    config.route.authorities = {bundle};
  config.route.client_certificate = one("client-cert");
  for (const Setting& host : list("trusted-host"))
    config.route.not_followed.push_back({"trusted-host = " + host.value, host.where});
  return config;
}

}  // namespace

const PipConfig& pip_config() {
  static const PipConfig kConfig = read_pip_config();
  return kConfig;
}

}  // namespace tfprov::clients
