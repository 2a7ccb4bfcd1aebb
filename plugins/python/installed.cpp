#include "plugins/python/installed.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/json.hpp"
#include "plugins/python/foreign.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::python {
namespace {

bool is_identifier(std::string_view text) {
  return is_word(text, "_") && !is_digit(text[0]);
}

std::string text_in(const Path& info, const char* name) {
  return fs::is_directory(info) ? read_file_if_present(info / name).value_or("") : "";
}

std::vector<Installed::File> read_record(std::string_view record) {
  std::vector<Installed::File> files;
  for (const std::string_view row : words(record, "\r\n")) {
    const std::vector<std::string_view> fields = split(row, ',');
    // A path with a comma is in quotes, and is no module.
    if (fields.size() == 3 && !row.starts_with("..") && !row.starts_with('/'))
      files.push_back(
          {std::string(fields[0]), std::string(fields[1]), parse_number(fields[2]).value_or(0)});
  }
  return files;
}

}  // namespace

Inventory::Inventory(const Subject& subject, const std::vector<LockedPackage>& packages)
    : subject_(subject), packages_(packages) {
  for (const Path& site : subject.sites) {
    for (const Path& entry : list_folder(site)) {
      if (std::string name = read_info_name(entry.filename().string()).first; !name.empty())
        infos_.emplace(std::move(name), entry);
    }
  }
}

std::optional<Installed> Inventory::read_project(const std::string& name) const {
  const auto info = infos_.find(fold_name(name));
  if (info == infos_.end()) return std::nullopt;
  Installed found{{"", info->first},
                  info->second.parent_path(),
                  info->second,
                  read_record(text_in(info->second, "RECORD"))};
  for (const LockedPackage& package : packages_) {
    if (fold_name(package.name) == info->first && found.package.source != "pypi")
      found.package = package.ref();
  }
  const auto is_module = [](const Installed::File& file) {
    return !module_of(file.path).empty() && !file.path.starts_with("_");
  };
  if (std::ranges::any_of(found.files, is_module)) return found;
  // An egg has no RECORD, and that of an editable project has only a pointer.
  found.is_editable = std::ranges::any_of(
      found.files, [](const Installed::File& file) { return file.path.ends_with(".pth"); });
  if (!found.is_editable && !found.files.empty()) return found;
  const std::string listed = text_in(found.info, "top_level.txt");
  for (const std::string_view module : words(listed))
    found.files.push_back({fmt::format("{}/__init__.py", module)});
  return found;
}

std::optional<Installed> Inventory::read_conda_package(const std::string& name) const {
  const auto package = std::ranges::find_if(
      packages_, [&](const LockedPackage& p) { return p.source == "conda" && p.name == name; });
  if (package == packages_.end() || subject_.sites.empty()) return std::nullopt;
  const auto info = infos_.find(fold_name(name));
  Installed found{
      package->ref(), subject_.sites[0], info == infos_.end() ? Path() : info->second, {}};
  const std::string site = found.site.lexically_relative(subject_.prefix).generic_string() + "/";
  for (const Path& record :
       glob(subject_.prefix, fmt::format("conda-meta/{}-{}-*.json", name, package->version))) {
    for (const std::string& file :
         texts_at(Json::parse(read_file(record), nullptr, false), "files")) {
      if (file.starts_with(site)) found.files.push_back({file.substr(site.size())});
    }
  }
  return found.files.empty() ? std::nullopt : std::optional(std::move(found));
}

const Installed* Inventory::find(const std::string& name) {
  const auto [place, is_new] = known_.try_emplace(name);
  std::optional<Installed>& found = place->second;
  if (is_new) found = read_conda_package(name);
  if (is_new && !found) found = read_project(name);
  return found ? &*found : nullptr;
}

std::vector<const Installed*> Inventory::all() {
  std::vector<const Installed*> found;
  for (const LockedPackage& package : packages_) {
    if (const Installed* own = find(package.name); own != nullptr && !has(found, own))
      found.push_back(own);
  }
  return found;
}

