#pragma once

#include "plugins/pypi/contents.hpp"
#include "plugins/pypi/index.hpp"

namespace tfprov::pypi {

/// What one file or source tree says of itself.
struct Metadata {
  std::string name{};  // Normalised. It and the version may be empty for a source tree.
  std::string version{};
  std::string requires_python{};
  std::optional<Strings> dependencies{};  // Empty if only a build can tell.
  Strings build_dependencies{};
  std::string sha256{};
  uint64_t size = 0;
  std::shared_ptr<const SourceContents> contents{};  // Of a source.
};

/// For the cache. Empty if the file is missing or damaged.
std::optional<Metadata> load_metadata(const Path& path);
void save_metadata(const Path& path, const Metadata& metadata);

/// From a wheel's METADATA.
Metadata parse_core_metadata(std::string_view text);

/// Reads metadata by the cheapest way that the server offers, and remembers it across runs.
/// Thread-safe.
class MetadataReader {
 public:
  explicit MetadataReader(const Fetcher& fetcher) : fetcher_(fetcher) {}

  /// `subdirectory` is where the project lies inside a source archive.
  const Metadata& read(const IndexFile& file, const std::string& subdirectory = {});

 private:
  Metadata read_wheel(const IndexFile& file) const;
  Metadata read_sdist(const IndexFile& file, const std::string& subdirectory) const;
  Download whole_file(const IndexFile& file, ByteStream* begun = nullptr) const;

  const Fetcher& fetcher_;
  Memo<Metadata> known_;
};

}  // namespace tfprov::pypi
