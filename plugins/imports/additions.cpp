#include "plugins/imports/additions.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/json.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::imports {
namespace {

/// All its files, relative to the prefix. Empty if they are not known.
Strings paths_of(const LockedPackage& package, const Subject& subject, const std::string& site,
                 python::Inventory& inventory) {
  if (package.source == "conda") {
    const Path record = subject.prefix / fmt::format("conda-meta/{}-{}-{}.json", package.name,
                                                     package.version, package.build);
    return texts_at(Json::parse(read_file_if_present(record).value_or("{}"), nullptr, false),
                    "files");
  }
  const python::Installed* project =
      package.source == "pypi" ? inventory.find(package.name) : nullptr;
  if (project == nullptr) return {};
  const std::string record = read_file_if_present(project->info / "RECORD").value_or("");
  Strings paths;
  for (const std::string_view row : words(record, "\r\n"))
    paths.push_back(
        (Path(site) / trim(cut(row, ",").first, "\"")).lexically_normal().generic_string());
  return paths;
}

bool has_plugins(const Path& entry_points) {
  const std::string text = read_file(entry_points);
  return std::ranges::any_of(words(text, "\r\n"), [](std::string_view line) {
    return trim(line).starts_with('[') &&
           !has(Strings{"[console_scripts]", "[gui_scripts]"}, trim(line));
  });
}

}  // namespace

std::optional<std::set<std::string>> names_of_addition(const LockedPackage& package,
                                                       const Subject& subject,
                                                       python::Inventory& inventory) {
  const std::string site =
      subject.sites.at(0).lexically_relative(subject.prefix).generic_string() + "/";
  const Strings paths = paths_of(package, subject, site, inventory);
  if (paths.empty()) return std::nullopt;
  std::set<std::string> names{fold_name(package.name)};
  for (const std::string& whole : paths) {
    std::string_view path = whole;
    if (path.starts_with("share/man/") || path.starts_with("share/doc/")) continue;
    if (consume(path, "bin/") && !path.starts_with('.')) {
      names.insert(fold_name(path));
      continue;
    }
    if (!consume(path, site)) return std::nullopt;
    const auto [top, inside] = cut(path, "/");
    const bool is_library =
        python::is_binary(path) && python::module_of(path).empty() && !top.ends_with(".libs");
    if (top.ends_with(".pth") || is_library ||
        (inside == "entry_points.txt" && has_plugins(subject.prefix / whole)))
      return std::nullopt;
    // A conda package's project may have another name than the package.
    names.insert(fold_name(top.ends_with("-info") ? cut(top, "-").first : cut(top, ".").first));
  }
  names.erase(fold_name("__pycache__"));
  return names;
}

}  // namespace tfprov::imports
