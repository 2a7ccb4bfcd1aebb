#include "engine/verify/files.hpp"

#include <fmt/core.h>

#include "engine/stack/rescue.hpp"

namespace tfprov {

CheckResult check_files(const Catalog& catalog, const Generation& generation, Scrutiny scrutiny) {
  constexpr size_t kMostNamed = 10;
  const Path& prefix = generation.paths.prefix;
  const FileList files = read_file_list(generation.paths.files());
  std::map<std::string, Strings> found;
  for (const FileRecord* file : find_damage(prefix, files, scrutiny)) {
    found[is_occupied(prefix / file->path) ? "changed" : "missing"].push_back(file->path);
  }
  if (scrutiny == Scrutiny::Contents && generation.lists_every_file) {
    for (std::string& path : added_files(generation.paths, files, catalog.caches))
      found["added"].push_back(std::move(path));
  }
  if (found.empty()) {
    return {
        "files", CheckResult::Status::Passed,
        fmt::format(
            "{} files are as installed{}", files.size(),
            generation.lists_every_file ? "" : "; a generation this old cannot tell added ones")};
  }
  Strings lines;
  for (const auto& [kind, paths] : found) {
    for (size_t i = 0; i < std::min(kMostNamed, paths.size()); ++i)
      lines.push_back(fmt::format("{}: {}", kind, paths[i]));
    if (paths.size() > kMostNamed)
      lines.push_back(fmt::format("{}: {} more", kind, paths.size() - kMostNamed));
  }
  return {.name = "files",
          .status = CheckResult::Status::Failed,
          .detail = join(lines, "\n"),
          .remedy = "run `tfprov apply --repair`"};
}

}  // namespace tfprov
