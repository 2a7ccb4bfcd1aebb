#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "cache/fetcher.hpp"
#include "engine/values/platform.hpp"

namespace tfprov::oci {

constexpr const char* kManifestType = "application/vnd.oci.image.manifest.v1+json";
constexpr const char* kLayerType = "application/vnd.oci.image.layer.v1.tar";
constexpr const char* kTagKey = "org.opencontainers.image.ref.name";

struct Blob {
  std::string media_type{};
  std::string sha256{};
  uint64_t size = 0;

  Json descriptor() const {
    return {{"mediaType", media_type}, {"digest", "sha256:" + sha256}, {"size", size}};
  }
};

/// The image that a stack is put on.
struct Base {
  struct Layer {
    Blob blob;
    Path file;  // It has that checksum.
  };

  std::string sha256{};  // Of its manifest.
  Json config = Json::object();
  std::vector<Layer> layers{};

  /// From an OCI layout, as `DIR[:TAG]`, or else from a registry.
  static Base load(const Fetcher& fetcher, const std::string& reference, const Platform& platform);

  /// Its version; empty if the image has none.
  std::string glibc() const;
};

}  // namespace tfprov::oci
