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
  return fetcher_.keep(*fetcher_.open({.url = file.url(), .sha256 = sha256}).body, file.name,
                       file.checksum);
}

Metadata MetadataReader::read_wheel(const IndexFile& file) const {
  const std::string url = file.url();
  Response tail;
  // The lock needs a SHA-256, so a file whose index gives none is fetched whole.
  if (file.checksum.algorithm == "sha256" && !local_path(url)) {
    if (file.metadata_sha256) {
      const auto [path, query] = cut(url, "?");
      const std::optional<Page> page = fetcher_.page(
          {.url = fmt::format("{}.metadata{}{}", path, query.empty() ? "" : "?", query),
           .kind = PageRequest::Kind::Immutable,
           .sha256 = *file.metadata_sha256,
           .optional = true});
      if (page)
        return describing(parse_core_metadata(read_file(page->file)), file.checksum.hex, file.size);
    }
    tail = fetcher_.open({.url = url, .range = fmt::format("-{}", kZipTailSize)});
    if (tail.head.status == 206) {
      const auto read = [&](uint64_t offset, uint64_t size) {
        const Response part =
            fetcher_.open({.url = url, .range = fmt::format("{}-{}", offset, offset + size - 1)});
        const std::string bytes = part.body->rest();
        return part.head.status == 206 ? bytes : bytes.substr(std::min(offset, bytes.size()), size);
      };
      const uint64_t size = tail.head.file_size;
      return describing(read_zipped(tail.body->rest(), size, read, file.name), file.checksum.hex,
                        size);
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
  return metadata;
}

const Metadata& MetadataReader::read(const IndexFile& file, const std::string& subdirectory) {
  const std::string key = sha256(join(
      {file.name, file.checksum.hex.empty() ? file.url() : file.checksum.hex, subdirectory}, "\n"));
  return known_.get(key, [&] {
    const Path saved = fetcher_.cache_folder("metadata") / key;
    // Without a checksum, the same address may hold another file tomorrow.
    const bool lasting =
        !file.checksum.hex.empty() || (fetcher_.offline() && !local_path(file.url()));
    const bool is_wheel = file.name.ends_with(".whl");
    std::optional<Metadata> known = lasting ? load_metadata(saved) : std::nullopt;
    if (known && (is_wheel || known->contents || fetcher_.offline())) return std::move(*known);
    Metadata metadata = is_wheel ? read_wheel(file) : read_sdist(file, subdirectory);
    save_metadata(saved, metadata);
    return metadata;
  });
}

}  // namespace tfprov::pypi
