#include "engine/pipeline/collect.hpp"

#include <ctime>
#include <set>
#include <span>

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "engine/stack/usage.hpp"

namespace tfprov {
namespace {

/// An entry of the store, or else a file.
struct Unused {
  std::string key;
  Path file;
  uint64_t size;
};

void add_archive_keys(const LockedPackage& package, std::set<std::string>& keys) {
  keys.insert(package.content_key());
  for (const LockedPackage& tool : package.spec.tools) add_archive_keys(tool, keys);
}

/// With what its builds take, so that a repair needs no network.
void add_keys(const Collection& options, const Stack& stack, const Recipe& recipe,
              std::set<std::string>& keys) {
  for (const LockedPackage& package : recipe.solution.packages) {
    add_archive_keys(package, keys);
    // A local folder's key rests on that folder as it is now, and it can be built again.
    if (package.from_source && (!package.sha256.empty() || package.details.has(kCommit)))
      keys.insert(options.built_key(stack, recipe, package));
  }
}

/// The generations of a stack that can go. Their pins are added to `pins`.
std::vector<uint64_t> choose_generations(const Stacks& stacks, const Stack& stack,
                                         const Collection& options, Collected& collected,
                                         std::vector<FileLock>& pins) {
  const std::string name = stacks.reference_to(stack);
  const auto way_back =
      std::span(stack.way_back).last(std::min(options.keep, stack.way_back.size()));
  Usage usage;
  std::vector<uint64_t> old;
  for (const uint64_t number : stack.generations) {
    // Later ones than the active are the way forward again, and hold their numbers.
    if (number >= stack.active || has(way_back, number)) continue;
    const GenerationPaths paths = stack.paths(number);
    const uint64_t days = days_since_use(paths);
    if (const auto user = usage.running_in(paths, Usage::Evidence::Likely, pins)) {
      collected.spared.push_back({name, number, "a program is using it: " + *user});
    } else if (days < options.keep_days) {
      collected.spared.push_back(
          {name, number,
           fmt::format("it was in use {}, so a job may still need it (see --keep-days)",
                       days == 0   ? "within a day"
                       : days == 1 ? "a day ago"
                                   : fmt::format("{} days ago", days))});
    } else {
      old.push_back(number);
    }
  }
  if (!old.empty()) collected.generations[name] = old;
  return old;
}

void note_what_is_left_alone(const Stacks& stacks, Collected& collected) {
  for (const Stack& stack : stacks.all())
    collected.left_alone.append_range(stack.unlisted_entries());
  for (const Stack& stack : stacks.without_pointer()) collected.left_alone.push_back(stack.folder);
}

/// What can go once the generations in `collected` have. It is counted there.
std::vector<Unused> choose_downloads(const Store& store, const Stacks& stacks,
                                     const Collection& options, Collected& collected) {
  std::set<std::string> used;
  std::vector<Stack> all = stacks.all();
  all.append_range(stacks.without_pointer());
  for (const Stack& stack : all) {
    const auto gone = collected.generations.find(stacks.reference_to(stack));
    for (const uint64_t number : stack.generations) {
      if (gone == collected.generations.end() || !has(gone->second, number))
        add_keys(options, stack, stack.generation(number).recipe, used);
    }
  }
  std::multimap<int64_t, Unused> unused;  // Oldest first.
  for (const std::string& key : store.keys()) {
    const StoreEntry entry = store.peek(key).value_or(StoreEntry{});
    uint64_t size = 0;
    for (const FileRecord& file : entry.files) size += file.stamp.size;
    collected.bytes_left += size;
    if (!used.contains(key)) unused.emplace(store.added(key), Unused{key, {}, size});
  }
  // A run that is still resolving holds no lock, and may be about to read its newest downloads.
  const int64_t hour_ago = (std::time(nullptr) - 3600) * 1'000'000'000;
  for (const Path& folder : {options.downloads, options.shared}) {
    for (const Path& file : list_folder(folder)) {
      const std::optional<FileStamp> stamp = stamp_of(file);
      const std::string name = file.filename().string();
      const bool is_own =
          folder != options.shared || is_sha256(name) || name.starts_with(".tfprov-");
      if (!stamp || !is_own) continue;
      collected.bytes_left += stamp->size;
      if (folder == options.shared || stamp->modified_ns < hour_ago)
        unused.emplace(stamp->modified_ns, Unused{"", file, stamp->size});
    }
  }
  std::vector<Unused> chosen;
  for (const auto& [added, entry] : unused) {
    if (options.most_bytes > 0 && collected.bytes_left <= options.most_bytes) break;
    chosen.push_back(entry);
    ++collected.entries;
    collected.bytes += entry.size;
    collected.bytes_left -= entry.size;
  }
  return chosen;
}

}  // namespace

Collected plan_collection(const Store& store, const Stacks& stacks, const Collection& options) {
  Collected collected;
  for (const Stack& stack : stacks.all()) {
    std::vector<FileLock> pins;
    const std::vector<uint64_t> old = choose_generations(stacks, stack, options, collected, pins);
    pins.clear();
    for (const uint64_t number : old) {
      Strings files = users_files(stack.paths(number), options.caches);
      if (!files.empty())
        collected.set_aside.push_back({stack.paths(number).prefix, {}, std::move(files)});
    }
  }
  note_what_is_left_alone(stacks, collected);
  choose_downloads(store, stacks, options, collected);
  return collected;
}

Collected collect(const Store& store, const WritableStacks& stacks, const Collection& options) {
  Collected collected;
  stacks.sweep();
  for (const Stack& stack : stacks.all()) {
    StackWriter writer(stacks, stack.folder);
    std::vector<FileLock> pins;
    const std::vector<uint64_t> old =
        choose_generations(stacks, writer.stack(), options, collected, pins);
    writer.delete_generations(old, std::move(pins));
    collected.set_aside.append_range(writer.rescue().taken());
  }
  note_what_is_left_alone(stacks, collected);

  // An apply that has linked but not yet switched loses only its download: it has its own links.
  const FileLock lock = store.own();
  for (const Unused& unused : choose_downloads(store, stacks, options, collected)) {
    if (unused.key.empty()) {
      fs::remove(unused.file);
    } else {
      store.discard(unused.key);
    }
  }
  const Store::Workspace sweeps_what_killed_runs_left(store);
  empty_trash();
  return collected;
}

}  // namespace tfprov
