#include "plugins/pypi/wheel.hpp"

#include <set>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "cache/unpack.hpp"
#include "plugins/pypi/details.hpp"
#include "plugins/pypi/file_name.hpp"
#include "plugins/pypi/formats.hpp"
#include "plugins/python/foreign.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

std::string csv_field(const std::string& text) {
  return text.find_first_of(",\"\r\n") == std::string::npos
             ? text
             : '"' + replace_all(text, "\"", "\"\"") + '"';
}

/// What a RECORD says of each path: `sha256=DIGEST,SIZE`.
std::unordered_map<std::string_view, std::string_view> read_record(std::string_view text) {
  std::unordered_map<std::string_view, std::string_view> rows;
  for (const std::string_view row : words(text, "\r\n")) {
    if (const size_t comma = row.rfind(",sha256="); comma != std::string_view::npos)
      rows.emplace(row.substr(0, comma), row.substr(comma + 1));
  }
  return rows;
}

bool is_plausible(std::string_view claim, const FileRecord& file) {
  constexpr size_t kDigestSize = std::string_view("sha256=").size() + 43;
  const auto [digest, size] = cut(claim, ",");
  return trim(digest, "=").size() == kDigestSize && parse_number(size) == file.stamp.size;
}

void compare_record(const StoreEntry& entry, const std::string& dist_info, const std::string& file,
                    Progress& progress) {
  const std::string record = entry.read(dist_info + "/RECORD").value_or("");
  for (const auto& [path, claim] : read_record(record)) {
    const FileRecord* found = entry.find(path);
    if (found != nullptr && found->type == FileRecord::Type::File && !is_plausible(claim, *found))
      return progress.warn(fmt::format("the RECORD of {} is wrong about {}", file, path));
  }
}

class WheelLayout {
 public:
  WheelLayout(const StoredPackage& stored, Layout& layout)
      : package_(stored.package),
        entry_(stored.entry),
        layout_(layout),
        owner_(package_.label()),
        python_(python::interpreter(layout, owner_)),
        dist_info_(dist_info_of(entry_, owner_)) {}

  void place(const std::string& direct_url) {
    const std::string data = dist_info_.substr(0, dist_info_.rfind('.')) + ".data/";
    for (const FileRecord& file : entry_.files) {
      std::string_view path = file.path;
      if (file.type == FileRecord::Type::Folder || path == dist_info_ + "/RECORD") continue;
      if (consume(path, data)) {
        place_data(file, cut(path, "/").first, std::string(cut(path, "/").second));
      } else {
        place_file(file, in_site(path));
      }
    }
    place_entry_points();
    place_note("INSTALLER", "tfprov\n");
    if (package_.details.get(kRequested)) place_note("REQUESTED", "");
    if (!direct_url.empty()) place_note("direct_url.json", direct_url);
    place_record();
  }

 private:
  std::string in_site(std::string_view path) const {
    return fmt::format("{}/{}", python_.site_packages, path);
  }

  void place_file(FileRecord file, const std::string& path) {
    file.disposable = python::is_bytecode(path);
    placed_.push_back(&layout_.place(owner_, entry_.root, std::move(file), path));
  }

  void place_note(std::string_view name, std::string text) {
    const std::string path = in_site(fmt::format("{}/{}", dist_info_, name));
    placed_.push_back(&layout_.place_text(owner_, path, std::move(text)));
  }

  void place_data(const FileRecord& file, std::string_view scheme, const std::string& path) {
    if (scheme == "purelib" || scheme == "platlib") return place_file(file, in_site(path));
    if (scheme == "data") return place_file(file, path);
    if (scheme == "scripts") return place_script(file, path);
    if (scheme != "headers")
      fail_archive(owner_, fmt::format("its .data folder has an unknown part `{}`", scheme));
    if (layout_.platform().is_windows())
      return place_file(file, fmt::format("Include/{}/{}", package_.name, path));
    std::vector<uint64_t> version = release_numbers(python_.version);
    version.resize(2);
    const bool has_m = version[0] == 3 && version[1] < 8;
    place_file(file, fmt::format("include/python{}.{}{}/{}/{}", version[0], version[1],
                                 has_m ? "m" : "", package_.name, path));
  }

  void place_script(FileRecord file, const std::string& name) {
    constexpr std::string_view kMark = "#!python";
    const Path source = entry_.root / file.path;
    if (file.type == FileRecord::Type::File &&
        stream_file(source, 0, kMark.size())->rest() == kMark) {
      const std::string text = read_file(source);
      const auto [line, body] = cut(text, "\n");
      return note(python::place_script(layout_, owner_, name, trim(cut(line, " ").second), body,
                                       !line.starts_with("#!pythonw")));
    }
    file.copy = !file.executable;  // The mode belongs to the inode, which the store shares.
    file.executable = true;
    place_file(std::move(file), fmt::format("{}{}", layout_.platform().scripts_folder(), name));
  }