const std::map<std::string_view, const Installed*>& Inventory::owners() {
  for (const Installed* project : owners_.empty() ? all() : std::vector<const Installed*>()) {
    for (const Installed::File& file : project->files) owners_.emplace(file.path, project);
  }
  return owners_;
}

const Installed* Inventory::owner_of_file(const Path& file) {
  for (const Path& site : subject_.sites) {
    const auto found =
        owners().find(file.lexically_normal().lexically_relative(site).generic_string());
    if (found != owners().end()) return found->second;
  }
  return nullptr;
}

const Installed* Inventory::owner_of_module(std::string_view module) {
  for (std::string path = replace_all(module, ".", "/"); !path.empty();
       path.resize(has(path, '/') ? path.rfind('/') : 0)) {
    for (const std::string& front : {path + "/__init__.", path + "."}) {
      const auto found = owners().lower_bound(front);
      if (found != owners().end() && found->first.starts_with(front) &&
          !module_of(found->first).empty())
        return found->second;
    }
  }
  return nullptr;
}

std::string module_of(std::string_view path) {
  if (!path.ends_with(".py") && !path.ends_with(".so") && !path.ends_with(".pyd")) return "";
  const size_t name = path.rfind('/') + 1;
  std::string_view stem = path.substr(0, path.find('.', name));
  if (stem.ends_with("/__init__")) stem = stem.substr(0, name - 1);
  // A `libNAME.so` with no tag is a shared library, and not an extension.
  const bool is_library = path.substr(name).starts_with("lib") && path.substr(stem.size()) == ".so";
  return !is_library && std::ranges::all_of(split(stem, '/'), is_identifier)
             ? replace_all(stem, "/", ".")
             : "";
}

std::vector<Path> binaries_of(const Installed& installed) {
  std::vector<Path> files;
  for (const Installed::File& file : installed.files) {
    if (is_binary(file.path)) files.push_back(installed.site / file.path);
  }
  return files;
}

Strings top_modules(const Installed& installed, const Strings& not_libraries) {
  const auto is_own_name = [&](std::string_view module) {
    return fold_name(module) == fold_name(installed.package.name);
  };
  std::set<std::string> modules;
  std::set<std::string> packages;
  for (const Installed::File& file : installed.files) {
    std::string module = module_of(file.path);
    if (!module.empty() && contains(file.path, "/__init__.")) packages.insert(module);
    if (!module.empty()) modules.insert(std::move(module));
  }
  Strings regular;
  Strings loose;  // Files in a folder that is no package, which is mostly one of scripts.
  for (const std::string& module : modules) {
    const std::vector<std::string_view> parts = split(module, '.');
    bool is_inside = false;
    for (size_t dot = module.find('.'); dot != std::string::npos; dot = module.find('.', dot + 1))
      is_inside = is_inside || packages.contains(module.substr(0, dot));
    const auto is_stray = [&](std::string_view part) {
      return part.starts_with('_') || has(not_libraries, lower(part));
    };
    if (is_inside || (!is_own_name(module) && std::ranges::any_of(parts, is_stray))) continue;
    (parts.size() == 1 || packages.contains(module) ? regular : loose).push_back(module);
  }
  if (regular.empty()) regular = std::move(loose);
  std::stable_partition(regular.begin(), regular.end(), is_own_name);
  return regular;
}

std::optional<Fault> missing_library(const Catalog& catalog, const std::string& library,
                                     const Installed* asker) {
  for (const auto& [pattern, package] : catalog.library_packages) {
    if (asker == nullptr || !glob_match(pattern, lower(library))) continue;
    const auto [source, name] = cut(package, ":");
    return Fault{Fault::Kind::Missing, {std::string(source), std::string(name)}, asker->package};
  }
  return std::nullopt;
}

}  // namespace tfprov::python
