#include "plugins/archive/plugin.hpp"

#include <fmt/core.h>

#include "base/threads.hpp"
#include "cache/hash.hpp"
#include "cache/unpack.hpp"
#include "cache/url.hpp"
#include "engine/catalog/sites.hpp"

namespace tfprov::archives {
namespace {

constexpr const char* kSource = "archive";
constexpr Detail<uint64_t> kStrip{"strip"};
constexpr Detail<std::string> kInto{"into"};

/// An entry of the manifest's `archives`.
struct ArchiveSpec {
  std::string place;  // The URL or path, as written.
  std::string sha256;
  uint64_t strip;
  std::string into;
  Location where;
};

using Archives = std::vector<ArchiveSpec>;

ArchiveSpec read_spec(const Yaml& entry) {
  entry.only({"url", "path", "sha256", "strip", "into"});
  const Yaml& url = entry["url"];
  if (static_cast<bool>(url) == static_cast<bool>(entry["path"]))
    fail_at(entry.where, "an archive needs one of `url` and `path`", "give exactly one");
  if (url && !is_url(url.text()))
    fail_at(url.where, "this is not a URL",
            "start it with https://, or use `path` for a local file");
  const std::string sha256 = lower(entry["sha256"].text_or(""));
  if (entry["sha256"] && !is_sha256(sha256)) {
    fail_at(entry["sha256"].where, "a SHA-256 checksum has 64 hexadecimal digits",
            "copy it from the publisher, or from `sha256sum FILE`");
  }
  const std::optional<std::string> into = contained_path(entry["into"].text_or(""));
  if (!into) {
    fail_at(entry["into"].where, "`into` leads out of the stack",
            "give a folder inside it, such as opt/tool");
  }
  return {.place = url ? url.text() : entry["path"].text(),
          .sha256 = sha256,
          .strip = entry["strip"] ? entry["strip"].number() : 0,
          .into = *into,
          .where = entry.where};
}

/// Looks in `sources.files` by file name, then where the manifest says.
std::unique_ptr<ByteStream> open_archive(const Manifest& manifest, const Fetcher& fetcher,
                                         const LockedPackage& package) {
  for (const std::string& copy :
       is_url(package.origin) ? file_source_urls(manifest, package.file) : Strings()) {
    if (fetcher.has_file(copy)) return fetcher.open({.url = copy, .sha256 = package.sha256}).body;
  }
  std::string place = package.origin;
  for (const ArchiveSpec& spec : manifest.sections.get<Archives>()) {
    if (address_for_lock(spec.place) == package.origin) place = spec.place;
  }
  return fetcher.open({.url = to_url(place, manifest.folder()), .sha256 = package.sha256}).body;
}

/// The checksum that the manifest gives, else that of a local file, else "".
std::string known_sha256(const ArchiveSpec& spec, const Manifest& manifest,
                         const Fetcher& fetcher) {
  const std::optional<Path> path = local_path(to_url(spec.place, manifest.folder()));
  if (!spec.sha256.empty() || !path) return spec.sha256;
  if (!fs::is_regular_file(*path)) {
    fail_at(spec.where, fmt::format("there is no file {}", path->string()),
            "paths are relative to the manifest");
  }
  return fetcher.local_sha256(*path);
}

/// Each archive is a package with one candidate and no dependencies.
class ArchiveSource final : public Source {
 public:
  /// `fetched` has the checksums that earlier solves of this command found, by origin.
  ArchiveSource(const Manifest& manifest, const Fetcher& fetcher, Progress& progress,
                const std::vector<LockedPackage>& pins, Memo<std::string>& fetched)
      : manifest_(manifest),
        fetcher_(fetcher),
        progress_(progress),
        pins_(pins),
        fetched_(fetched) {
    for (const ArchiveSpec& spec : manifest.sections.get<Archives>()) {
      const std::string file = url_file_name(to_url(spec.place, manifest.folder()));
      std::string name = file;
      for (int twin = 2; specs_.contains(name); ++twin) name = fmt::format("{} ({})", file, twin);
      specs_.emplace(name, &spec);
    }
  }

  std::vector<Want> wants() override {
    std::vector<Want> result;
    result.reserve(specs_.size());
    for (const auto& [name, spec] : specs_)
      result.push_back({{{kSource, name}, name}, spec->where});
    return result;
  }

  Listing list(const std::string& /*name*/) override { return {.candidates = {{""}}}; }

