#pragma once

#include <map>
#include <string>
#include <vector>

#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"

namespace tfprov::nvidia {

constexpr const char* kSource = "vendor";
constexpr const char* kCuda = "cuda";
constexpr const char* kCudnn = "cudnn";
constexpr const char* kPatch = "cuda-patch";

constexpr Detail<Strings> kParts{"parts", ' '};  // Those to take from an installer.
constexpr Detail<std::string> kLayout{"layout"};
/// It is on this machine. For an installation, the value is its folder of libraries.
constexpr Detail<std::string> kLocal{"local"};
/// The catalog has no SHA-256 for it. The value is its MD5, if the catalog has that.
constexpr Detail<std::string> kUnlisted{"unlisted"};

/// A file that NVIDIA offers.
struct Artifact {
  std::string package{};
  std::string version{};
  std::string cuda{};  // That it is built for.
  std::string platform{};
  std::string path{};  // Below a site.
  std::string file{};
  Checksum checksum{};
  uint64_t size = 0;
  VersionRange gpu{};  // Of a patch: the capabilities that need it.
};

struct Part {
  bool usual;
  Strings files;     // Patterns, from the toolkit's root.
  Strings archives;  // Components of a redistributable manifest.
};

struct Redistributables {
  std::string folder;  // Below a site.
  Strings releases;
  Strings cuda_variants;
};

/// The catalog's `nvidia` sections.
struct Facts {
  std::vector<Artifact> downloads;
  std::map<std::string, Part> parts;
  Strings never;
  // These three are by package.
  std::map<std::string, std::string> pages;
  std::map<std::string, std::vector<EnvEdit>> env;
  std::map<std::string, Redistributables> redistributables;

  /// Adds the section of one file.
  void add(const Yaml& section);
};

}  // namespace tfprov::nvidia
