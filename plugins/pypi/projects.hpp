#pragma once

#include "plugins/pypi/details.hpp"
#include "plugins/pypi/findings.hpp"
#include "plugins/pypi/index.hpp"
#include "plugins/pypi/look_ahead.hpp"
#include "plugins/pypi/releases.hpp"

namespace tfprov::pypi {

/// Names a source archive or tree, with its content, among what builds have taught.
std::string source_id(const Manifest& manifest, const LockedPackage& package);

/// Where a direct package of a lock is, with any credentials that the manifest has for it.
Direct direct_of(const Manifest& manifest, const LockedPackage& package);

/// A copy under `sources.files` if there is one, else `url`.
std::string archive_url(const Manifest& manifest, const Fetcher& fetcher, const std::string& url);

/// What the plugin knows of projects, shared by every solve of one command.
class Projects {
 public:
  /// `index_fetcher` is for the ordinary index.
  Projects(const Request& request, const Fetcher& fetcher, const Fetcher& index_fetcher,
           const Store& store, Progress& progress)
      : request_(request),
        fetcher_(fetcher),
        store_(store),
        progress_(progress),
        index_(request, index_fetcher, fetcher, progress),
        reader_(index_fetcher, fetcher),
        findings_(fetcher, request.target.platform) {}

  Index& index() { return index_; }
  BuildFindings& findings() { return findings_; }

  /// The one release that a direct entry stands for. A pinned commit is kept.
  Release direct_release(const Entry& entry, const std::vector<LockedPackage>& pins);

  /// For a source: what the catalog says, else what it declares.
  Metadata metadata(const Release& release);
  /// What replaces that for some Pythons, because a build has shown it or the `earlier` lock has
  /// it.
  MetadataByPython corrections(const Release& release, const std::vector<LockedPackage>& earlier);
  LockedPackage locked(const Release& release, const Metadata& known);
  /// Of a source that `locked` has given.
  const SourceContents& contents(const LockedPackage& package) const;
  /// The SHA-256 for a lock. It warns where nobody vouches for the file.
  std::string checksum_of(const IndexFile& file, const std::string& subdirectory = {});
  MetadataReader& reader() { return reader_; }
  /// What the catalog changes in a release's requirements, in words.
  Strings repairs(const Release& release);

  LookAhead& look_ahead() { return look_ahead_; }

 private:
  const Metadata& declared(const Release& release);
  Strings repair(const Release& release, Strings& dependencies) const;
  LockedPackage identity(const Release& release);

  const Request& request_;
  const Fetcher& fetcher_;
  const Store& store_;
  Progress& progress_;
  Memo<Metadata> trees_;
  Memo<std::string> commits_;
  std::map<std::string, std::shared_ptr<const SourceContents>> contents_;  // By `source_id`.
  Index index_;
  MetadataReader reader_;
  BuildFindings findings_;
  LookAhead look_ahead_{request_.target, index_, reader_};  // Last, so that its threads end first.
};

}  // namespace tfprov::pypi
