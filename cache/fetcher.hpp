#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/progress.hpp"
#include "cache/http.hpp"
#include "cache/shared_folder.hpp"

namespace tfprov {

/// An index page, as a local file.
struct Page {
  Path file;
  std::string url;  // What its links are relative to.
};

struct PageRequest {
  enum class Kind {
    Changing,   // Asked for again on every run, cheaply if the server has validators.
    Immutable,  // Its address names its content.
  };

  std::string url;
  Kind kind = Kind::Changing;
  std::string accept{};
  std::string sha256{};  // Of the bytes as served, if known.
  /// Any lasting error of the server's counts as absence. Object stores answer 403 for what they
  /// lack, and repository managers 501 for a kind of file that they do not know.
  bool optional = false;
  Strings headers{};
  uint64_t most_bytes = kUsualLimit;  // Once decompressed.
  bool is_dispensable = false;        // As in an HttpRequest.

  static constexpr uint64_t kUsualLimit = 128'000'000;
};

struct Checksum {
  std::string algorithm{};  // Empty when the index gives none.
  std::string hex{};
};

/// A whole file on this machine whose checksum has been checked.
struct Download {
  Path file;
  std::string sha256;
};

/// Reads `http(s):` and `file:` URLs, and keeps what may be asked for again. Thread-safe.
class Fetcher {
 public:
  Fetcher(Path folder, Path shared, bool offline, Progress& progress, Router route)
      : route_(route),
        folder_(std::move(folder)),
        shared_(std::move(shared)),
        offline_(offline),
        progress_(progress) {}

  /// The same, by another route.
  Fetcher through(Router route) const {
    Fetcher other = *this;
    other.route_ = route;
    return other;
  }

  /// A plain request, of which nothing is shown or kept.
  Response ask(HttpRequest request) const;

  /// The bytes at `url`, with progress shown. A range may be answered with the whole file.
  Response open(HttpRequest request) const;

  /// Whether a file is there, without fetching it.
  bool has_file(const std::string& url) const;

  /// Empty if there is no such page. `.zst` and `.bz2` are decompressed, and a local folder
  /// stands for its index.html. Offline, a page that was never asked for is an error.
  std::optional<Page> page(const PageRequest& request) const;
  /// A server's page that is not kept, for a caller that remembers what it has learned from it.
  std::optional<std::string> text(const PageRequest& request) const;

  /// Saves a package that was fetched before its installation, to learn its metadata or SHA-256.
  Download keep(ByteStream& bytes, const std::string& name, const Checksum& expected) const;
  /// A file that was kept, which this uses up, or one of the shared folder's. Null if there is
  /// none.
  std::unique_ptr<ByteStream> take_copy(const std::string& sha256) const;
  /// Holds what was kept, and the parts of downloads that broke off.
  Path downloads() const { return folder_ / "downloads"; }

  /// Reads the file only if it has been touched since it was last asked about.
  std::string local_sha256(const Path& file) const;

  /// A place for a plugin's own findings. Anything there may be deleted between runs.
  Path cache_folder(const std::string& name) const { return folder_ / name; }
  bool offline() const { return offline_; }

 private:
  Router route_;
  Path folder_;
  SharedFolder shared_;
  bool offline_;
  Progress& progress_;
};

}  // namespace tfprov
