#pragma once

#include <string>
#include <vector>

#include "cache/route.hpp"
#include "engine/manifest/manifest.hpp"
#include "plugins/clients/conda_config.hpp"

namespace tfprov::conda {

/// What the manifest says under `conda` and `sources.conda`.
struct Settings {
  std::vector<Written> entries;
  Strings channels;
};

inline const Settings& settings_of(const Manifest& manifest) {
  return manifest.sections.get<Settings>();
}

struct Channel {
  std::string name;  // What a lock calls it: for a URL or folder, the last part.
  /// Mostly one. `defaults` stands for several, best first.
  std::vector<Setting> places;
};

/// The manifest's channels, best first; conda-forge if it names none.
Strings channel_entries(const Manifest& manifest);
std::string channel_name(const std::string& entry);

/// Where a channel is. A bare name is looked up in TFPROV_CONDA_BASE, then the user's conda
/// settings, then the built-in default.
Channel locate_channel(const std::string& entry, const Path& manifest_folder);

/// The addresses that are built into the program.
struct BuiltInChannels {
  std::string base;
  std::string defaults;  // The folder with `main` and `r`. Empty if it is not known.
};

/// Where a bare name leads. Throws a Usage error where that is not known.
std::vector<Setting> places_of(const std::string& name, const clients::CondaConfig& config,
                               const BuiltInChannels& built_in);

}  // namespace tfprov::conda
