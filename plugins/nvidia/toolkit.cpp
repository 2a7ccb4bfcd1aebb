#include "plugins/nvidia/toolkit.hpp"

#include <fmt/core.h>

namespace tfprov::nvidia {
namespace {

/// The paths of the files and links below a folder, from that folder.
Strings files_below(const Layout& layout, const std::string& folder) {
  Strings paths;
  const std::string front = folder + "/";
  for (auto next = layout.placements().lower_bound(front);
       next != layout.placements().end() && next->first.starts_with(front); ++next) {
    if (next->second.file.type != FileRecord::Type::Folder)
      paths.push_back(next->first.substr(front.size()));
  }
  return paths;
}

/// Unless the prefix has something there already, or a link in place of a folder above it.
void add_link(Layout& layout, const std::string& path, const std::string& target) {
  const auto& placements = layout.placements();
  if (placements.contains(path)) return;
  for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
    const auto above = placements.find(path.substr(0, end));
    if (above != placements.end() && above->second.file.type != FileRecord::Type::Folder) return;
  }
  layout.place(
      {"cuda",
       {.path = path,
        .type = FileRecord::Type::Symlink,
        .content = Path(target).lexically_relative(Path(path).parent_path()).generic_string()}});
}

}  // namespace

void complete_toolkit(Layout& layout) {
  if (!layout.placements().contains("bin/nvcc")) return;
  const std::string toolkit =
      "targets/" + replace_all(layout.platform().processor, "aarch64", "sbsa") + "-linux";
  const std::string wheels =
      layout.interpreter ? layout.interpreter->site_packages + "/nvidia" : "";
  for (const std::string& file : wheels.empty() ? Strings() : files_below(layout, wheels)) {
    const auto [part, inside] = cut(file, "/");
    const std::string source = fmt::format("{}/{}", wheels, file);
    // nvcc must keep to the headers of its own release for these.
    if (part == "cuda_runtime" || part == "cuda_nvcc" || inside.ends_with(".py")) continue;
    if (inside.starts_with("include/"))
      add_link(layout, fmt::format("{}/{}", toolkit, inside), source);
    if (!glob_match("lib/lib*.so*", inside)) continue;
    // The linker asks for a library without its version.
    const std::string name = fmt::format("{}.so", cut(inside, ".so").first);
    add_link(layout, fmt::format("{}/{}", toolkit, name), source);
    add_link(layout, name, source);
  }
  for (const std::string& header : files_below(layout, toolkit + "/include")) {
    std::string_view name = header;
    consume(name, "cccl/");  // From CUDA 13 on, Thrust and CUB are below that.
    add_link(layout, fmt::format("include/{}", name),
             fmt::format("{}/include/{}", toolkit, header));
  }
}

}  // namespace tfprov::nvidia
