#include "plugins/loader/image.hpp"

#include "base/system.hpp"

namespace tfprov::loader {
namespace {

std::vector<Path> folders_in(std::string_view list, const Path& origin) {
  std::vector<Path> folders;
  for (const std::string_view folder : words(list, {&kPathListSeparator, 1})) {
    folders.emplace_back(
        replace_all(replace_all(Platform::host().is_windows() ? trim(folder, "\"") : folder,
                                "${ORIGIN}", "$ORIGIN"),
                    "$ORIGIN", origin.string()));
  }
  return folders;
}

const std::vector<Path>& system_folders() {
  static const std::vector<Path> kFolders = system_library_folders();
  return kFolders;
}

std::vector<Path> files_named(const Path& folder, const std::string& name, bool any_case) {
  if (!any_case || (Platform::host().is_windows() && !has(name, '*'))) return glob(folder, name);
  std::vector<Path> files = glob(folder, "*");
  std::erase_if(
      files, [&](const Path& file) { return !glob_match(name, lower(file.filename().string())); });
  return files;
}

bool is_below(const Path& file, const Path& folder) {
  return !folder.empty() && fold_case(file.lexically_normal().string())
                                .starts_with(fold_case((folder.lexically_normal() / "").string()));
}

}  // namespace

Image::Image(const Subject& subject, const Platform& platform, Strings system)
    : subject_(subject),
      is_windows_(platform.is_windows()),
      machine_(platform.binary_machine),
      system_(std::move(system)),
      own_folders_(subject.sites) {
  const std::string variable = platform.library_variable();
  search_path_ = folders_in(subject.environment()[variable], {});
  own_folders_.push_back(subject.prefix);
  for (const auto* edits : {&subject.activation.edits, &subject.activation.last_edits}) {
    for (const EnvEdit& edit : *edits) {
      if (fold_case(edit.name) == variable) own_folders_.emplace_back(edit.value);
    }
  }
  if (!subject.interpreter.empty() && fs::exists(subject.interpreter))
    load(fs::canonical(subject.interpreter));
}

bool Image::is_own(const Path& file) const {
  return std::ranges::any_of(own_folders_,
                             [&](const Path& folder) { return is_below(file, folder); });
}

const Module* Image::find(std::string_view name) const {
  const auto found = by_name_.find(is_windows_ ? lower(name) : std::string(name));
  return found == by_name_.end() ? nullptr : found->second;
}

bool Image::can_find(const std::string& name) const {
  return find(name) != nullptr ||
         std::ranges::any_of(folders_for(nullptr, {}), [&](const Path& folder) {
           return !files_named(folder, is_windows_ ? lower(name) : name, is_windows_).empty();
         });
}

const Module* Image::add(const Path& file, const Module* loader) {
  if (const Module* known = find(file.string())) return known;
  std::unique_ptr<MappedFile> mapped;
  try {
    mapped = std::make_unique<MappedFile>(file);
  } catch (const fs::filesystem_error&) {
    return nullptr;
  }
  std::optional<Binary> binary = Binary::parse(mapped->bytes());
  if (!binary || binary->is_pe != is_windows_ || binary->machine != machine_) return nullptr;
  const Module& module =
      modules_.emplace_back(Module{file, std::move(mapped), std::move(*binary), loader});
  for (const std::string& name : {file.string(), is_windows_ ? file.filename().string()
                                                             : std::string(module.binary.soname)}) {
    by_name_.emplace(is_windows_ ? lower(name) : name, &module);
  }
  return &module;
}

std::vector<Path> Image::folders_for(const Module* asker, const std::vector<Path>& more) const {
  std::vector<Path> folders;
  const auto add = [&](const std::vector<Path>& some) {
    folders.insert(folders.end(), some.begin(), some.end());
  };
  const bool has_runpath = asker != nullptr && asker->binary.runpath;
  // An RPATH, unlike a RUNPATH, also serves whatever its file loads, and outranks the search path.
  for (const Module* next = asker; next != nullptr && !has_runpath; next = next->loader) {
    if (is_windows_) folders.push_back(next->path.parent_path());
    if (!next->binary.runpath) add(folders_in(next->binary.rpath, next->path.parent_path()));
  }
  if (is_windows_ && Platform::host().is_windows()) add(system_folders());
  add(search_path_);
  if (has_runpath) add(folders_in(asker->binary.runpath.value_or(""), asker->path.parent_path()));
  add(more);
  if (!is_windows_) add(system_folders());
  return folders;
}

const Module* Image::search(const std::string& name, const Module* asker,
                            const std::vector<Path>& more) {
  if (const Module* loaded = find(name)) return loaded;
  if (has(name, '/'))
    return add(folders_in(name, asker != nullptr ? asker->path.parent_path() : Path()).at(0),
               asker);
  const Module* winner = nullptr;
  for (const Path& folder : folders_for(asker, more)) {
    // Once there is a winner, only a copy on the other side of the stack's edge is of interest.
    if (winner != nullptr &&
        (is_own(winner->path) ? is_own(folder / name) || !has(search_path_, folder)
                              : !is_own(folder / name)))
      continue;
    for (const Path& file : files_named(folder, is_windows_ ? lower(name) : name, is_windows_)) {
      if (winner != nullptr) {
        shadows_.push_back({winner, file});
        return winner;
      }
      winner = add(file, asker);
      if (winner != nullptr) break;
    }
  }
  return winner;
}

void Image::load_imports(const std::vector<Path>& more) {
  for (; imported_ < modules_.size(); ++imported_) {
    const Module& module = modules_[imported_];
    for (const std::string_view needed : module.binary.needed) {
      const std::string name(needed);
      if (name.empty() || (is_windows_ && glob_match_any(system_, lower(name)))) continue;
      if (const Module* found = search(name, &module, more)) {
        by_name_.emplace(is_windows_ ? lower(name) : name, found);
      } else {
        misses_.push_back({name, &module, true});
      }
    }
  }
}

const Module* Image::load(const Path& file, const std::vector<Path>& more) {
  const Module* module =
      add(file, modules_.empty() || subject_.interpreter.empty() ? nullptr : &modules_[0]);
  load_imports(more);
  return module;
}

const Module* Image::open(const std::string& name, const Module* asker,
                          const std::vector<Path>& more) {
  const Module* module = search(name, asker, more);
  if (module == nullptr) misses_.push_back({name, asker, false});
  load_imports(more);
  return module;
}

}  // namespace tfprov::loader
