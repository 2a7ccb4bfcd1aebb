#include "engine/pipeline/undo.hpp"

#include <fmt/core.h>

#include "engine/outside/change.hpp"
#include "engine/verify/hand_changes.hpp"

namespace tfprov {

RolledBack roll_back(const Stages& stages, StackWriter& writer, std::optional<uint64_t> generation,
                     bool allow_system) {
  const Stack& stack = writer.stack();
  const uint64_t number = generation.value_or(stack.way_back.empty() ? 0 : stack.way_back.back());
  if (!has(stack.generations, number)) {
    throw Error({.code = ErrorCode::Usage,
                 .what = generation ? fmt::format("{} has no generation {}", stack.name, number)
                                    : fmt::format("{} has no generation before {}", stack.name,
                                                  stack.active),
                 .remedy = fmt::format("`tfprov history {}` lists those it has", stack.name)});
  }
  const Generation wanted = Generation::read(stack.paths(number));
  OutsideChange outside(
      stages.outside, stages.progress, stack.folder,
      allow_system ? OutsideChange::Consent::Everything : OutsideChange::Consent::GoingBack);
  outside.begin(wanted);
  Strings restored =
      stages.generations.repair_generation(wanted, Scrutiny::Stamps, writer.rescue(), [&] {
        // Otherwise the restored version of a package would be mixed with the one that replaced it.
        if (find_hand_changes(stages.plugins, stages.runtime, wanted.paths, Search::Quick)
                .replaces_packages())
          writer.rescue().take_added_files(wanted);
      });
  outside.apply(wanted, Outside::Moment::BeforeSwitch);
  writer.switch_to(number, stack.name, stack.manifest);
  outside.finish(wanted);
  return {stack, std::move(restored), outside.steps(), writer.rescue().taken()};
}

std::vector<Step> remove_stack(const OutsidePlugins& plugins, Progress& progress,
                               StackWriter& writer) {
  OutsideChange outside(plugins, progress, writer.stack().folder,
                        OutsideChange::Consent::GoingBack);
  const Generation nothing{.paths = writer.stack().paths(0), .recipe = {.target = this_machine()}};
  writer.remove([&] {
    outside.begin(nothing);
    outside.apply(nothing, Outside::Moment::BeforeSwitch);
    outside.apply(nothing, Outside::Moment::AfterSwitch);
    outside.finish(nothing);
  });
  return outside.steps();
}

}  // namespace tfprov
