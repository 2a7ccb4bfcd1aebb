#include <fmt/core.h>

#include "engine/install/install.hpp"
#include "engine/link/link.hpp"
#include "engine/stack/writer.hpp"

namespace tfprov {
namespace {

void carry_over(const Path& from, const Path& to, const std::string& old_prefix,
                const std::string& new_prefix) {
  fs::remove(to);
  const bool is_link = fs::is_symlink(from);
  if (!is_link && !stamp_of(from)) return;
  const std::string old = is_link ? fs::read_symlink(from).string() : read_file(from);
  if (has(old, '\0') && contains(old, old_prefix))
    throw Error(
        {.what = "cannot move the stack to " + new_prefix,
         .cause = fmt::format("an install script writes its folder's name into the binary file {}",
                              from.lexically_relative(old_prefix).string()),
         .remedy =
             "choose another version of that package, or apply a bundle inside the container"});
  const std::string content = replace_all(old, old_prefix, new_prefix);
  fs::create_directories(to.parent_path());
  if (is_link) return fs::create_symlink(content, to);
  write_new_file(
      to, content,
      {.executable = (fs::status(from).permissions() & fs::perms::owner_exec) != fs::perms::none});
}

/// Runs the scripts of `rehearsal` in its own prefix, and makes the same changes in `folder`.
void rehearse(const Strings& caches, Progress& progress, const Layout& rehearsal,
              const Path& folder, const Path& prefix) {
  const FileList before = link_files(rehearsal, rehearsal.prefix());
  run_scripts(rehearsal, progress);
  Strings changed = find_unlisted(rehearsal.prefix(), before);
  std::erase_if(changed, [&](const std::string& path) { return glob_match_any(caches, path); });
  for (const FileRecord* file : find_damage(rehearsal.prefix(), before, Scrutiny::Stamps))
    changed.push_back(file->path);
  for (const std::string& path : changed)
    carry_over(rehearsal.prefix() / path, folder / path, rehearsal.prefix().string(),
               prefix.string());
}

}  // namespace

void GenerationBuilder::install_staged(const Recipe& recipe, const StagedRoot& staged,
                                       const std::function<void(const Layout&)>& use) const {
  supplier_.supply(
      recipe.solution, Scrutiny::Contents, [&](const std::vector<StoredPackage>& packages) {
        const WritableStacks stacks(staged.root, WritableStacks::Users::One, {}, progress_);
        StackWriter writer(stacks, staged.here(staged.stack));
        const GenerationPaths paths = writer.stack().paths(writer.begin_generation());
        const Layout layout = plan_layout(recipe, packages, Stack{staged.stack}.paths(1).prefix,
                                          Layout::Destination::AnotherMachine);
        FileList files = link_files(layout, paths.prefix);
        if (!layout.scripts.empty()) {
          const Store::Workspace scratch(store_);
          rehearse(catalog_.caches, progress_,
                   plan_layout(recipe, packages, Stack{scratch.path()}.paths(1).prefix,
                               Layout::Destination::AnotherMachine),
                   paths.prefix, layout.prefix());
          accept_changes(paths.prefix, files);
        }
        write_own_files(paths, layout, files, staged.tfprov);
        writer.record({.paths = paths, .recipe = recipe}, Durability::Cached);
        writer.switch_to(1, staged.name, {});
        use(layout);
      });
}

}  // namespace tfprov
