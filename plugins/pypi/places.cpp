#include "plugins/pypi/places.hpp"

#include <fmt/core.h>

#include "base/process.hpp"
#include "cache/url.hpp"
#include "plugins/clients/pip_config.hpp"
#include "plugins/default_indexes.hpp"
#include "plugins/pypi/settings.hpp"

namespace tfprov::pypi {
namespace {

std::vector<Place> default_places(const Catalog& catalog, Progress& progress) {
  std::vector<Place> places;
  const auto add = [&](Place::Kind kind, const Setting& setting) {
    if (setting.value.empty()) return;
    const std::string url = to_url(setting.value, fs::current_path());
    if (glob_match_any(catalog.sections.get<RetiredIndexes>().patterns, without_secrets(url)))
      return progress.warn(fmt::format("{} no longer exists, and is passed over; delete it from {}",
                                       without_secrets(url), setting.where.str()));
    places.push_back({kind, url, setting.where});
  };
  if (const auto place = environment_variable("TFPROV_PYPI_INDEX")) {
    add(Place::Kind::Index, {*place, {"TFPROV_PYPI_INDEX"}});
    return places;
  }
  const clients::PipConfig& config = clients::pip_config();
  for (const Setting& page : config.link_pages) add(Place::Kind::Links, page);
  if (!config.has_no_index) {
    // An extra index is mostly the private one, so it is asked first.
    for (const Setting& extra : config.extra_indexes) add(Place::Kind::Index, extra);
    add(Place::Kind::Index, config.index.value.empty()
                                ? Setting{kDefaultPypiIndex, {"the built-in default"}}
                                : config.index);
  }
  if (!places.empty()) return places;
  throw Error(
      {.code = ErrorCode::Usage,
       .what = "no Python package index is set",
       .cause = config.names_an_index()
                    ? "pip's settings leave none, and have no `find-links`"
                    : "this tfprov was built on a machine without pip, so it has no default",
       .remedy = "set TFPROV_PYPI_INDEX, or `sources.pypi` in the manifest"});
}

}  // namespace

std::vector<Place> places_for(const Manifest& manifest, const Catalog& catalog,
                              Progress& progress) {
  std::vector<Place> places;
  for (const std::string& place : settings_of(manifest).indexes) {
    if (place == "default" && !fs::exists(manifest.folder() / place)) {
      places.append_range(default_places(catalog, progress));
    } else {
      places.push_back({Place::Kind::Index, to_url(place, manifest.folder()), {"the manifest"}});
    }
  }
  return places.empty() ? default_places(catalog, progress) : places;
}

}  // namespace tfprov::pypi
