#include "engine/link/bytecode.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/threads.hpp"
#include "cache/hash.hpp"

namespace tfprov {
namespace {

/// A folder that has source files.
struct SourceFolder {
  std::string owner;     // Of the first.
  std::string identity;  // Their names, contents and times.
  std::vector<const Placement*> generated;
};

std::map<std::string, SourceFolder, std::less<>> source_folders(const Layout& layout,
                                                                const Interpreter& interpreter) {
  std::map<std::string, SourceFolder, std::less<>> folders;
  for (const auto& [path, placement] : layout.placements()) {
    const size_t slash = path.rfind('/');
    if (!path.ends_with(interpreter.source_suffix) || !path.starts_with("lib/")) continue;
    SourceFolder& folder = folders[path.substr(0, slash)];
    if (folder.owner.empty()) folder.owner = placement.owner;
    folder.identity.append(path, slash).append(placement.file.content);
    folder.identity += std::to_string(placement.file.stamp.modified_ns);
    if (placement.generate) folder.generated.push_back(&placement);
  }
  // Other installers add and remove modules there.
  folders.erase(interpreter.site_packages);
  return folders;
}

/// Whether the package has nothing in that folder but what the interpreter would write again.
bool holds_only_caches(const Layout& layout, const std::string& folder) {
  const std::string front = folder + "/";
  const auto& placements = layout.placements();
  for (auto next = placements.lower_bound(front);
       next != placements.end() && next->first.starts_with(front); ++next) {
    if (!next->second.file.disposable || next->first.find('/', front.size()) != std::string::npos)
      return false;
  }
  return !placements.contains(folder);
}

/// Makes a folder of the store, with the bytecode that its package brings. It is copied, since old
/// interpreters write to it in place.
void make_cache(const Path& folder, const std::vector<Placement>& brought) {
  if (!fs::create_directory(folder)) return;
  // An uninstaller deletes a folder in which it knows every file, and other generations link here.
  write_new_file(folder / Store::kKeepsItsFolder, "");
  for (const Placement& placement : brought) {
    if (placement.source.empty() || placement.generate || placement.patches) continue;
    replace_file(folder / Path(placement.file.path).filename(), *stream_file(placement.source),
                 Durability::Cached);
  }
}

}  // namespace

void share_bytecode(const Store& store, const std::vector<StoredPackage>& packages,
                    Layout& layout) {
  const Path home = store.folder().parent_path();
  if (!layout.interpreter || layout.interpreter->cache_folder.empty() ||
      !layout.prefix().string().starts_with((home / "").string()))
    return;
  const Interpreter interpreter = *layout.interpreter;
  std::unordered_map<std::string, Path> caches;  // By owner.
  for (const StoredPackage& stored : packages)
    caches.emplace(stored.package.label(), store.caches_of(stored.entry.key()));

  std::map<Path, std::vector<Placement>> wanted;
  std::set<std::string> owners;
  for (const auto& [folder, sources] : source_folders(layout, interpreter)) {
    const std::string link = folder + "/" + interpreter.cache_folder;
    const auto cache = caches.find(sources.owner);
    if (cache == caches.end() || !holds_only_caches(layout, link)) continue;
    if (owners.insert(sources.owner).second) fs::create_directories(cache->second);
    for (const Placement* source : sources.generated) layout.date_by_content(source->file.path);
    const Path target = cache->second / content_digest(sources.identity).substr(0, 16);
    wanted.emplace(target, layout.take_folder(link));
    layout.place({sources.owner,
                  {.path = link,
                   .type = FileRecord::Type::Symlink,
                   .content = target.string(),
                   .disposable = true}});
  }
  std::vector<const decltype(wanted)::value_type*> jobs;
  for (const auto& job : wanted) jobs.push_back(&job);
  parallel_for(jobs.size(), core_count(),
               [&](size_t i) { make_cache(jobs[i]->first, jobs[i]->second); });
}

}  // namespace tfprov
