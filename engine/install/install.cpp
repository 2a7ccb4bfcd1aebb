#include "engine/install/install.hpp"

#include <ctime>
#include <set>

#include <fmt/core.h>

#include "base/system.hpp"
#include "engine/link/bytecode.hpp"
#include "engine/link/lay_out.hpp"
#include "engine/link/link.hpp"
#include "engine/stack/launchers.hpp"
#include "engine/stack/usage.hpp"
#include "engine/supply/inputs.hpp"

namespace tfprov {

Layout GenerationBuilder::plan_layout(const Recipe& recipe,
                                      const std::vector<StoredPackage>& packages,
                                      const Path& prefix, Layout::Destination destination) const {
  Layout layout(prefix, recipe.target.platform, destination);
  lay_out(catalog_, plugins_, packages, recipe.env, layout, progress_);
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
        Layout layout = plan_layout(recipe, packages, paths.prefix);
        share_bytecode(store_, packages, layout);
        progress_.say(fmt::format("Linking generation {}", paths.prefix.filename().string()));
        write_own_files(paths, layout, link_layout(layout, progress_), own_executable());
      });
  return {.paths = paths, .created = std::time(nullptr), .recipe = recipe};
}

void GenerationBuilder::forget_bytecode(const Solution& solution) const {
  for (const LockedPackage& package : solution.packages) {
    if (!package.is_in_place()) store_.empty_caches(store_key(plugins_, package, solution));
  }
}

Strings GenerationBuilder::repair_generation(const Generation& generation, Scrutiny scrutiny,
                                             Rescue& rescue,
                                             const std::function<void()>& first) const {
  const Path& prefix = generation.paths.prefix;
  const FileList files = read_file_list(generation.paths.files());
  const std::vector<const FileRecord*> damaged = find_damage(prefix, files, scrutiny);
  if (damaged.empty()) return {};
  first();
  supplier_.supply(generation.recipe.solution, scrutiny,
                   [&](const std::vector<StoredPackage>& packages) {
                     Layout layout = plan_layout(generation.recipe, packages, prefix);
                     share_bytecode(store_, packages, layout);
                     restore_files(layout, damaged, rescue);
                   });
  sync_file_system(prefix);
  Strings paths;
  for (const FileRecord* file : damaged) paths.push_back(file->path);
  return paths;
}

}  // namespace tfprov
