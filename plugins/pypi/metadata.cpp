#include "plugins/pypi/metadata.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "cache/archive.hpp"
#include "cache/hash.hpp"
#include "cache/url.hpp"
#include "cache/zip.hpp"
#include "plugins/pypi/formats.hpp"
#include "plugins/pypi/source_tree.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {

std::optional<Metadata> load_metadata(const Path& path) {
  const Json json = Json::parse(read_file_if_present(path).value_or(""), nullptr, false);
  if (!json.is_object()) return std::nullopt;
  return Metadata{
      text_at(json, "name"),
      text_at(json, "version"),
      text_at(json, "requires_python"),
      json.contains("dependencies") ? std::optional(texts_at(json, "dependencies")) : std::nullopt,
      texts_at(json, "build_dependencies"),
      text_at(json, "sha256"),
      number_at(json, "size"),
      json.contains("contents")
          ? std::make_shared<SourceContents>(json["contents"].get<SourceContents>())
          : nullptr};
}

void save_metadata(const Path& path, const Metadata& metadata) {
  Json json;
  json["name"] = metadata.name;
  json["version"] = metadata.version;
  json["requires_python"] = metadata.requires_python;
  if (metadata.dependencies) json["dependencies"] = *metadata.dependencies;
  json["build_dependencies"] = metadata.build_dependencies;
  json["sha256"] = metadata.sha256;
  json["size"] = metadata.size;
  if (metadata.contents) json["contents"] = *metadata.contents;
  replace_file(path, to_text(json), Durability::Cached);
}

namespace {

Metadata read_zipped(std::string_view tail, uint64_t size, const ReadRange& read,
                     const std::string& name) {
  for (const ZipMember& member : read_zip_directory(tail, size, read, name)) {
    if (cut(member.name, "/").first.ends_with(".dist-info") &&
        cut(member.name, "/").second == "METADATA") {
      return parse_core_metadata(read_zip_member(member, read, name));
    }
  }
  fail_archive(name, "it has no METADATA");
}

Metadata describing(Metadata metadata, std::string sha256, uint64_t size) {
  metadata.sha256 = std::move(sha256);
  metadata.size = size;
  return metadata;
}

}  // namespace

Metadata parse_core_metadata(std::string_view text) {
  return {.name = fold_name(header_value(text, "Name")),
          .version = header_value(text, "Version"),
          .requires_python = header_value(text, "Requires-Python"),
          .dependencies = header_values(text, "Requires-Dist")};
}

Download MetadataReader::whole_file(const IndexFile& file, ByteStream* begun) const {
  if (begun != nullptr) return fetcher_.keep(*begun, file.name, file.checksum);
  if (const std::optional<Path> path = local_path(file.url()); path && fs::exists(*path)) {
    Download found{*path, fetcher_.local_sha256(*path)};
    if (file.checksum.algorithm == "sha256")
      require_checksum(file.name, file.checksum.hex, found.sha256);
    return found;
  }
  const std::string sha256 = file.checksum.algorithm == "sha256" ? file.checksum.hex : "";
  return fetcher_.keep(*fetcher_for(file).open({.url = file.url(), .sha256 = sha256}).body,
                       file.name, file.checksum);
}

bool MetadataReader::is_cheap(const IndexFile& file) const {
  const std::lock_guard guard(mutex_);
  return file.name.ends_with(".whl") &&
         (file.metadata_sha256 || pages_with_ranges_.contains(file.page_url));
}

Metadata MetadataReader::read_wheel(const IndexFile& file) {
  const std::string url = file.url();
  Response tail;
  const std::string sha256 = file.checksum.algorithm == "sha256" ? file.checksum.hex : "";
  if (!local_path(url)) {
    if (file.metadata_sha256) {
      const auto [path, query] = cut(url, "?");
      const std::optional<std::string> text = fetcher_for(file).text(
          {.url = fmt::format("{}.metadata{}{}", path, query.empty() ? "" : "?", query),
           .sha256 = *file.metadata_sha256,
           .optional = true});
      if (text) return describing(parse_core_metadata(*text), sha256, file.size);
    }
    // Some servers take only a range that says where it starts.
    tail = fetcher_for(file).open({.url = url,
                                   .range = file.size > kZipTailSize
                                                ? fmt::format("{}-", file.size - kZipTailSize)
                                                : fmt::format("-{}", kZipTailSize)});
    if (tail.head.status == 206) {
      {
        const std::lock_guard guard(mutex_);
        pages_with_ranges_.insert(file.page_url);
      }
      const auto read = [&](uint64_t offset, uint64_t size) {
        const Response part = fetcher_for(file).open(
            {.url = url, .range = fmt::format("{}-{}", offset, offset + size - 1)});
        const std::string bytes = part.body->rest();
        return part.head.status == 206 ? bytes : bytes.substr(std::min(offset, bytes.size()), size);
      };
      const uint64_t size = tail.head.file_size;
      return describing(read_zipped(tail.body->rest(), size, read, file.name), sha256, size);
    }
  }
  const Download whole = whole_file(file, tail.head.status == 200 ? tail.body.get() : nullptr);
  const uint64_t size = fs::file_size(whole.file);
  const auto read = [&](uint64_t offset, uint64_t count) {
    return stream_file(whole.file, offset, count)->rest();
  };
  return describing(
      read_zipped(read(size - std::min(size, kZipTailSize), size), size, read, file.name),
      whole.sha256, size);
}

