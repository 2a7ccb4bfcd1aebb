#include <fmt/core.h>

#include "base/json.hpp"
#include "cli/commands.hpp"
#include "plugins/exchange/export.hpp"
#include "plugins/exchange/lift.hpp"

namespace tfprov::cli {
namespace {

std::string format_for(const Arguments& arguments) {
  if (!arguments.format.empty()) return arguments.format;
  const std::string name = lower(Path(arguments.out).filename().string());
  for (const auto& [pattern, format] : {std::pair{"*.toml", "pylock"},
                                        {"*requirements*", "requirements"},
                                        {"*explicit*", "explicit"},
                                        {"*.y*ml", "environment"},
                                        {"*.json", "cyclonedx"},
                                        {"*.lua", "lmod"}}) {
    if (glob_match(pattern, name)) return format;
  }
  fail_at({"export"}, "no format was given",
          "pass --format, or -o with a name such as pylock.toml");
}

}  // namespace

void init_command(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  const Path path = arguments.out.empty() ? "stack.yaml" : arguments.out;
  if (fs::exists(path))
    fail_at({path.string()}, "this file exists", "give -o another name, or delete it");
  // Only a starter rests on this machine's GPU.
  Target target = arguments.from.empty() ? context.target_of_options() : this_machine();
  if (const std::optional<Written> platform = context.target_flags().platform)
    target.platform = read_platform(*platform);
  const Compatibility compatibility(context.catalog(), target);
  const exchange::Draft draft =
      arguments.from.empty()
          ? exchange::starter(compatibility)
          : exchange::lift(exchange::read_project(
                               fs::weakly_canonical(fs::absolute(arguments.from).parent_path()) /
                               Path(arguments.from).filename()),
                           compatibility, manifest_path(path).parent_path(), arguments.as_of);

  const Manifest manifest = parse_manifest(registry().vocabulary, path, draft.text());
  replace_file(path, manifest.text, Durability::Synced);

  Json report{{"manifest", path.string()}, {"stack", Json::object()}, {"notes", draft.notes}};
  for (const auto& [name, entry] : draft.stack) report["stack"][name] = entry.value;
  context.print(report, render_init);
}

void export_command(const Context& context) {
  const Arguments& arguments = context.arguments;
  const std::string format = format_for(arguments);
  std::string text;
  if (fs::is_regular_file(arguments.subject) && format != "lmod") {
    const Stages stages =
        context.stages_for(context.request_for(context.read_manifest(arguments.subject)));
    text = exchange::export_solution(stages.request, stages.plugins, context.progress,
                                     reasoned_solution(stages), format);
  } else {
    const Stack stack = context.stack_to_use();
    const Recipe recipe = Generation::read(stack.paths(stack.active)).recipe;
    const Stages stages = context.stages_for(context.request_for(stack, recipe.target));
    text = format == "lmod" ? exchange::modulefile(stack, recipe.solution)
                            : exchange::export_solution(stages.request, stages.plugins,
                                                        context.progress, recipe.solution, format);
  }
  if (arguments.out.empty()) return print_text(text);
  // It may well be the file that the manifest was made from.
  if (!arguments.replace && read_file_if_present(arguments.out).value_or(text) != text)
    fail_at({arguments.out}, "this file exists", "give -o another name, or pass --replace");
  replace_file(arguments.out, text, Durability::Synced);
}

}  // namespace tfprov::cli
