#pragma once

#include "base/threads.hpp"
#include "cache/fetcher.hpp"
#include "engine/target/request.hpp"
#include "plugins/pypi/page.hpp"
#include "plugins/pypi/places.hpp"

namespace tfprov::pypi {

/// The indexes that the manifest or the user's settings name, as one. Thread-safe.
class OrdinaryIndex {
 public:
  OrdinaryIndex(const Request& request, const Fetcher& fetcher, Progress& progress)
      : request_(request), fetcher_(fetcher), progress_(progress) {}

  /// From the first place that has the project, so that a public namesake cannot outbid a private
  /// package. A later place adds to it only where the first is known to hold a copy of a public
  /// one.
  const ProjectFiles& files(const std::string& project);

  /// From any place, since a lock has its checksum. Null if none lists it.
  const IndexFile* find(const std::string& project, const std::string& file);

  /// The files on any page. The address of a wheel stands for a page with that alone.
  const IndexFiles& page(const std::string& url, bool is_dispensable = false);

  /// Whether the manifest binds the project to one index.
  bool is_bound(const std::string& project) const;

 private:
  std::vector<Place> places(const std::string& project);
  const IndexFiles& files_at(const Place& place, const std::string& project);
  IndexFiles linked_files(const Place& place, const std::string& project);
  bool is_a_makers(const Place& place) const;
  bool has_makers_builds(const Place& place);
  bool says_it_lacks(const Place& place, const std::string& project);
  bool have_a_common_file(const IndexFiles& some, const IndexFiles& others) const;
  ProjectFiles gather(const std::string& project);

  const Request& request_;
  const Fetcher& fetcher_;
  Progress& progress_;
  Memo<std::vector<Place>> places_;
  Memo<IndexFiles> pages_;
  Memo<IndexFiles> linked_;
  Memo<ProjectFiles> projects_;
};

}  // namespace tfprov::pypi
