#include "engine/install/elsewhere.hpp"

#include <fmt/core.h>

#include "engine/install/install.hpp"
#include "engine/install/link.hpp"
#include "engine/install/supply.hpp"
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
void rehearse(const Session& session, const Layout& rehearsal, const Path& folder,
              const Path& prefix) {
  const FileList before = link_files(rehearsal, rehearsal.prefix());
  run_scripts(rehearsal, session.progress);
  Strings changed = find_unlisted(rehearsal.prefix(), before);
  std::erase_if(changed, [&](const std::string& path) {
    return glob_match_any(session.catalog.caches, path);
  });
  for (const FileRecord* file : find_damage(rehearsal.prefix(), before, Scrutiny::Stamps))
    changed.push_back(file->path);
  for (const std::string& path : changed)
    carry_over(rehearsal.prefix() / path, folder / path, rehearsal.prefix().string(),
               prefix.string());
}

}  // namespace

void install_elsewhere(const Session& session, const Recipe& recipe, const Elsewhere& elsewhere,
                       const std::function<void(const Layout&)>& use) {
  supply(session, recipe.solution, Scrutiny::Contents,
         [&](const std::vector<StoredPackage>& packages) {
           const WritableStacks stacks(elsewhere.root, WritableStacks::Users::One, {},
                                       session.progress);
           StackWriter writer(stacks, elsewhere.here(elsewhere.stack));
           const GenerationPaths paths = writer.stack().paths(writer.begin_generation());
           const Layout layout =
               plan_layout(session, recipe, packages, Stack{elsewhere.stack}.paths(1).prefix);
           FileList files = link_files(layout, paths.prefix);
           if (!layout.scripts.empty()) {
             const Store::Workspace scratch(session.store);
             rehearse(session,
                      plan_layout(session, recipe, packages, Stack{scratch.path()}.paths(1).prefix),
                      paths.prefix, layout.prefix());
             accept_changes(paths.prefix, files);
           }
           write_own_files(paths, layout, files, elsewhere.tfprov);
           writer.record({.paths = paths, .recipe = recipe}, Durability::Cached);
           writer.switch_to(1, session.manifest.name, {});
           use(layout);
         });
}

}  // namespace tfprov
