#include "engine/stack/shadows.hpp"

#include <set>

#include <fmt/core.h>

#include "engine/stack/activation.hpp"

namespace tfprov {
namespace {

/// Empty unless importing would stop at this entry. A namespace package lets the search go on.
std::string module_at(const Path& entry) {
  const std::string name = entry.filename().string();
  std::error_code unreadable;
  const bool is_module = glob_match_any({"*.py", "*.pyc", "*.so", "*.pyd"}, name) ||
                         fs::exists(entry / "__init__.py", unreadable);
  return is_module ? std::string(cut(name, ".").first) : "";
}

}  // namespace

Shadows Shadows::in(const GenerationPaths& paths) {
  const std::optional<std::string> list = environment_variable(kVariable);
  const std::vector<Path> sites = list ? paths.sites() : std::vector<Path>();
  if (!list || sites.empty() || !fs::exists(paths.activation())) return {};
  for (const EnvEdit& edit : read_activation(paths.activation()).last_edits) {
    if (fold_case(edit.name) == kVariable && !edit.extends()) return {};
  }
  std::set<std::string> own;
  for (const Path& entry : list_folder(sites[0]))
    own.emplace(cut(entry.filename().string(), ".").first);
  own.erase("");

  Shadows shadows;
  for (const std::string_view entry : split(*list, kPathListSeparator)) {
    const Path folder = (fs::current_path() / entry).lexically_normal();
    shadows.folders.push_back(folder.string());
    std::error_code unreadable;
    if (fs::equivalent(folder, sites[0], unreadable)) continue;
    for (const Path& file : glob(folder, "*")) {
      const std::string name(cut(file.filename().string(), ".").first);
      if (own.contains(name) && own.erase(module_at(file)) > 0)
        shadows.modules.push_back(file.string());
    }
  }
  return shadows;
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
      kVariable,
      join({modules.begin(), modules.begin() + static_cast<std::ptrdiff_t>(named)}, ", "),
      named < modules.size() ? fmt::format(" and {} more", modules.size() - named) : "");
}

}  // namespace tfprov
