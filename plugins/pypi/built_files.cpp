#include "plugins/pypi/built_files.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "cache/hash.hpp"
#include "plugins/binaries/binary.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

/// Where a member of a wheel goes, from the prefix.
Path installed_path(std::string_view member, const std::string& site_packages) {
  const auto [top, inside] = cut(member, "/");
  if (!top.ends_with(".data")) return Path(site_packages) / member;
  const auto [scheme, path] = cut(inside, "/");
  return Path(scheme == "scripts" ? "bin" : scheme == "data" ? "" : site_packages) / path;
}

std::string relative_search_path(std::string_view search_path, const Path& binary,
                                 const BuildJob& job) {
  Strings folders;
  for (const std::string_view word : words(search_path, ":")) {
    std::string folder(word);
    // The scratch folder may be reached through a link, and a compiler may have followed that.
    for (const Path& scratch : {job.scratch, fs::canonical(job.scratch)}) {
      const Path inside = Path(word).lexically_normal().lexically_relative(scratch);
      if (inside.empty() || *inside.begin() == "..") continue;
      folder =
          *inside.begin() != "tools"
              ? ""
              : "$ORIGIN/" + inside.lexically_relative("tools" / binary.parent_path()).string();
    }
    if (!folder.empty() && !has(folders, folder)) folders.push_back(folder);
  }
  // The new text must fit into the old one's place.
  while (join(folders, ":").size() > search_path.size()) folders.pop_back();
  return join(folders, ":");
}

void rewrite(const Path& root, FileRecord& file, const std::string& bytes) {
  fs::remove(root / file.path);
  write_new_file(root / file.path, bytes, {.executable = file.executable, .writable = false});
  file.content = content_digest(bytes);
  file.stamp = stamp_of(root / file.path).value_or(FileStamp{});
}

}  // namespace

void make_search_paths_relative(const BuildJob& job, FileList& files) {
  const std::string& site_packages =
      python::interpreter(job.tools, job.package.label()).site_packages;
  Strings changed;
  for (FileRecord& file : files) {
    if (file.type != FileRecord::Type::File || (!file.executable && !python::is_binary(file.path)))
      continue;
    std::string bytes = read_file(job.result / file.path);
    const Binary binary = Binary::parse(bytes).value_or(Binary{});
    const std::string_view old = binary.runpath.value_or(binary.rpath);
    const std::string text =
        relative_search_path(old, installed_path(file.path, site_packages), job);
    if (text == old) continue;
    // The linker lets another name share the end of this text, so a rest that does no harm stays.
    const size_t start = old.data() - bytes.data();
    const size_t cleared = std::max(text.size() + 1, std::min(old.rfind('/'), old.size()));
    bytes.replace(start, cleared, text + std::string(cleared - text.size(), '\0'));
    rewrite(job.result, file, bytes);
    changed.push_back(file.path);
  }
  for (FileRecord& file : files) {
    if (changed.empty() || !glob_match("*.dist-info/RECORD", file.path)) continue;
    // Installing computes the digests that a RECORD lacks.
    const std::string record = read_file(job.result / file.path);
    std::string kept;
    for (const std::string_view row : words(record, "\r\n")) {
      if (!has(changed, cut(row, ",").first)) kept.append(row).append("\n");
    }
    rewrite(job.result, file, kept);
  }
}

void restore_binaries(const StoreEntry& built, const Path& project) {
  for (const FileRecord& list : built.files) {
    const auto [folder, name] = cut(list.path, "/");
    if (!folder.ends_with(python::kBuiltSuffix) || name != "places.json") continue;
    const Json places = parse_json(built.read(list.path).value_or(""));
    for (const auto& place : places.items()) {
      const FileRecord* binary = built.find(fmt::format("{}/{}", folder, place.key()));
      const Path target = project / contained_path(place.value().get<std::string>()).value_or("");
      if (binary == nullptr ||
          (fs::is_regular_file(target) && has_content(target, binary->content)))
        continue;
      if (!fs::is_directory(target.parent_path())) continue;
      replace_file(target, *stream_file(built.root / binary->path), Durability::Cached);
    }
  }
}

}  // namespace tfprov::pypi
