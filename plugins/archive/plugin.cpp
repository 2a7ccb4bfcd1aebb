#include "plugins/archive/plugin.hpp"

#include <fmt/core.h>

#include "base/threads.hpp"
#include "cache/unpack.hpp"
#include "cache/url.hpp"
#include "engine/catalog/sites.hpp"

namespace tfprov::archives {
namespace {

constexpr const char* kSource = "archive";

/// Looks in `sources.files` by file name, then where the manifest says.
std::unique_ptr<ByteStream> open_archive(const Session& session, const LockedPackage& package) {
  const Manifest& manifest = session.manifest;
  for (const std::string& copy :
       is_url(package.origin) ? file_source_urls(manifest, package.file) : Strings()) {
    if (session.fetcher.has_file(copy))
      return session.fetcher.open({.url = copy, .sha256 = package.sha256}).body;
  }
  std::string place = package.origin;
  for (const ArchiveSpec& spec : manifest.archives) {
    if (address_for_lock(spec.place) == package.origin) place = spec.place;
  }
  return session.fetcher.open({.url = to_url(place, manifest.folder()), .sha256 = package.sha256})
      .body;
}

/// The checksum that the manifest gives, else that of a local file, else "".
std::string known_sha256(const ArchiveSpec& spec, const Session& session) {
  const std::optional<Path> path = local_path(to_url(spec.place, session.manifest.folder()));
  if (!spec.sha256.empty() || !path) return spec.sha256;
  if (!fs::is_regular_file(*path)) {
    fail_at(spec.where, fmt::format("there is no file {}", path->string()),
            "paths are relative to the manifest");
  }
  return session.fetcher.local_sha256(*path);
}

/// Each archive is a package with one candidate and no dependencies.
class ArchiveSource final : public Source {
 public:
  /// `fetched` has the checksums that earlier solves of this command found, by origin.
  ArchiveSource(const Session& session, const std::vector<LockedPackage>& pins,
                Memo<std::string>& fetched)
      : session_(session), pins_(pins), fetched_(fetched) {
    for (const ArchiveSpec& spec : session.manifest.archives) {
      const std::string file = url_file_name(to_url(spec.place, session.manifest.folder()));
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
                          .file = url_file_name(to_url(spec.place, session_.manifest.folder())),
                          .sha256 = known_sha256(spec, session_),
                          .details = {{"strip", std::to_string(spec.strip)}, {"into", spec.into}}};
    if (!package.sha256.empty()) return package;
    if (const auto pin = std::ranges::find(pins_, package.origin, &LockedPackage::origin);
        pin != pins_.end()) {
      package.sha256 = pin->sha256;
    } else {
      package.sha256 = fetched_.get(package.origin, [&] {
        std::string sha256 =
            session_.fetcher.keep(*open_archive(session_, package), package.file, {}).sha256;
        session_.progress.warn(fmt::format("{} has no `sha256`, so the lock pins what came now: {}",
                                           package.file, sha256));
        return sha256;
      });
    }
    return package;
  }

 private:
  const Session& session_;
  const std::vector<LockedPackage>& pins_;
  Memo<std::string>& fetched_;
  std::map<std::string, const ArchiveSpec*> specs_;
};

class ArchivePlugin final : public Plugin {
 public:
  explicit ArchivePlugin(const Session& session) : session_(session) {}

  std::string name() const override { return kSource; }

  Strings requested() override {
    Strings lines;
    for (const ArchiveSpec& spec : session_.manifest.archives) {
      lines.push_back(fmt::format("archive: {} sha256={} strip={} into={}",
                                  address_for_lock(spec.place), known_sha256(spec, session_),
                                  spec.strip, spec.into));
    }
    return lines;
  }

  bool reads_local_files() override {
    return std::ranges::any_of(session_.manifest.archives, [&](const ArchiveSpec& spec) {
      return local_path(to_url(spec.place, session_.manifest.folder())).has_value();
    });
  }

  std::unique_ptr<Source> source(const SourceRequest& request) override {
    return std::make_unique<ArchiveSource>(session_, request.pins, fetched_);
  }

  std::string name_of(const Written& entry) override { return entry.text; }

  std::unique_ptr<ByteStream> open(const LockedPackage& package) override {
    return open_archive(session_, package);
  }

  FileList unpack(const LockedPackage& package, ByteStream& bytes, const Path& folder) override {
    Unpacker unpacker(folder, package.file, bytes);
    unpacker.add_archive(unpacker.archive());
    return unpacker.finish();
  }

  void lay_out(const std::vector<const StoredPackage*>& packages, Layout& layout) override {
    for (const StoredPackage* stored : packages) {
      const LockedPackage& package = stored->package;
      const std::string into = package.detail("into");
      const uint64_t strip = parse_number(package.detail("strip")).value_or(0);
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
  const Session& session_;
  Memo<std::string> fetched_;
};

}  // namespace

std::unique_ptr<Plugin> make_plugin(const Session& session) {
  return std::make_unique<ArchivePlugin>(session);
}

}  // namespace tfprov::archives
