#include "engine/install/pack.hpp"

#include "base/threads.hpp"
#include "cache/hash.hpp"
#include "cache/packed_entry.hpp"

namespace tfprov {

void pack(const Supplier& supplier, const Store& store, Progress& progress, Bundle bundle,
          const Path& path) {
  require_portable(bundle.recipe);
  if (fs::exists(path) && !Bundle::is_one(path))
    fail_at({path.string()}, "this file exists and is not a bundle", "give -o another name");
  bundle.recipe = without_secrets(std::move(bundle.recipe), progress);

  const Store::Workspace scratch(store);
  std::vector<LockedPackage>& packages = bundle.recipe.solution.packages;
  std::vector<Path> pieces;
  for (size_t i = 0; i < packages.size(); ++i) pieces.push_back(scratch.path() / std::to_string(i));
  Strings keys(packages.size());
  supplier.supply(bundle.recipe.solution, Scrutiny::Contents,
                  [&](const std::vector<StoredPackage>& stored) {
                    progress.say("Packing " + bundle.name);
                    parallel_for(stored.size(), core_count(), [&](size_t next) {
                      const auto i = static_cast<size_t>(&stored[next].package - packages.data());
                      const File file = File::create(pieces[i]);
                      Hasher hasher;
                      pack_entry(stored[next].entry, [&](std::string_view bytes) {
                        hasher.add(bytes);
                        file.write(bytes);
                      });
                      keys[i] = hasher.finish();
                    });
                  });

  for (size_t i = 0; i < packages.size(); ++i) {
    packages[i].details.set(kBundled, keys[i]);
    packages[i].size = fs::file_size(pieces[i]);
    packages[i].from_source = false;
    packages[i].spec = {};
  }
  bundle.write(path, pieces);
}

}  // namespace tfprov