Metadata MetadataReader::read_sdist(const IndexFile& file, const std::string& subdirectory) const {
  const Download whole = whole_file(file);
  const std::unique_ptr<ByteStream> bytes = stream_file(whole.file);
  const std::unique_ptr<ArchiveReader> archive = read_archive(*bytes, file.name);
  Declarations found;
  const auto contents = std::make_shared<SourceContents>();
  Strings paths;
  std::map<std::string, std::string> eggs;  // From project to requires.txt.
  while (const std::optional<ArchiveEntry> entry = archive->next_entry()) {
    const std::string whole_path = contained_path(entry->name).value_or("");
    std::string_view path = cut(whole_path, "/").second;
    if (!subdirectory.empty() && !consume(path, contained_path(subdirectory).value_or("") + "/"))
      continue;
    if (entry->type != ArchiveEntry::Type::Folder) paths.emplace_back(path);
    if (path == "PKG-INFO") {
      found.pkg_info = archive->rest();
      contents->day = day_text(std::chrono::floor<std::chrono::days>(
          std::chrono::sys_seconds(std::chrono::seconds(entry->modified))));
    } else if (SourceContents::is_script(path)) {
      const std::string text = archive->rest();
      contents->add_script(path, text);
      if (path == "pyproject.toml") found.pyproject = text;
    }
    const auto [egg, inside] = cut(path, ".egg-info/");
    if (!inside.empty() && std::ranges::count(egg, '/') <= 1) {
      std::string& requires_txt = eggs[fold_name(egg.substr(egg.find('/') + 1))];
      if (inside == "requires.txt") requires_txt = archive->rest();
    }
  }
  const auto egg = eggs.find(parse_core_metadata(found.pkg_info.value_or("")).name);
  if (egg != eggs.end()) found.requires_txt = egg->second;
  // Most backends give every file one fixed time, so that their archives are reproducible.
  if (found.pyproject.value_or("").contains("build-backend")) contents->day.clear();
  contents->add_files(paths);
  Metadata metadata =
      describing(read_declarations(found, file.name), whole.sha256, fs::file_size(whole.file));
  metadata.contents = contents;
  contents->wheel_index = stub_wheel_index(found.pyproject, file.name);
  // A stub's PKG-INFO is a copy of its wheel's metadata.
  if (!contents->wheel_index.empty() && !metadata.dependencies) metadata.dependencies = Strings();
  return metadata;
}

const std::string& MetadataReader::lasting_key(const IndexFile& file) {
  if (!file.checksum.hex.empty()) return file.checksum.hex;
  return keys_.get(file.url(), [&]() -> std::string {
    if (local_path(file.url())) return "";
    if (fetcher_.offline()) return file.url();
    const ResponseHead head = fetcher_for(file).ask({.url = file.url(), .range = "0-0"}).head;
    if (head.etag.empty() && head.last_modified.empty()) return "";
    return fmt::format("{} {} {} {}", file.url(), head.etag, head.last_modified, head.file_size);
  });
}

namespace {

std::string cache_name(const IndexFile& file, const std::string& key,
                       const std::string& subdirectory) {
  return sha256(join({file.name, key, subdirectory}, "\n"));
}

}  // namespace

void MetadataReader::remember(const IndexFile& file, const std::string& subdirectory,
                              const Metadata& metadata) {
  // Its address alone is the key for a later run that is offline.
  for (const std::string& key : {lasting_key(file), file.checksum.hex.empty() ? file.url() : ""}) {
    if (!key.empty())
      save_metadata(fetcher_.cache_folder("metadata") / cache_name(file, key, subdirectory),
                    metadata);
  }
}

const Metadata& MetadataReader::read(const IndexFile& file, const std::string& subdirectory) {
  const std::string& key = lasting_key(file);
  const std::string name = cache_name(file, key.empty() ? file.url() : key, subdirectory);
  return known_.get(name, [&] {
    const bool is_wheel = file.name.ends_with(".whl");
    std::optional<Metadata> known =
        key.empty() ? std::nullopt : load_metadata(fetcher_.cache_folder("metadata") / name);
    if (known && (is_wheel || known->contents || fetcher_.offline())) return std::move(*known);
    Metadata metadata = is_wheel ? read_wheel(file) : read_sdist(file, subdirectory);
    remember(file, subdirectory, metadata);
    return metadata;
  });
}

const Metadata& MetadataReader::read_whole(const IndexFile& file) {
  const Metadata& known = read(file);
  if (!known.sha256.empty()) return known;
  return whole_.get(file.url(), [&] {
    const Download whole = whole_file(file);
    Metadata metadata = describing(known, whole.sha256, fs::file_size(whole.file));
    remember(file, "", metadata);
    return metadata;
  });
}

}  // namespace tfprov::pypi
