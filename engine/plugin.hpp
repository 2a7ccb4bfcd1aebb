#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/fetcher.hpp"
#include "cache/store.hpp"
#include "engine/install/layout.hpp"
#include "engine/outside/outside.hpp"
#include "engine/resolve/source.hpp"
#include "engine/target/judge.hpp"
#include "engine/target/target.hpp"
#include "engine/verify/check.hpp"

namespace tfprov {

struct SourceRequest {
  Universe& universe;
  const std::vector<LockedPackage>& pins;
  const std::vector<LockedPackage>& earlier;  // The lock's packages, even those being updated.
  /// If set, the source wants what builds this package, not what the manifest lists.
  const LockedPackage* to_build;
};

/// A package that another installer has put into a generation, or taken out of it.
struct HandInstalled {
  std::string source;
  std::string name;
  std::string version;
  bool replaces = false;  // tfprov had installed one of this name.
  bool is_removed = false;
};

struct StoredPackage {
  const LockedPackage& package;
  StoreEntry entry;
};

struct BuildRequest {
  const LockedPackage& package;
  std::optional<StoreEntry> source;  // Empty for a package that has no archive.
  const Layout& tools;               // Linked: the stack's base and the package's `build_with`.
  Path scratch;
  Path result;  // Where the files of the built package go.
};

/// A package format: how its packages are found, unpacked and laid out.
class Plugin {
 public:
  virtual ~Plugin() = default;

  /// LockedPackage::source of its packages.
  virtual std::string name() const = 0;

  /// Its share of `requested_by`. Checks its part of the manifest, and uses no network.
  virtual Strings requested() = 0;
  virtual std::unique_ptr<Source> source(const SourceRequest& request) = 0;
  /// Whether `requested` or `fingerprint` reads files of the user's.
  virtual bool reads_local_files() { return false; }
  /// The name that an entry of its manifest section is known by.
  virtual std::string name_of(const Written& entry) = 0;
  /// Why a locked package cannot run on the target, whose glibc or driver may be older.
  virtual std::optional<std::string> misfit(const LockedPackage& /*package*/) { return {}; }
  /// What the plan should say of a package.
  virtual Strings notes(const LockedPackage& /*package*/) { return {}; }
  /// What its packages add to the environment, as the manifest's `env` would write it.
  virtual std::vector<EnvEdit> environment(const Solution& /*solution*/) { return {}; }
  /// Fetches an incomplete archive to learn its checksum, which the next source knows.
  virtual void learn_checksum(const LockedPackage& /*package*/) {}
  /// Changes whenever the package's content does.
  virtual std::string fingerprint(const LockedPackage& package) { return package.sha256; }

  /// Where other tools can fetch it; empty if they cannot use it. It may have credentials.
  virtual std::string address(const LockedPackage& /*package*/) { return ""; }

  /// These two run on many threads.
  virtual std::unique_ptr<ByteStream> open(const LockedPackage& package) = 0;
  virtual FileList unpack(const LockedPackage& package, ByteStream& bytes, const Path& folder) = 0;

  /// What the file with this checksum is, if it is known.
  virtual std::string identify(const std::string& /*sha256*/) { return ""; }

  /// Whether the package belongs in the prefix where others are built from source.
  virtual bool serves_builds(const LockedPackage& /*package*/) { return false; }
  /// Throws Outdated if the build needs more than `build_with`; the next source knows what.
  virtual FileList build(const BuildRequest& request);
  /// Throws Outdated if what was built differs from what was planned; the next source knows how.
  virtual void review_build(const StoredPackage& /*built*/, const Solution& /*solution*/) {}

  /// The scripts that installing it would run; empty if only its archive can tell.
  virtual std::optional<Strings> scripts(const LockedPackage& /*package*/, const Store& /*store*/) {
    return Strings();
  }
  /// Gets all of its packages at once, after the plugins before it.
  virtual void lay_out(const std::vector<const StoredPackage*>& packages, Layout& layout) = 0;
  /// Once every package is laid out and the activation is whole.
  virtual void finish(Layout& /*layout*/) {}
  /// `files` is what tfprov installed there.
  virtual std::vector<HandInstalled> installed_by_hand(const GenerationPaths& /*paths*/,
                                                       const FileList& /*files*/) {
    return {};
  }
};

/// What one command works with. The command line fills it, and alone knows the plugins.
struct Session {
  /// `shared` is the folder of downloads that users share.
  Session(const Path& home, const Path& shared, bool offline, Progress& progress, Catalog catalog,
          GpuQuery machine);

  Plugin& plugin(const std::string& name) const;
  Judge judge() const { return {catalog, manifest, target}; }

  Progress& progress;
  Fetcher fetcher;
  Store store;
  Catalog catalog;
  GpuQuery machine;
  Manifest manifest;
  Target target;
  bool for_elsewhere = false;  // What is installed must name nothing of this machine.
  std::vector<std::unique_ptr<Plugin>> plugins;  // In the order they lay out.
  std::vector<std::unique_ptr<Verifier>> verifiers;
  std::vector<std::unique_ptr<Outside>> outside;
};

}  // namespace tfprov
