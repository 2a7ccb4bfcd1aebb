#pragma once

#include <string>

#include "cache/fetcher.hpp"

namespace tfprov::oci {

/// One image of a registry, named as for `docker pull`.
class Registry {
 public:
  Registry(const Fetcher& fetcher, const std::string& reference);

  /// The manifest or index that the reference names.
  Path top() const { return fetch("manifests", version_); }
  /// `kind` is `manifests` or `blobs`. The file stays in the cache.
  Path fetch(const std::string& kind, const std::string& version) const;

 private:
  void log_in() const;
  std::optional<Page> page(PageRequest request) const;

  const Fetcher& fetcher_;
  std::string reference_;
  std::string server_;
  std::string name_;
  std::string version_;      // A tag or a digest.
  mutable Strings headers_;  // With the latest token.
};

}  // namespace tfprov::oci
