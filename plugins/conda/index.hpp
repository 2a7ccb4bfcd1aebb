#pragma once

#include "base/threads.hpp"
#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"
#include "plugins/conda/channels.hpp"
#include "plugins/conda/repodata.hpp"

namespace tfprov::conda {

/// Sorts the records of one name, which come in channel order, best first.
void sort_by_preference(std::vector<Record>& records);

/// Whether a package's `depends` make it a Python library.
bool needs_python(const Strings& depends);

/// The records of all the manifest's channels for the target's platform.
class Index {
 public:
  Index(const Request& request, const Fetcher& fetcher) : request_(request), fetcher_(fetcher) {}

  /// Best first.
  const std::vector<Record>& records(const std::string& name);
  void prefetch(const std::string& name);

  /// The channels' subdirs that say they have records in a format that this release cannot read.
  Strings origins_with_newer_records();

  /// By the index, which says where the channel keeps its packages.
  std::string url(const std::string& origin, const std::string& file);
  /// Needs no index unless the channel keeps its packages elsewhere.
  std::unique_ptr<ByteStream> open(const std::string& origin, const std::string& file,
                                   const std::string& sha256);

 private:
  const Channel& channel(const std::string& name);
  Strings origins(const std::string& channel) const;
  /// Those of the channel's places that have this subdir.
  const std::vector<std::unique_ptr<Repodata>>& repodata(const std::string& origin);

  const Request& request_;
  const Fetcher& fetcher_;
  Memo<Channel> channels_;
  Memo<std::vector<std::unique_ptr<Repodata>>> repodata_;
  Memo<std::vector<Record>> records_;
  Workers prefetcher_{kThreadsForRequests};  // Last, so that its threads end first.
};

}  // namespace tfprov::conda
