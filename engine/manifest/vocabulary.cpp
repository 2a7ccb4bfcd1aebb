#include "engine/manifest/vocabulary.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace tfprov {

bool Vocabulary::is_source(std::string_view written) const {
  return std::ranges::contains(sources, lower(written), &SourceName::written);
}

std::string Vocabulary::read_source(const Yaml& from) const {
  if (!from) return "";
  const std::string written = lower(from.text());
  if (const auto known = std::ranges::find(sources, written, &SourceName::written);
      known != sources.end())
    return known->source;
  Strings names;
  for (const SourceName& name : sources) names.push_back(name.written);
  fail_at(from.where, fmt::format("there is no source or folder `{}`", from.text()),
          suggest(written, names));
}

}  // namespace tfprov
