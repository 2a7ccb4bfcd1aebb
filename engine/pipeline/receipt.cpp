#include "engine/pipeline/receipt.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/system.hpp"
#include "cache/hash.hpp"
#include "engine/pipeline/pipeline.hpp"
#include "engine/verify/hand_changes.hpp"

namespace tfprov {
namespace {

/// The user's own packages, and what lies outside the stack, may change without a trace in it.
bool rests_only_on_the_stack(const PackagePlugins& plugins, const Plan& plan) {
  const auto reads_local_files = [&](const std::string& source) {
    return plugins.finder(source).reads_local_files();
  };
  return std::ranges::none_of(plugins.sources(), reads_local_files) &&
         plan.recipe.persist == Persist::None && plan.recipe.installers.empty() &&
         std::ranges::none_of(plan.steps, &Step::system);
}

/// Whether the next `apply` would have nothing to do, and no note to repeat.
bool is_settled(const Stages& stages, const Stacks& stacks, const Applied& applied) {
  const GenerationPaths paths = applied.stack.paths(applied.stack.active);
  const auto is_whole = [](const CheckResult& result) { return result.waiting_gpus.empty(); };
  return std::ranges::all_of(applied.results, is_whole) && !drift(stages, applied.plan.recipe) &&
         stages.runtime.shadows(paths).modules.empty() &&
         stacks.reference_to(applied.stack) == applied.stack.name &&
         find_hand_changes(stages.plugins, stages.runtime, paths, Search::Quick).str().empty();
}

}  // namespace

Receipt::Receipt(const Registry& registry, const Path& home, const Path& manifest,
                 const Options& options, const TargetSpec& flags,
                 const std::optional<Path>& site_catalog)
    : runtime_(*registry.runtime),
      manifest_(manifest_path(manifest)),
      file_(home / "cache/v1/receipts" / content_digest(manifest_.string())),
      is_forced_(options.plan.repair || !options.plan.rebuild.empty()) {
  const Target machine = this_machine();
  const std::optional<VerifyOptions>& checks = options.plan.checks;
  Strings parts{
      fs::is_regular_file(manifest_) ? content_digest_of_file(manifest_) : "",
      options.prefix ? fs::absolute(*options.prefix).string() : "",
      fmt::format("{} {} {}", checks.has_value(), checks && checks->require_gpu, options.locked),
      flags.platform.value_or(Written{}).text,
      flags.driver.value_or(Written{}).text,
      machine.glibc,
      machine.kernel};
  for (const Written& gpu : flags.gpus) parts.push_back(gpu.text);
  for (const auto& [name, value] : current_environment()) {
    if (glob_match_any(registry.variables, name))
      parts.push_back(fmt::format("{}={}", name, value));
  }
  for (const Path& file : site_catalog ? glob(*site_catalog, "*.yaml") : std::vector<Path>())
    parts.push_back(content_identity(file));
  circumstances_ = join(parts, "\n");
}

std::string Receipt::state_of(const Stacks& stacks, const Stack& stack,
                              const std::vector<Path>& watched) const {
  const GenerationPaths paths = stack.paths(stack.active);
  Strings parts{circumstances_,
                identity_if_present(own_executable()),
                identity_if_present(lock_path_of(manifest_)),
                identity_if_present(paths.record()),
                stack.manifest.string(),
                stacks.reference_to(stack),
                runtime_.shadows(paths).identity(),
                fmt::format("{} {} {} {} {}", stack.active, paths.is_in_place(),
                            fs::exists(stack.login_journal()), fs::exists(stack.folder / "bin"),
                            fs::exists(stack.unfinished_list()))};
  for (const Path& folder : watched) parts.push_back(std::to_string(folder_time_ns(folder)));
  return content_digest(join(parts, "\n"));
}

// Its lines are the stack's folder, the state, the machine, and then the watched folders.
std::optional<Stack> Receipt::stack(const Stacks& stacks, const GpuQuery& machine) const {
  const std::string text = read_file_if_present(file_).value_or("");
  const std::vector<std::string_view> lines = split(text, '\n');
  if (is_forced_ || lines.size() < 3) return std::nullopt;
  Stack stack = Stack::read(lines[0]);
  if (stack.active == 0 || state_of(stacks, stack, {lines.begin() + 3, lines.end()}) != lines[1] ||
      (!lines[2].empty() && machine().str() != lines[2]))
    return std::nullopt;
  return stack;
}

void Receipt::write(const Stages& stages, const Stacks& stacks, const Applied& applied,
                    const GpuQuery& machine) const {
  if (!rests_only_on_the_stack(stages.plugins, applied.plan)) return;
  const Stack& stack = applied.stack;
  const std::vector<Path> watched = watched_folders(runtime_, stack.paths(stack.active));
  std::string text = join({stack.folder.string(), state_of(stacks, stack, watched),
                           machine.was_asked() ? machine().str() : ""},
                          "\n");
  for (const Path& folder : watched) text += "\n" + folder.string();
  try {
    // Asked after the state is taken, since the lock may have been edited during the apply.
    if (read_file_if_present(file_) != text && is_settled(stages, stacks, applied))
      replace_file(file_, text, Durability::Cached);
  } catch (const fs::filesystem_error&) {
    return;  // The next apply takes the long way.
  }
}

}  // namespace tfprov
