#pragma once

#include <string>
#include <vector>

#include "engine/manifest/manifest.hpp"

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
  std::string url;
};

/// The manifest's channels, best first; conda-forge if it names none.
Strings channel_entries(const Manifest& manifest);
std::string channel_name(const std::string& entry);

/// Where a channel is. A bare name is looked up in TFPROV_CONDA_BASE, then the user's conda
/// settings, then the built-in default.
Channel locate_channel(const std::string& entry, const Path& manifest_folder);

}  // namespace tfprov::conda
