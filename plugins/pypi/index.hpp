#pragma once

#include "base/threads.hpp"
#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"
#include "plugins/pypi/details.hpp"
#include "plugins/pypi/file_name.hpp"
#include "plugins/pypi/settings.hpp"

namespace tfprov::pypi {

/// A file as an index lists it.
struct IndexFile {
  std::string name{};
  std::string link{};
  std::string page_url{};
  Checksum checksum{};
  uint64_t size = 0;
  std::string requires_python{};
  std::string uploaded{};  // ISO 8601, if the index says.
  bool yanked = false;
  std::optional<std::string> metadata_sha256{};  // Set, if only to "", when `.metadata` is served.

  std::string site_page{};  // Set if it is from a maker's index, not an ordinary one.

  std::string url() const;
};

/// The checksum in a URL's `#sha256=...`, if any.
Checksum read_fragment_checksum(std::string_view fragment);

/// A project's page of the simple API, in JSON or HTML.
std::vector<IndexFile> parse_project_page(std::string_view text, const std::string& url);

/// The manifest's indexes, else TFPROV_PYPI_INDEX, else the user's pip settings, else the default.
Strings index_urls(const Manifest& manifest);

/// Thread-safe.
class Index {
 public:
  Index(const Request& request, const Fetcher& fetcher) : request_(request), fetcher_(fetcher) {}

  /// From the first index that has the project. Merging them would let a public namesake
  /// outbid a private package. One that the manifest or the catalog binds to an index comes from
  /// there, and a maker's builds are added where the target needs them.
  const std::vector<IndexFile>& files(const std::string& project);
  /// From any index. Throws if none lists it.
  const IndexFile& file(const LockedPackage& package);

  /// A page below one of the catalog's sites. The path of a wheel stands for a page with that
  /// alone.
  const std::vector<IndexFile>& site_page(const std::string& path);

 private:
  using Files = std::vector<IndexFile>;

  Strings urls(const std::string& project);
  const Files& page(const std::string& url);

  const Files& ordinary_files(const std::string& project);
  Files maker_files(const MakerIndex& index, const std::string& project);

  const Request& request_;
  const Fetcher& fetcher_;
  Memo<Strings> urls_;
  Memo<Files> pages_;
  Memo<Files> site_pages_;
  Memo<Files> merged_;
};

}  // namespace tfprov::pypi