  void note(const std::vector<const Placement*>& placed) {
    placed_.insert(placed_.end(), placed.begin(), placed.end());
  }

  void place_entry_points() {
    const std::string text = entry_.read(dist_info_ + "/entry_points.txt").value_or("");
    for (const SectionLine& line : section_lines(text)) {
      // These carry the version of the Python that built the wheel, not of this one.
      const bool is_versioned = glob_match("pip*.*=*:*", line.text) && package_.name == "pip" &&
                                has(cut(line.text, "=").first, '.');
      if ((line.section == "console_scripts" || line.section == "gui_scripts") && !is_versioned) {
        note(python::place_entry_point(layout_, owner_, line.text,
                                       line.section == "console_scripts"));
      }
    }
  }

  /// The digests are the wheel's own, as with pip; only what it lacks or gets wrong is hashed.
  void place_record() {
    const std::string site = in_site("");
    const std::string own = entry_.read(dist_info_ + "/RECORD").value_or("");
    const auto claims = read_record(own);
    const size_t root_size = entry_.root.string().size() + 1;
    std::string record;
    std::unordered_set<const Placement*> seen;
    for (const Placement* placement : placed_) {
      if (!seen.insert(placement).second) continue;
      const FileRecord& file = placement->file;
      const std::string& source = placement->source;
      record += csv_field(
          file.path.starts_with(site)
              ? file.path.substr(site.size())
              : Path(file.path).lexically_relative(python_.site_packages).generic_string());
      const auto claim =
          source.empty() ? claims.end() : claims.find(std::string_view(source).substr(root_size));
      if (file.type != FileRecord::Type::File) {
        record += ",,\n";
      } else if (claim != claims.end() && is_plausible(claim->second, file)) {
        record.append(",").append(claim->second).append("\n");
      } else {
        record += fmt::format(",sha256={},{}\n",
                              hex_to_base64url(source.empty() ? sha256(placement->generate())
                                                              : sha256_of_file(source)),
                              file.stamp.size);
      }
    }
    place_note("RECORD", record + csv_field(dist_info_ + "/RECORD") + ",,\n");
  }

  const LockedPackage& package_;
  const StoreEntry& entry_;
  Layout& layout_;
  std::string owner_;
  const Interpreter& python_;
  std::string dist_info_;
  std::vector<const Placement*> placed_;
};

}  // namespace

std::string project_of_entry(std::string_view entry) {
  return python::read_info_name(entry).first;
}

std::string dist_info_of(const StoreEntry& entry, const std::string& name) {
  std::set<std::string_view> folders;
  for (const FileRecord& file : entry.files) {
    if (const std::string_view top = cut(file.path, "/").first; top.ends_with(".dist-info"))
      folders.insert(top);
  }
  if (folders.size() != 1)
    fail_archive(name, fmt::format("it has {} .dist-info folders, not one", folders.size()));
  return std::string(*folders.begin());
}

FileList unpack_wheel(const std::string& file, ByteStream& bytes, const Path& folder,
                      Progress& progress) {
  Unpacker unpacker(folder, file, bytes);
  unpacker.add_archive(unpacker.archive());
  StoreEntry entry{folder, unpacker.finish()};
  const std::string dist_info = dist_info_of(entry, file);
  const std::optional<WheelName> name = WheelName::parse(file);
  const std::string metadata = entry.read(dist_info + "/METADATA").value_or("");
  const std::optional<Version> version = Version::parse(header_value(metadata, "Version"));
  // PyTorch's wheels have had a local version in only one of the two places.
  if (!name || name->name != project_of_entry(dist_info) || !version ||
      std::is_neq(version->compare_public(name->version))) {
    fail_archive(file, fmt::format("its {} is of another project or version", dist_info));
  }
  const std::vector<uint64_t> format =
      release_numbers(header_value(entry.read(dist_info + "/WHEEL").value_or(""), "Wheel-Version"));
  if (format.empty() || format[0] != 1) fail_archive(file, "it is not of wheel format 1");
  if (format.size() > 1 && format[1] > 0)
    progress.warn(file + " is of a wheel format newer than 1.0");
  compare_record(entry, dist_info, file, progress);
  return std::move(entry.files);
}

void lay_out_wheel(const StoredPackage& stored, const std::string& direct_url, Layout& layout) {
  WheelLayout(stored, layout).place(direct_url);
}

}  // namespace tfprov::pypi
