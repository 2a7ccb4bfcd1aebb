#include "plugins/conda/channels.hpp"

#include "base/process.hpp"
#include "base/system.hpp"
#include "base/yaml.hpp"
#include "cache/url.hpp"
#include "plugins/default_indexes.hpp"

namespace tfprov::conda {
namespace {

bool is_place(const std::string& entry) {
  return is_url(entry) || entry.starts_with('.') || Path(entry).has_root_path();
}

/// The most specific first.
std::vector<Path> settings_files() {
  std::vector<Path> files;
  for (const char* variable : {"MAMBARC", "CONDARC"}) {
    if (const auto file = environment_variable(variable)) files.emplace_back(*file);
  }
  for (const char* name : {".mambarc", ".condarc", ".conda/condarc", ".conda/.condarc"}) {
    files.push_back(home_folder() / name);
  }
  std::vector<Path> folders = system_config_folders();
  folders.insert(folders.begin(), user_config_folder());
  for (const Path& folder : folders) {
    files.insert(files.end(), {folder / "conda/condarc", folder / "conda/.condarc"});
  }
  return files;
}

std::string base_for(const std::string& name) {
  if (const auto base = environment_variable("TFPROV_CONDA_BASE")) return *base;
  std::string alias = environment_variable("CONDA_CHANNEL_ALIAS").value_or("");
  for (const Path& file : settings_files()) {
    if (!fs::is_regular_file(file)) continue;
    const Yaml settings = Yaml::parse(read_file(file), file.string());
    if (const Yaml& custom = settings["custom_channels"][name]) return custom.text();
    if (alias.empty()) alias = settings["channel_alias"].text_or("");
  }
  return alias.empty() ? kDefaultCondaBase : alias;
}

}  // namespace

Strings channel_entries(const Manifest& manifest) {
  const Strings& channels = settings_of(manifest).channels;
  return channels.empty() ? Strings{"conda-forge"} : channels;
}

std::string channel_name(const std::string& entry) {
  return is_place(entry) ? url_file_name(is_url(entry) ? entry : Path(entry).generic_string())
                         : entry;
}

Channel locate_channel(const std::string& entry, const Path& manifest_folder) {
  if (is_place(entry)) return {channel_name(entry), to_url(entry, manifest_folder)};
  return {entry, url_below(to_url(base_for(entry), fs::current_path()), entry)};
}

}  // namespace tfprov::conda
