#include "plugins/oci/base.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "cache/archive.hpp"
#include "cache/hash.hpp"
#include "plugins/oci/registry.hpp"

namespace tfprov::oci {
namespace {

/// Gives the file of a manifest or blob, by its kind and checksum.
using Find = std::function<Path(const char*, const std::string&)>;

[[noreturn]] void refuse(const std::string& what, std::string remedy) {
  fail_at({"--base"}, what, std::move(remedy));
}

Base::Layer checked(const Find& find, const char* kind, const Json& descriptor) {
  const std::string digest = descriptor.at("digest");
  std::string_view hex = digest;
  if (!consume(hex, "sha256:") || !is_sha256(hex))
    refuse(fmt::format("`{}` is not a SHA-256 digest", digest), "use another image");
  const Path file = find(kind, std::string(hex));
  require_checksum(file.string(), hex, sha256_of_file(file));
  std::string type = text_at(descriptor, "mediaType");
  if (type == "application/vnd.docker.image.rootfs.diff.tar.gzip")
    type = fmt::format("{}+gzip", kLayerType);
  return {{type, std::string(hex), fs::file_size(file)}, file};
}

bool is_for(const Json& claim, const Platform& platform) {
  return text_at(claim, "os") == "linux" &&
         text_at(claim, "architecture") == platform.image_architecture;
}

/// The one entry of an index that has the tag and may be for the platform.
Json choose(const Json& index, const std::string& tag, const Platform& platform) {
  Json found = Json::array();
  Strings tags;
  for (const Json& entry : index.at("manifests")) {
    tags.push_back(text_at(entry.value("annotations", Json::object()), kTagKey));
    if ((tag.empty() || tags.back() == tag) &&
        (!entry.contains("platform") || is_for(entry["platform"], platform)))
      found.push_back(entry);
  }
  std::erase(tags, "");
  if (found.empty() || (found.size() > 1 && tag.empty() && tags.size() > 1))
    refuse(fmt::format("it has {} images for linux/{}{}", found.size(), platform.image_architecture,
                       tag.empty() ? "" : " with the tag " + tag),
           tags.empty() ? "use another image" : "add a colon and one of: " + join(tags, ", "));
  return found[0];
}

Base read_base(const Find& find, Path file, std::string tag, const Platform& platform) {
  Json manifest = parse_json(read_file(file));
  while (manifest.contains("manifests")) {
    file = checked(find, "manifests", choose(manifest, std::exchange(tag, ""), platform)).file;
    manifest = parse_json(read_file(file));
  }
  Base base{sha256_of_file(file),
            parse_json(read_file(checked(find, "blobs", manifest.at("config")).file))};
  if (!is_for(base.config, platform))
    refuse("it is not for linux/" + platform.image_architecture, "use another image");
  for (const Json& layer : manifest.at("layers"))
    base.layers.push_back(checked(find, "blobs", layer));
  return base;
}

std::string glibc_in(const Path& layer) {
  const std::unique_ptr<ByteStream> bytes = stream_file(layer);
  const std::unique_ptr<ArchiveReader> archive = read_archive(*bytes, layer.string());
  while (const std::optional<ArchiveEntry> entry = archive->next_entry()) {
    if (!glob_match_any({"*lib*/libc.so.6", "*lib*/libc-2.*.so"}, entry->name)) continue;
    const std::string library = archive->rest();
    std::string_view rest = cut(library, " release version ").second;
    const std::string_view version =
        trim(consume_while(rest, [](char c) { return is_digit(c) || c == '.'; }), ".");
    if (!version.empty()) return std::string(version);
  }
  return "";
}

}  // namespace

Base Base::load(const Fetcher& fetcher, const std::string& reference, const Platform& platform) {
  try {
    const size_t colon = fs::is_directory(reference) ? std::string::npos : reference.rfind(':');
    const Path folder = reference.substr(0, colon);
    if (fs::exists(folder / "oci-layout"))
      return read_base([&](const char* /*kind*/,
                           const std::string& hex) { return folder / "blobs/sha256" / hex; },
                       folder / "index.json",
                       colon == std::string::npos ? "" : reference.substr(colon + 1), platform);
    if (fs::exists(folder) || reference.starts_with('.') || reference.starts_with('/'))
      refuse(folder.string() + " is not an OCI layout",
             "make one with `skopeo copy SOURCE oci:DIR`, or start an image's name with docker://");
    const Registry registry(fetcher, reference);
    return read_base([&](const char* kind,
                         const std::string& hex) { return registry.fetch(kind, "sha256:" + hex); },
                     registry.top(), "", platform);
  } catch (const Json::exception& error) {
    refuse(fmt::format("it is damaged: {}", error.what()), "use another image");
  }
}

std::string Base::glibc() const {
  // From the bottom, since a distribution's updates keep the version.
  for (const Layer& layer : layers) {
    try {
      if (std::string version = glibc_in(layer.file); !version.empty()) return version;
    } catch (const Error&) {
      continue;  // `umoci insert` leaves a tar without its end, and container runtimes take that.
    }
  }
  return "";
}

}  // namespace tfprov::oci
