#include "plugins/conda/channels.hpp"

#include <fmt/core.h>

#include "base/process.hpp"
#include "cache/url.hpp"
#include "plugins/default_indexes.hpp"

namespace tfprov::conda {
namespace {

constexpr const char* kUsualChannel = "conda-forge";
constexpr const char* kBuiltIn = "the built-in default";

bool is_place(const std::string& entry) {
  return is_url(entry) || entry.starts_with('.') || Path(entry).has_root_path();
}

Setting channel_below(const Setting& base, const std::string& name) {
  return {url_below(to_url(base.value, fs::current_path()), name), base.where};
}

Setting as_url(const Setting& place) {
  return {to_url(place.value, fs::current_path()), place.where};
}

[[noreturn]] void fail_unknown_channel(const std::string& name, std::string cause,
                                       const char* key) {
  throw Error({.code = ErrorCode::Usage,
               .what = fmt::format("cannot tell where the conda channel `{}` is", name),
               .cause = std::move(cause),
               .remedy = fmt::format(
                   "write its address under `sources.conda`, or set `{}` in ~/.condarc", key)});
}

/// The addresses under conda's `channels` that stand for a name.
std::vector<Setting> listed_mirrors(const std::string& name, const clients::CondaConfig& config) {
  std::vector<Setting> places;
  for (const Setting& channel : config.channels) {
    if (is_place(channel.value)) places.push_back(as_url(channel));
  }
  // Repository managers call their copy conda-forge-remote, or the like.
  for (const std::string& pattern : {name, name + "-remote", name + "-proxy", name + "-mirror"}) {
    for (const Setting& place : places) {
      if (url_file_name(place.value) == pattern) return {place};
    }
  }
  // Where conda is given nothing but addresses, it takes every package from those.
  const bool are_all = name == kUsualChannel && places.size() == config.channels.size() &&
                       config.alias.value.empty();
  return are_all ? places : std::vector<Setting>();
}

/// For a name that is one channel, and not a group of them.
std::vector<Setting> places_of_one(const std::string& name, const clients::CondaConfig& config,
                                   const BuiltInChannels& built_in) {
  if (const auto base = environment_variable("TFPROV_CONDA_BASE"))
    return {channel_below({*base, {"TFPROV_CONDA_BASE"}}, name)};
  if (config.problem) throw Error(*config.problem);
  // `nvidia/label/cuda-12.4.0` is where `nvidia` is.
  for (const std::string& key : {name, std::string(cut(name, "/").first)}) {
    if (const auto custom = config.custom_channels.find(key);
        custom != config.custom_channels.end())
      return {channel_below(custom->second, name)};
  }
  if (std::vector<Setting> listed = listed_mirrors(name, config); !listed.empty()) return listed;
  if (name == "defaults") {
    if (built_in.defaults.empty())
      fail_unknown_channel(name, "this tfprov was built on a machine without conda",
                           "default_channels");
    return {channel_below({built_in.defaults, {kBuiltIn}}, "main"),
            channel_below({built_in.defaults, {kBuiltIn}}, "r")};
  }
  if (!config.alias.value.empty()) return {channel_below(config.alias, name)};
  if (const auto mirror = config.mirrors.find(name); mirror != config.mirrors.end())
    return {as_url(mirror->second)};
  if (built_in.base == kPartialCondaMirror && name != kUsualChannel && name != "bioconda")
    fail_unknown_channel(name,
                         "this tfprov's default host mirrors only conda-forge and bioconda. Any "
                         "other name may have another owner there",
                         "channel_alias");
  return {channel_below({built_in.base, {kBuiltIn}}, name)};
}

}  // namespace

Strings channel_entries(const Manifest& manifest) {
  const Strings& channels = settings_of(manifest).channels;
  return channels.empty() ? Strings{kUsualChannel} : channels;
}

std::string channel_name(const std::string& entry) {
  return is_place(entry) ? url_file_name(is_url(entry) ? entry : Path(entry).generic_string())
                         : entry;
}

std::vector<Setting> places_of(const std::string& name, const clients::CondaConfig& config,
                               const BuiltInChannels& built_in) {
  const auto group = config.multichannels.find(name);
  if (group == config.multichannels.end() || group->second.empty())
    return places_of_one(name, config, built_in);
  std::vector<Setting> places;
  for (const Setting& member : group->second)
    places.append_range(is_place(member.value) ? std::vector{as_url(member)}
                                               : places_of_one(member.value, config, built_in));
  return places;
}

Channel locate_channel(const std::string& entry, const Path& manifest_folder) {
  if (is_place(entry))
    return {channel_name(entry), {{to_url(entry, manifest_folder), {"the manifest"}}}};
  return {entry,
          places_of(entry, clients::conda_config(), {kDefaultCondaBase, kDefaultCondaDefaults})};
}

}  // namespace tfprov::conda
