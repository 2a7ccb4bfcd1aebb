#pragma once

#include <mutex>
#include <set>

#include "base/threads.hpp"
#include "plugins/pypi/contents.hpp"
#include "plugins/pypi/page.hpp"

namespace tfprov::pypi {

/// What one file or source tree says of itself.
struct Metadata {
  std::string name{};  // Normalised. It and the version may be empty for a source tree.
  std::string version{};
  std::string requires_python{};
  std::optional<Strings> dependencies{};  // Empty if only a build can tell.
  Strings build_dependencies{};
  std::string sha256{};  // Empty for a wheel whose index gives none, until it has been fetched.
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
  /// `index_fetcher` is for the files of the ordinary index.
  MetadataReader(const Fetcher& index_fetcher, const Fetcher& fetcher)
      : index_fetcher_(index_fetcher), fetcher_(fetcher) {}

  /// `subdirectory` is where the project lies inside a source archive.
  const Metadata& read(const IndexFile& file, const std::string& subdirectory = {});

  /// The same for a wheel, with its SHA-256, which may take fetching it.
  const Metadata& read_whole(const IndexFile& file);
  /// Whether `read` is known to take only a few small requests.
  bool is_cheap(const IndexFile& file) const;

 private:
  /// Empty where nothing would tell that the file has changed.
  const std::string& lasting_key(const IndexFile& file);
  void remember(const IndexFile& file, const std::string& subdirectory, const Metadata& metadata);
  Metadata read_wheel(const IndexFile& file);
  Metadata read_sdist(const IndexFile& file, const std::string& subdirectory) const;
  Download whole_file(const IndexFile& file, ByteStream* begun = nullptr) const;

  const Fetcher& fetcher_for(const IndexFile& file) const {
    return file.site_page.empty() && !file.link.empty() ? index_fetcher_ : fetcher_;
  }

  const Fetcher& index_fetcher_;
  const Fetcher& fetcher_;
  Memo<Metadata> known_;
  Memo<Metadata> whole_;
  Memo<std::string> keys_;
  mutable std::mutex mutex_;
  std::set<std::string> pages_with_ranges_;  // Those whose server has answered one.
};

}  // namespace tfprov::pypi
