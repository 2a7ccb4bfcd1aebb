#pragma once

#include "plugins/pypi/ordinary_index.hpp"

namespace tfprov::pypi {

/// The ordinary index, with what the catalog's makers publish themselves. Thread-safe.
class Index {
 public:
  /// `site_fetcher` is for the makers' sites.
  Index(const Request& request, const Fetcher& fetcher, const Fetcher& site_fetcher,
        Progress& progress)
      : request_(request),
        ordinary_(request, fetcher, progress),
        sites_(request, site_fetcher, progress) {}

  /// A project that the manifest or the catalog binds to an index comes from there. A maker's
  /// builds are added where the target needs them, and so are releases that only its archive still
  /// has.
  const ProjectFiles& files(const std::string& project);

  /// From any index. Throws if none lists it.
  const IndexFile& file(const LockedPackage& package);

  /// A page below one of the catalog's sites, or else at this address. The path of a wheel stands
  /// for a page with that alone.
  const IndexFiles& site_page(const std::string& path, bool is_dispensable = false);

 private:
  const IndexFiles& dispensable_page(const std::string& path, ProjectFiles& found);
  void add_builds(const MakerIndex& index, const std::string& project, ProjectFiles& found);
  void add_archived(const MakerIndex& index, const std::string& project, ProjectFiles& found);

  const Request& request_;
  OrdinaryIndex ordinary_;
  OrdinaryIndex sites_;
  Memo<IndexFiles> site_pages_;
  Memo<ProjectFiles> merged_;
};

}  // namespace tfprov::pypi
