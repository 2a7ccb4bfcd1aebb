#include "engine/stack/launchers.hpp"

#include <map>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/system.hpp"

namespace tfprov {
namespace {

constexpr const char* kLinkDraft = ".tfprov-link";

std::string launcher_name(const Path& program) {
  return Platform::host().is_windows()
             ? lower(program.stem().string()) + Platform::host().program_suffix()
             : program.filename().string();
}

/// Their content, by file name.
std::map<Path, std::string> launchers_of(const GenerationPaths& paths, const Path& tfprov,
                                         const Path& stack_folder) {
  std::map<Path, std::string> launchers;
  for (const Path& folder : Platform::host().program_folders(paths.prefix)) {
    for (const Path& program : list_folder(folder)) {
      const std::string name = program.filename().string();
      // One that cannot be run would find its own launcher on PATH, for ever.
      if (!find_program(name, {{"PATH", folder.string()}}) ||
          (Platform::host().is_windows() && name[0] == '.'))
        continue;
      launchers.emplace(launcher_name(program),
                        launcher_for({tfprov.string(), "run", stack_folder.string(), "--", name}));
    }
  }
  return launchers;
}

void replace_link(const Path& link, const Path& target) {
  const Path draft = link.parent_path() / kLinkDraft;
  fs::remove(draft);
  fs::create_directory_symlink(target, draft);
  fs::rename(draft, link);
}

void link_to(const GenerationPaths& paths, Rescue& rescue) {
  const Path folder = paths.stack_folder();
  for (const auto& [link, target] :
       {std::pair{folder / "current", paths.prefix.lexically_relative(folder)},
        std::pair{folder / "bin", GenerationPaths{"current"}.launchers()}}) {
    std::error_code missing;
    if (fs::read_symlink(link, missing) == target) continue;
    if (!fs::is_symlink(link)) rescue.take(folder, link.filename().string());
    replace_link(link, target);
  }
}

}  // namespace

void write_launchers(const GenerationPaths& paths, const Path& tfprov, const Path& stack_folder) {
  if (Platform::host().is_windows()) return;
  fs::create_directories(paths.launchers());
  for (const auto& [name, content] : launchers_of(paths, tfprov, stack_folder))
    write_new_file(paths.launchers() / name, content, {.executable = true});
}

void require_symbolic_links(const Path& stack_folder) {
  if (Platform::host().is_windows()) return;
  const Path draft = stack_folder / kLinkDraft;
  fs::remove(draft);
  std::error_code error;
  fs::create_directory_symlink("current", draft, error);
  if (error == std::errc::operation_not_permitted || error == std::errc::operation_not_supported)
    throw Error({.what = "cannot keep a stack in " + stack_folder.string(),
                 .cause = "its file system has no symbolic links, which most packages need",
                 .remedy = "choose another --prefix or TFPROV_HOME"});
  if (error) throw fs::filesystem_error("cannot link", draft, error);
  fs::remove(draft);
}

void publish_launchers(const GenerationPaths& paths, Rescue& rescue) {
  if (!Platform::host().is_windows()) return link_to(paths, rescue);
  // A launcher names no generation, so most stay as they are.
  const Path bin = paths.stack_folder() / "bin";
  std::map<Path, std::string> missing = launchers_of(paths, own_executable(), paths.stack_folder());
  fs::create_directories(bin);
  for (const Path& old : list_folder(bin)) {
    const auto wanted = missing.find(old.filename());
    if (wanted != missing.end() && wanted->second == read_file(old)) {
      missing.erase(wanted);
    } else if (is_launcher(old) || old.filename().string().starts_with(".tfprov-")) {
      fs::remove(old);
    } else if (wanted != missing.end()) {
      rescue.take(bin, old.filename().string());
    }
  }
  for (const auto& [name, content] : missing) replace_file(bin / name, content, Durability::Cached);
}

void withdraw_launchers(const Path& stack_folder) {
  for (const char* link : {"bin", "current", kLinkDraft}) {
    if (fs::is_symlink(stack_folder / link)) fs::remove(stack_folder / link);
  }
  if (!Platform::host().is_windows()) return;
  for (const Path& file : list_folder(stack_folder / "bin")) {
    if (is_launcher(file)) fs::remove(file);
  }
  std::error_code holds_the_users_files;
  fs::remove(stack_folder / "bin", holds_the_users_files);
}

bool has_lost_program(const GenerationPaths& paths, const std::string& name) {
  if (Path(name).has_parent_path()) return false;
  for (const Path& folder : Platform::host().program_folders(paths.prefix)) {
    if (find_program(name, {{"PATH", folder.string()}})) return false;
  }
  return is_launcher(
      (Platform::host().is_windows() ? paths.stack_folder() / "bin" : paths.launchers()) /
      launcher_name(name));
}

bool may_have_lost_programs(const GenerationPaths& paths) {
  const int64_t launchers_written = folder_time_ns(paths.launchers());
  const int64_t programs_changed =
      folder_time_ns(Platform::host().program_folders(paths.prefix)[0]);
  return launchers_written != 0 &&
         (programs_changed > launchers_written ||
          (programs_changed == 0 && !list_folder(paths.launchers()).empty()));
}

}  // namespace tfprov
