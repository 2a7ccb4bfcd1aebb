#pragma once

#include <memory>
#include <variant>

#include "base/stream.hpp"
#include "cache/store.hpp"
#include "engine/interfaces/builder.hpp"
#include "engine/interfaces/source.hpp"
#include "engine/layout/layout.hpp"
#include "engine/values/lesson.hpp"

// The five jobs of a package source, in the order in which a package meets them.

namespace tfprov {

struct SourceQuery {
  Universe& universe;
  const std::vector<LockedPackage>& pins;
  const std::vector<LockedPackage>& earlier;  // The lock's packages, even those being updated.
  /// If set, it is for a build. The source then wants these, and not what the manifest lists.
  const Strings* build_requirements;
};

/// Reads its part of the manifest, and offers the solver its packages.
class Finder {
 public:
  virtual ~Finder() = default;

  /// The manifest's entries that it handles, as the lock records them. It checks them, and uses no
  /// network.
  virtual Strings requested() = 0;
  virtual std::unique_ptr<Source> source(const SourceQuery& query) = 0;
  /// Whether the result depends on files of the user's beside the manifest.
  virtual bool reads_local_files() { return false; }
  /// Its entries in the manifest, as they are written.
  virtual std::vector<Written> entries() { return {}; }
  /// The name by which `add` and `drop` know an entry.
  virtual std::string name_of(const Written& entry) { return entry.text; }
};

/// Tells the planner about a locked package, without fetching it.
class Describer {
 public:
  virtual ~Describer() = default;

  /// Why it cannot run on the target, whose glibc or driver may be older than the lock's.
  virtual std::optional<std::string> incompatibility(const LockedPackage& /*package*/) {
    return {};
  }
  virtual Strings notes(const LockedPackage& /*package*/) { return {}; }
  /// The scripts that installing it would run; empty if only its archive can tell.
  virtual std::optional<Strings> scripts(const LockedPackage& /*package*/, const Store& /*store*/) {
    return Strings();
  }
};

/// Fetches and unpacks archives. `open` and `unpack` run on many threads.
class Downloader {
 public:
  virtual ~Downloader() = default;

  virtual std::unique_ptr<ByteStream> open(const LockedPackage& package) = 0;
  virtual FileList unpack(const LockedPackage& package, ByteStream& bytes, const Path& folder) = 0;
  /// Where other tools can fetch it; empty if they cannot use it. It may have credentials.
  virtual std::string address(const LockedPackage& /*package*/) { return ""; }
  /// Fetches an incomplete archive to learn its checksum, which the next solve then knows.
  virtual void learn_checksum(const LockedPackage& /*package*/) {}
  /// What the file with this checksum is, if it is known.
  virtual std::string identify(const std::string& /*sha256*/) { return ""; }
};

/// A package that another installer has put into a generation, or taken out of it.
struct HandInstalled {
  std::string source;
  std::string name;
  std::string version;
  bool replaces = false;  // tfprov had installed one of this name.
  bool is_removed = false;
};

/// Knows where its packages' files go in a prefix.
class Placer {
 public:
  virtual ~Placer() = default;

  /// Gets all of its packages at once, after the sources that were registered before it.
  virtual void lay_out(const std::vector<const StoredPackage*>& packages, Layout& layout) = 0;
  /// Called once every package is laid out and the activation is whole.
  virtual void finish(Layout& /*layout*/) {}
  /// What its packages add to the environment, as the manifest's `env` would write it.
  virtual std::vector<EnvEdit> environment(const Solution& /*solution*/) { return {}; }
  /// Whether the package belongs in the prefix where others are built from source.
  virtual bool serves_builds(const LockedPackage& /*package*/) { return false; }
  /// `files` is what tfprov installed there.
  virtual std::vector<HandInstalled> installed_by_hand(const GenerationPaths& /*paths*/,
                                                       const FileList& /*files*/) {
    return {};
  }
};

/// What a package source registers. The engine sees it only through one job at a time.
class PackagePlugin : public Finder, public Describer, public Downloader, public Placer {
 public:
  /// LockedPackage::source of its packages.
  virtual std::string name() const = 0;
  /// Null if it builds nothing.
  virtual Builder* builder() { return nullptr; }
};

/// The package sources of one request. Each function throws for a source that is not among them.
class PackagePlugins {
 public:
  explicit PackagePlugins(std::vector<std::unique_ptr<PackagePlugin>> plugins);

  /// Their names, in the order in which they lay packages out.
  const Strings& sources() const { return sources_; }

  Finder& finder(const std::string& source) const { return plugin(source); }
  Describer& describer(const std::string& source) const { return plugin(source); }
  Downloader& downloader(const std::string& source) const { return plugin(source); }
  Builder& builder(const std::string& source) const;
  Placer& placer(const std::string& source) const { return plugin(source); }

 private:
  PackagePlugin& plugin(const std::string& source) const;

  std::vector<std::unique_ptr<PackagePlugin>> plugins_;
  Strings sources_;
};

}  // namespace tfprov
