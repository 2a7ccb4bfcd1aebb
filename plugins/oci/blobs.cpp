#include "plugins/oci/blobs.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include "base/error.hpp"
#include "cache/hash.hpp"

namespace tfprov::oci {
namespace {

/// In GNU's format, which takes names as bytes, whatever the locale.
class TarWriter {
 public:
  explicit TarWriter(const std::function<void(std::string_view)>& write) : write_(write) {
    archive_write_set_format_gnutar(handle_.get());
    archive_write_set_bytes_per_block(handle_.get(), 0);
    check(archive_write_open(handle_.get(), this, nullptr, &TarWriter::pass_on, nullptr));
  }

  void add(const Member& member) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> owned(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry* entry = owned.get();
    const fs::file_status status = fs::symlink_status(member.source);
    const bool is_file = status.type() == fs::file_type::regular;
    const bool is_link = status.type() == fs::file_type::symlink;
    archive_entry_copy_pathname(entry, member.name.c_str());
    archive_entry_set_mtime(entry, member.modified, 0);
    archive_entry_set_filetype(entry, is_file ? AE_IFREG : is_link ? AE_IFLNK : AE_IFDIR);
    archive_entry_set_perm(
        entry, is_link                                                             ? 0777
               : (status.permissions() & fs::perms::owner_exec) != fs::perms::none ? 0755
                                                                                   : 0644);
    if (is_file)
      archive_entry_set_size(entry, static_cast<la_int64_t>(fs::file_size(member.source)));
    if (is_link)
      archive_entry_copy_symlink(entry, fs::read_symlink(member.source).string().c_str());
    check(archive_write_header(handle_.get(), entry));
    if (!is_file) return;
    stream_file(member.source)->for_each([&](std::string_view block) {
      check(archive_write_data(handle_.get(), block.data(), block.size()));
    });
  }

  void finish() { check(archive_write_close(handle_.get())); }

 private:
  static la_ssize_t pass_on(archive* /*handle*/, void* context, const void* bytes, size_t size) {
    auto& self = *static_cast<TarWriter*>(context);
    try {
      self.write_({static_cast<const char*>(bytes), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

  void check(la_ssize_t result) const {
    if (failure_) std::rethrow_exception(failure_);
    if (result >= 0) return;
    const char* cause = archive_error_string(handle_.get());
    throw Error({.what = "cannot write a layer",
                 .cause = cause != nullptr ? cause : "",
                 .remedy = "please report this, with the manifest"});
  }

  const std::function<void(std::string_view)>& write_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, decltype(&archive_write_free)> handle_{archive_write_new(),
                                                                  archive_write_free};
};

/// As Docker completes a short name.
std::string full_image_name(const std::string& name) {
  if (!has(name, '/')) return "docker.io/library/" + name;
  const std::string_view first = cut(name, "/").first;
  return first.find_first_of(".:") != std::string_view::npos || first == "localhost"
             ? name
             : "docker.io/" + name;
}

std::string path_of(const Blob& blob) {
  return "blobs/sha256/" + blob.sha256;
}

}  // namespace

LayoutFolder::LayoutFolder(Path folder) : folder_(std::move(folder)) {
  if (fs::exists(folder_) && !fs::exists(folder_ / "oci-layout") &&
      !(fs::is_directory(folder_) && list_folder(folder_).empty()))
    fail_at({folder_.string()}, "this is neither empty nor an OCI layout", "give -o another name");
}

void LayoutFolder::begin() const {
  fs::create_directories(folder_);
  if (!fs::exists(folder_ / "oci-layout")) write_new_file(folder_ / "oci-layout", "");
  replace_file(folder_ / "oci-layout", R"({"imageLayoutVersion":"1.0.0"})", Durability::Cached);
}

Blob LayoutFolder::add(const std::string& media_type,
                       const std::function<void(const Write&)>& fill) const {
  const ScratchFolder scratch(folder_);
  Blob blob{media_type};
  Hasher hasher;
  replace_file(scratch.path() / "blob", Durability::Synced, [&](const File& file) {
    fill([&](std::string_view bytes) {
      hasher.add(bytes);
      file.write(bytes);
      blob.size += bytes.size();
    });
  });
  blob.sha256 = hasher.finish();
  fs::create_directories(folder_ / "blobs/sha256");
  fs::rename(scratch.path() / "blob", folder_ / path_of(blob));
  return blob;
}

Blob LayoutFolder::add_text(const char* media_type, std::string_view text) const {
  return add(media_type, [&](const Write& write) { write(text); });
}

void LayoutFolder::add_copy(const Base::Layer& layer) const {
  if (!fs::exists(folder_ / path_of(layer.blob)))
    add("", [&](const Write& write) { stream_file(layer.file)->for_each(write); });
}

Blob LayoutFolder::add_layer(const std::vector<Member>& members) const {
  return add(kLayerType, [&](const Write& write) {
    TarWriter tar(write);
    for (const Member& member : members) tar.add(member);
    tar.finish();
  });
}

void LayoutFolder::name_image(const std::string& tag, const Blob& manifest, const Blob& config,
                              const std::vector<Blob>& layers) const {
  sync_folder(folder_ / "blobs/sha256");
  const FileLock lock = FileLock::exclusive(folder_ / ".lock");
  const auto read = [&](const char* name, const char* empty) {
    return parse_json(read_file_if_present(folder_ / name).value_or(empty));
  };
  const auto replace = [](Json& list, const Json& entry, const char* tag_place) {
    const Json::json_pointer place(tag_place);
    std::erase_if(list.get_ref<Json::array_t&>(), [&](const Json& other) {
      return other.contains(place) && other[place] == entry[place];
    });
    list.push_back(entry);
  };

  // What `docker load` reads, unless it keeps its images in containerd.
  Json saved = read("manifest.json", "[]");
  Json image{{"Config", path_of(config)}, {"RepoTags", Json::array({lower(tag) + ":latest"})}};
  for (const Blob& layer : layers) image["Layers"].push_back(path_of(layer));
  replace(saved, image, "/RepoTags");
  replace_file(folder_ / "manifest.json", saved.dump(), Durability::Synced);

  Json index = read("index.json", R"({"schemaVersion":2,"manifests":[]})");
  if (!index["manifests"].is_array()) index["manifests"] = Json::array();
  Json entry = manifest.descriptor();
  entry["annotations"][kTagKey] = tag;
  // By this containerd names it, and so does a Docker that keeps its images there.
  entry["annotations"]["io.containerd.image.name"] = full_image_name(lower(tag)) + ":latest";
  replace(index["manifests"], entry, fmt::format("/annotations/{}", kTagKey).c_str());
  replace_file(folder_ / "index.json", index.dump(), Durability::Synced);
}

}  // namespace tfprov::oci
