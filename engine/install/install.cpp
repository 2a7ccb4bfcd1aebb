#include "engine/install/install.hpp"

#include <ctime>
#include <set>

#include <fmt/core.h>

#include "base/system.hpp"
#include "engine/link/lay_out.hpp"
#include "engine/link/link.hpp"
#include "engine/stack/launchers.hpp"
#include "engine/stack/usage.hpp"

namespace tfprov {
namespace {

constexpr const char* kOwner = "tfprov";

/// As `glob_match`, but a `*` stays within one part of the path.
bool matches_any(const Strings& patterns, std::string_view path) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return glob_match(pattern, path) &&
           std::ranges::count(pattern, '/') == std::ranges::count(path, '/');
  });
}

/// Puts CUDA's libraries, and no others, on the library path. The whole of `lib/` there would
/// hand the stack's OpenSSL and ncurses to every program of the system.
void expose_libraries(const Catalog& catalog, Layout& layout) {
  const std::string links = fmt::format("{}/lib", kOwnFolder);
  std::set<std::string> folders;
  std::vector<Placement> added;
  for (const auto& entry : layout.placements()) {
    const std::string& path = entry.first;
    if (!contains(path, ".so") || !has(path, '/')) continue;
    const std::string folder = path.substr(0, path.rfind('/'));
    if (matches_any(catalog.library_folders, folder)) {
      folders.insert(folder);
    } else if (matches_any(catalog.library_files, path)) {
      folders.insert(links);
      added.push_back({kOwner,
                       {.path = links + path.substr(folder.size()),
                        .type = FileRecord::Type::Symlink,
                        .content = "../../" + path}});
    }
  }
  for (Placement& link : added) layout.place(std::move(link));
  for (const std::string& folder : folders) {
    layout.activation.edits.push_back({layout.platform().library_variable(),
                                       EnvEdit::Action::Prepend,
                                       (layout.prefix() / folder).string()});
  }
}

}  // namespace

Layout GenerationBuilder::plan_layout(const Recipe& recipe,
                                      const std::vector<StoredPackage>& packages,
                                      const Path& prefix, Layout::Destination destination) const {
  Layout layout(prefix, recipe.target.platform, destination);
  lay_out(plugins_, packages, layout, progress_);
  if (!layout.platform().is_windows()) expose_libraries(catalog_, layout);
  layout.activation.edits.push_back({kPrefixVariable, EnvEdit::Action::Set, prefix.string()});
  for (const EnvEdit& edit : recipe.env)
    layout.activation.last_edits.push_back(
        expanded(edit, prefix, layout.interpreter ? layout.interpreter->site_packages : ""));
  for (const std::string& source : plugins_.sources()) plugins_.placer(source).finish(layout);
  return layout;
}

void write_own_files(const GenerationPaths& paths, const Layout& layout, const FileList& files,
                     const Path& tfprov) {
  write_file_list(paths.files(), files);
  write_activation(paths.activation(), layout.activation);
  write_launchers(paths, tfprov, GenerationPaths{layout.prefix()}.stack_folder());
  write_pin(paths);
  write_new_file(paths.prefix_file(), layout.prefix().string());
}

Generation GenerationBuilder::install_generation(const Recipe& recipe,
                                                 const GenerationPaths& paths) const {
  supplier_.supply(
      recipe.solution, Scrutiny::Stamps, [&](const std::vector<StoredPackage>& packages) {
        const Layout layout = plan_layout(recipe, packages, paths.prefix);
        progress_.say(fmt::format("Linking generation {}", paths.prefix.filename().string()));
        write_own_files(paths, layout, link_layout(layout, progress_), own_executable());
      });
  return {.paths = paths, .created = std::time(nullptr), .recipe = recipe};
}

Strings GenerationBuilder::repair_generation(const Generation& generation, Scrutiny scrutiny,
                                             Rescue& rescue,
                                             const std::function<void()>& first) const {
  const Path& prefix = generation.paths.prefix;
  const FileList files = read_file_list(generation.paths.files());
  const std::vector<const FileRecord*> damaged = find_damage(prefix, files, scrutiny);
  if (damaged.empty()) return {};
  first();
  supplier_.supply(
      generation.recipe.solution, scrutiny, [&](const std::vector<StoredPackage>& packages) {
        restore_files(plan_layout(generation.recipe, packages, prefix), damaged, rescue);
      });
  sync_file_system(prefix);
  Strings paths;
  for (const FileRecord* file : damaged) paths.push_back(file->path);
  return paths;
}

}  // namespace tfprov
