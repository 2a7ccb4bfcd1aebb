#include "engine/stack/runtime.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace tfprov {

void Shadows::add_to(Environment& environment) const {
  if (!folders.empty()) environment[variable] = join(folders, {&kPathListSeparator, 1});
}

std::string Shadows::identity() const {
  return join(folders, "\n") + join(modules, "\n");
}

std::string Shadows::warning() const {
  constexpr size_t kMostNamed = 5;
  if (modules.empty()) return "";
  const size_t named = std::min(kMostNamed, modules.size());
  return fmt::format(
      "your {0} hides modules of the stack behind {1}{2}; to use the stack's, unset it, or put "
      "`{0}:` under the manifest's `env`",
      variable, join({modules.begin(), modules.begin() + static_cast<std::ptrdiff_t>(named)}, ", "),
      named < modules.size() ? fmt::format(" and {} more", modules.size() - named) : "");
}

std::string Runtime::package_folder(const Path& prefix) const {
  const std::vector<Path> all = package_folders(prefix);
  return all.empty() ? "" : all[0].lexically_relative(prefix).generic_string();
}

}  // namespace tfprov
