#include "engine/target/gpu_choice.hpp"

#include <set>

#include "engine/target/compatibility.hpp"

namespace tfprov {
namespace {

bool is_display_card(const Gpu& gpu, const std::vector<Gpu>& all) {
  constexpr uint64_t kMostMemory = uint64_t{4} << 30U;
  return gpu.memory > 0 && gpu.memory <= kMostMemory &&
         std::ranges::any_of(all, [&](const Gpu& other) {
           return other.memory >= 2 * gpu.memory &&
                  release_numbers(other.capability).at(0) > release_numbers(gpu.capability).at(0);
         });
}

bool has_builds(Target target, const std::vector<Gpu>& gpus, std::span<const StackEntry> stack,
                const Catalog& catalog) {
  target.gpus = gpus;
  target.gpu_builds = true;
  const Compatibility compatibility(catalog, target, stack);
  return std::ranges::all_of(stack, [&](const StackEntry& entry) {
    return compatibility.builds(entry.name, entry.versions).empty() ||
           compatibility.best_build(entry.name, entry.versions) != nullptr;
  });
}

}  // namespace

std::vector<Gpu> gpus_to_use(const Target& target, std::span<const StackEntry> stack,
                             const Catalog& catalog) {
  std::vector<Gpu> large = target.gpus;
  std::erase_if(large, [&](const Gpu& gpu) { return is_display_card(gpu, target.gpus); });
  std::set<std::vector<uint64_t>, std::greater<>> capabilities;
  for (const Gpu& gpu : target.gpus) capabilities.insert(release_numbers(gpu.capability));
  if (capabilities.size() < 2 || has_builds(target, large, stack, catalog)) return large;
  // As many kinds as go together, starting from the newest that has a build at all.
  std::vector<Gpu> chosen;
  for (const std::vector<uint64_t>& capability : capabilities) {
    std::vector<Gpu> more = chosen;
    std::ranges::copy_if(target.gpus, std::back_inserter(more), [&](const Gpu& gpu) {
      return release_numbers(gpu.capability) == capability;
    });
    if (has_builds(target, more, stack, catalog)) chosen = std::move(more);
  }
  return chosen.empty() ? large : chosen;
}

}  // namespace tfprov
