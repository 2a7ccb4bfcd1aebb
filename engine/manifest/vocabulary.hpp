#pragma once

#include <functional>

#include "base/yaml.hpp"
#include "engine/values/sections.hpp"

namespace tfprov {

/// The words that plugins add to manifests and to the catalog, with the functions that read them.
struct Vocabulary {
  struct SourceName {
    std::string written;  // After `from:`.
    std::string source;   // In locks.
  };
  /// It gets a whole file, and takes only its own keys.
  using Reader = std::function<void(const Yaml& root, Sections& sections)>;

  std::vector<SourceName> sources;
  std::string release_source;  // The one whose packages the catalog's `releases` describe.
  std::string place_source;    // The one that takes a `from` that names a folder or a file.

  Strings package_keys;  // A manifest's keys that list things to install.
  Strings other_keys;    // Its other keys.
  Strings source_keys;   // Those under its `sources`.
  std::vector<Reader> manifest_readers;

  Strings catalog_keys;
  std::vector<Reader> catalog_readers;

  bool is_source(std::string_view written) const;
  /// The source that a `from` names. Empty for no value, and a Usage error for an unknown one.
  std::string read_source(const Yaml& from) const;
};

}  // namespace tfprov
