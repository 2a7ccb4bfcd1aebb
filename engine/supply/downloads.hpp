#pragma once

#include "cache/fetcher.hpp"
#include "engine/bundle/bundle.hpp"
#include "engine/supply/inputs.hpp"

namespace tfprov {

/// Brings archives into the store, from their sources or from a bundle.
class Downloads {
 public:
  /// `manifest` is the stack's, which is a bundle if the stack came from one.
  Downloads(Path manifest, const PackagePlugins& plugins, const Fetcher& fetcher,
            const Store& store, Progress& progress)
      : manifest_(std::move(manifest)),
        plugins_(plugins),
        fetcher_(fetcher),
        store_(store),
        progress_(progress) {}

  /// Gives `use` the entries for `archives`, downloading those that are missing or fail `scrutiny`.
  void gather(const Packages& archives, Scrutiny scrutiny,
              const std::function<void(std::vector<StoredPackage>)>& use) const;

 private:
  Bundle bundle_for(const Packages& packages) const;
  std::unique_ptr<ByteStream> open_package(const LockedPackage& package,
                                           const Bundle& bundle) const;
  FileList receive(const LockedPackage& package, const Bundle& bundle, const Path& folder) const;
  std::map<std::string, StoreEntry> download(const Packages& missing, Store::Batch& batch) const;

  Path manifest_;
  const PackagePlugins& plugins_;
  const Fetcher& fetcher_;
  const Store& store_;
  Progress& progress_;
};

/// An entry that is known to be there.
StoreEntry stored(const Store& store, const std::string& key);

}  // namespace tfprov