  std::optional<LockedPackage> lock(const std::string& name, size_t /*candidate*/) override {
    const ArchiveSpec& spec = *specs_.at(name);
    LockedPackage package{.source = kSource,
                          .name = name,
                          .origin = address_for_lock(spec.place),
                          .file = url_file_name(to_url(spec.place, manifest_.folder())),
                          .sha256 = known_sha256(spec, manifest_, fetcher_)};
    package.details.set(kStrip, spec.strip);
    package.details.set(kInto, spec.into);
    if (!package.sha256.empty()) return package;
    if (const auto pin = std::ranges::find(pins_, package.origin, &LockedPackage::origin);
        pin != pins_.end()) {
      package.sha256 = pin->sha256;
    } else {
      package.sha256 = fetched_.get(package.origin, [&] {
        std::string sha256 =
            fetcher_.keep(*open_archive(manifest_, fetcher_, package), package.file, {}).sha256;
        progress_.warn(fmt::format("{} has no `sha256`, so the lock pins what came now: {}",
                                   package.file, sha256));
        return sha256;
      });
    }
    return package;
  }

 private:
  const Manifest& manifest_;
  const Fetcher& fetcher_;
  Progress& progress_;
  const std::vector<LockedPackage>& pins_;
  Memo<std::string>& fetched_;
  std::map<std::string, const ArchiveSpec*> specs_;
};

class ArchivePlugin final : public PackagePlugin {
 public:
  ArchivePlugin(const Manifest& manifest, const Fetcher& fetcher, Progress& progress)
      : manifest_(manifest), fetcher_(fetcher), progress_(progress) {}

  std::string name() const override { return kSource; }

  Strings requested() override {
    Strings lines;
    for (const ArchiveSpec& spec : manifest_.sections.get<Archives>()) {
      lines.push_back(fmt::format("archive: {} sha256={} strip={} into={}",
                                  address_for_lock(spec.place),
                                  known_sha256(spec, manifest_, fetcher_), spec.strip, spec.into));
    }
    return lines;
  }

  bool reads_local_files() override {
    return std::ranges::any_of(manifest_.sections.get<Archives>(), [&](const ArchiveSpec& spec) {
      return local_path(to_url(spec.place, manifest_.folder())).has_value();
    });
  }

  std::unique_ptr<Source> source(const SourceQuery& query) override {
    return std::make_unique<ArchiveSource>(manifest_, fetcher_, progress_, query.pins, fetched_);
  }

  std::unique_ptr<ByteStream> open(const LockedPackage& package) override {
    return open_archive(manifest_, fetcher_, package);
  }

  FileList unpack(const LockedPackage& package, ByteStream& bytes, const Path& folder) override {
    Unpacker unpacker(folder, package.file, bytes);
    unpacker.add_archive(unpacker.archive());
    return unpacker.finish();
  }

  void lay_out(const std::vector<const StoredPackage*>& packages, Layout& layout) override {
    for (const StoredPackage* stored : packages) {
      const LockedPackage& package = stored->package;
      const std::string into = package.details.get(kInto);
      const uint64_t strip = package.details.get(kStrip);
      for (const FileRecord& file : stored->entry.files) {
        std::string_view path = file.path;
        for (uint64_t i = 0; i < strip && !path.empty(); ++i) path = cut(path, "/").second;
        if (!path.empty()) {
          layout.place(package.name, stored->entry.root, file,
                       fmt::format("{}{}{}", into, into.empty() ? "" : "/", path));
        } else if (file.type != FileRecord::Type::Folder) {
          throw Error({.code = ErrorCode::Usage,
                       .what = "cannot install " + package.name,
                       .cause = fmt::format("`strip: {}` would drop its {}", strip, file.path),
                       .remedy = "lower `strip`"});
        }
      }
    }
  }

 private:
  const Manifest& manifest_;
  const Fetcher& fetcher_;
  Progress& progress_;
  Memo<std::string> fetched_;
};

}  // namespace

void register_plugin(Registry& registry) {
  registry.vocabulary.package_keys.emplace_back("archives");
  registry.vocabulary.manifest_readers.emplace_back([](const Yaml& root, Sections& sections) {
    for (const Yaml& entry : root["archives"].list())
      sections.edit<Archives>().push_back(read_spec(entry));
  });
  registry.packages.emplace_back([](const Request& request, const Services& services) {
    return std::make_unique<ArchivePlugin>(request.manifest, services.fetcher, services.progress);
  });
}

}  // namespace tfprov::archives
