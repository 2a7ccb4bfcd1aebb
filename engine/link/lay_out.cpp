#include "engine/link/lay_out.hpp"

#include <set>

#include <fmt/core.h>

#include "engine/link/forwarder.hpp"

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

constexpr const char* kLinkFolder = ".tfprov/lib";
static_assert(std::string_view(kLinkFolder).starts_with(kOwnFolder));

/// A link goes beside its file, where that file's own neighbours are still found.
void add_unversioned_names(const Catalog& catalog, Layout& layout) {
  std::map<std::string, std::string, std::less<>> folders;  // By the name of a library.
  for (const auto& entry : layout.placements()) {
    const std::string& path = entry.first;
    if (const size_t slash = path.rfind('/');
        path.contains(".so") && slash != std::string::npos && !path.contains("/stubs/"))
      folders.emplace(path.substr(slash + 1), path.substr(0, slash));
  }
  for (const auto& [opener, names] : catalog.unversioned) {
    if (!folders.contains(opener)) continue;
    for (const auto& [name, patterns] : names) {
      if (folders.contains(name)) continue;
      for (const std::string& pattern : patterns) {
        const auto file = std::ranges::find_if(
            folders, [&](const auto& known) { return glob_match(pattern, known.first); });
        if (has(catalog.driver_libraries, pattern)) {
          layout.place_text(kOwner, fmt::format("{}/{}", kLinkFolder, name),
                            forwarding_library(pattern, layout.platform().binary_machine));
          break;
        }
        if (file == folders.end()) continue;
        layout.place({kOwner,
                      {.path = file->second + "/" + name,
                       .type = FileRecord::Type::Symlink,
                       .content = file->first}});
        break;
      }
    }
  }
}

/// Puts CUDA's libraries, and no others, on the library path. The whole of `lib/` there would
/// hand the stack's OpenSSL and ncurses to every program of the system.
void expose_libraries(const Catalog& catalog, Layout& layout) {
  const std::string links = kLinkFolder;
  const bool is_windows = layout.platform().is_windows();
  std::set<std::string> folders;
  std::vector<Placement> added;
  for (const auto& entry : layout.placements()) {
    const std::string& path = entry.first;
    if (!contains(path, is_windows ? ".dll" : ".so") || !has(path, '/')) continue;
    const std::string folder = path.substr(0, path.rfind('/'));
    if (folder == links || matches_any(catalog.library_folders, folder)) {
      folders.insert(folder);
    } else if (!is_windows && matches_any(catalog.library_files, path)) {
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
                                       native_text(layout.prefix() / folder)});
  }
}

void place_packages(const PackagePlugins& plugins, const std::vector<StoredPackage>& packages,
                    Layout& layout, Progress& progress) {
  for (std::vector<Path> folders = layout.platform().program_folders(layout.prefix());
       !folders.empty(); folders.pop_back())
    layout.activation.edits.push_back({"PATH", EnvEdit::Action::Prepend, folders.back().string()});
  layout.spelled(std::string(kOwnFolder));
  for (const std::string& source : plugins.sources()) {
    std::vector<const StoredPackage*> own;
    for (const StoredPackage& package : packages) {
      if (package.package.source == source) own.push_back(&package);
    }
    if (!own.empty()) plugins.placer(source).lay_out(own, layout);
  }
  layout.settle(progress);
  for (auto next = layout.placements().lower_bound(std::string(kOwnFolder));
       next != layout.placements().end() && next->first.starts_with(kOwnFolder); ++next) {
    const auto& [path, placement] = *next;
    if (cut(path, "/").first != kOwnFolder) continue;
    refuse_package(placement.owner, fmt::format("its {} is among tfprov's own files", path));
  }
}

}  // namespace

std::vector<EnvEdit> environment_of(const Compatibility& compatibility,
                                    const PackagePlugins& plugins, const Solution& solution) {
  std::vector<EnvEdit> edits = compatibility.environment(solution.packages);
  for (const std::string& source : plugins.sources())
    edits.append_range(plugins.placer(source).environment(solution));
  return edits;
}

void lay_out(const Catalog& catalog, const PackagePlugins& plugins,
             const std::vector<StoredPackage>& packages, const std::vector<EnvEdit>& env,
             Layout& layout, Progress& progress) {
  place_packages(plugins, packages, layout, progress);
  if (!layout.platform().is_windows()) add_unversioned_names(catalog, layout);
  expose_libraries(catalog, layout);
  layout.activation.edits.push_back(
      {kPrefixVariable, EnvEdit::Action::Set, layout.prefix().string()});
  for (const EnvEdit& edit : env) layout.activation.last_edits.push_back(layout.expanded(edit));
  for (const std::string& source : plugins.sources()) plugins.placer(source).finish(layout);
}

}  // namespace tfprov
