#include "plugins/nvidia/local.hpp"

#include <fmt/core.h>

#include "base/json.hpp"

namespace tfprov::nvidia {
namespace {

std::string leading_version(std::string_view text) {
  return std::string(
      trim(consume_while(text, [](char c) { return is_digit(c) || c == '.'; }), "."));
}

std::optional<uint64_t> macro(const std::string& header, std::string_view name) {
  for (const std::string_view line : words(header, "\r\n")) {
    const std::vector<std::string_view> parts = words(line);
    if (parts.size() >= 3 && parts[0] == "#define" && parts[1] == name)
      return parse_number(parts[2]);
  }
  return std::nullopt;
}

std::string read_headers(const Path& root, const Strings& names) {
  std::string text;
  for (const std::string& name : names)
    text += read_file_if_present(root / "include" / name).value_or("");
  return text;
}

std::string installed_version(const std::string& package, const Path& root) {
  if (package == kCudnn) {
    const std::string header = read_headers(root, {"cudnn_version.h", "cudnn.h"});
    const auto major = macro(header, "CUDNN_MAJOR");
    return !major ? ""
                  : fmt::format("{}.{}.{}", *major, macro(header, "CUDNN_MINOR").value_or(0),
                                macro(header, "CUDNN_PATCHLEVEL").value_or(0));
  }
  const std::string note = read_file_if_present(root / "version.txt").value_or("");
  if (contains(note, "CUDA Version ")) return leading_version(cut(note, "CUDA Version ").second);
  const auto number = macro(read_headers(root, {"cuda_runtime_api.h"}), "CUDART_VERSION");
  return number ? fmt::format("{}.{}", *number / 1000, *number % 1000 / 10) : "";
}

std::optional<Local> read_installation(const std::string& package, const Path& root) {
  const std::string library = package == kCuda ? "cudart" : package;
  const std::string version = installed_version(package, root);
  for (const std::string& folder : Strings{
           "lib64", "lib", "lib/" + Platform::host().processor + "-linux-gnu", "bin", "bin/x64"}) {
    for (const Path& file : version.empty() ? std::vector<Path>() : list_folder(root / folder)) {
      const std::string name = file.filename().string();
      if (name.starts_with("lib" + library + ".so") || name.starts_with(library + "64_"))
        return Local{version, "", root, folder};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Local> read_file_name(const std::string& package, std::string_view name) {
  Local local;
  if (package == kCuda && consume(name, "cuda_")) {
    local.version = leading_version(name);
  } else if (package == kCudnn && consume(name, "cudnn-")) {
    // cudnn-9.0-linux-x64-v7.1.tgz, or later cudnn-linux-x86_64-8.9.7.29_cuda12-archive.tar.xz.
    const bool is_old = !name.empty() && is_digit(name[0]);
    const std::string_view after_platform = cut(cut(name, "-").second, "-").second;
    local.version = leading_version(is_old ? cut(name, "-v").second : after_platform);
    local.cuda = leading_version(is_old ? name : cut(name, "_cuda").second);
    // From 8.1 on, a build serves the whole of CUDA 11.
    if (local.cuda.starts_with("11.") && !local.version.starts_with("8.0")) local.cuda = "11";
  }
  return local.version.empty() ? std::nullopt : std::optional(local);
}

std::optional<Local> find_local(const Manifest& manifest, const std::string& package) {
  const StackEntry* entry = manifest.entry(package);
  if (entry == nullptr || !entry->place) {
    const std::optional<Local> toolkit =
        package == kCudnn ? find_local(manifest, kCuda) : std::nullopt;
    return toolkit && !toolkit->libraries.empty() ? read_installation(package, toolkit->path)
                                                  : std::nullopt;
  }
  const Written& place = entry->place.value();
  const Path path = (manifest.folder() / place.text / "").lexically_normal().parent_path();
  if (!fs::exists(path))
    fail_at(place.where, fmt::format("{} does not exist", path.string()),
            "paths are relative to the manifest");
  if (fs::is_directory(path)) {
    if (std::optional<Local> found = read_installation(package, path)) return found;
    fail_at(place.where, fmt::format("{} holds no {} installation", path.string(), package),
            "name the folder that has `include` and `lib64` (or `bin`) in it");
  }
  std::optional<Local> archive = read_file_name(package, path.filename().string());
  if (!archive)
    fail_at(place.where, fmt::format("the name of {} does not tell its version", path.string()),
            "give the file the name that NVIDIA gave it");
  archive->path = path;
  return archive;
}

}  // namespace tfprov::nvidia
