#include <fmt/core.h>

#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/reports.hpp"
#include "engine/manifest/editor.hpp"
#include "engine/pipeline/receipt.hpp"
#include "plugins/pypi/settings.hpp"

namespace tfprov::cli {
namespace {

std::pair<SavedPlan, Request> open_saved_plan(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (!arguments.prefix.empty() || !arguments.gpus.empty() || !arguments.driver.empty() ||
      !arguments.platform.empty()) {
    fail_at({arguments.subject}, "a saved plan has its prefix and target already",
            "give those options to `tfprov plan`");
  }
  SavedPlan saved = SavedPlan::read(arguments.subject);
  Manifest manifest = context.read_manifest(saved.manifest);
  Target target = saved.recipe.target;
  // The plan may have been made on another machine.
  if (!target.platform.is_windows() && !manifest.target.glibc) target.glibc = this_machine().glibc;
  return {std::move(saved), Request{std::move(manifest), std::move(target), context.catalog()}};
}

void plan_saved(const Context& context) {
  const auto [saved, request] = open_saved_plan(context);
  const Stages stages = context.stages_for(request);
  const Stack stack = Stack::read(saved.stack_folder);
  saved.require_current(request.manifest, stages.planner, stack);
  context.print(plan_report(stages.planner.make_plan(stack, saved.recipe, context.options().plan),
                            request.manifest.name),
                render_plan);
}

void apply_saved(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  const auto [saved, request] = open_saved_plan(context);
  // Applying a plan is consent to it, unless it has come under a manifest's name.
  Options options = context.options();
  options.allow_system =
      options.allow_system ||
      !has(Strings{".yaml", ".yml"}, lower(Path(arguments.subject).extension().string()));
  context.print(apply_report(apply_saved_plan(context.stages_for(request),
                                              context.writable_stacks(), saved, options)),
                render_apply);
}

std::pair<Recipe, Request> open_bundle(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (!arguments.gpus.empty() || !arguments.driver.empty() || !arguments.platform.empty() ||
      !arguments.out.empty())
    fail_at({arguments.subject}, "a bundle is a plan, and has its target already",
            "give the target's options to `tfprov pack`");
  Bundle bundle = Bundle::read(arguments.subject);
  Target target = bundle.recipe.target;
  if (target.platform.is_host()) target.glibc = this_machine().glibc;
  return {std::move(bundle.recipe),
          context.request_for(bundle, arguments.subject, std::move(target))};
}

void plan_packed(const Context& context) {
  const auto [recipe, request] = open_bundle(context);
  context.print(plan_report(plan_bundle(context.stages_for(request), context.stacks, recipe,
                                        context.options()),
                            request.manifest.name),
                render_plan);
}

void apply_packed(const ChangingContext& context) {
  const auto [recipe, request] = open_bundle(context);
  context.print(apply_report(apply_bundle(context.stages_for(request), context.writable_stacks(),
                                          recipe, context.options())),
                render_apply);
}

ManifestEditor::NameOf names_by(Finder& finder) {
  return [&finder](const Yaml& entry) {
    return entry
               ? finder.name_of({std::string(trim(entry.text())),
                                 entry.where.line > 0 ? entry.where : Location{"the command line"}})
               : "";
  };
}

/// The manifest is written only once the stack that it describes has passed its checks.
void edit_and_apply(
    const ChangingContext& context,
    const std::function<void(const Stages&, ManifestEditor&, const std::string&)>& edit) {
  Options options = context.options();
  Path path = context.arguments.subject;
  if (!fs::is_regular_file(path)) {
    const Stack stack = context.stack_to_change();
    path = stack.manifest;
    options.prefix = stack.folder;
  }
  const Stages stages = context.stages_for(context.request_for(context.read_manifest(path)));
  const std::string original = stages.request.manifest.text;
  ManifestEditor editor(original, path.string());
  for (const std::string& word : context.arguments.rest) edit(stages, editor, word);

  const Stages edited = context.stages_for(
      context.request_for(parse_manifest(registry().vocabulary, path, editor.text())));
  const Applied applied = apply_manifest(edited, context.writable_stacks(), options, [&] {
    if (read_file(path) != original) {
      throw Error(
          {.what = path.string() + " was changed meanwhile", .remedy = "run the command again"});
    }
    if (editor.text() != original) replace_file(path, editor.text(), Durability::Synced);
  });
  context.print(apply_report(applied), render_apply);
}

}  // namespace

void plan_command(const Context& context) {
  if (Bundle::is_one(context.arguments.subject)) return plan_packed(context);
  if (SavedPlan::is_one(context.arguments.subject)) return plan_saved(context);
  const Stages stages =
      context.stages_for(context.request_for(context.read_manifest(context.arguments.subject)));
  const Plan plan = plan_manifest(stages, context.stacks, context.options());
  if (!context.arguments.out.empty())
    SavedPlan::of(plan, stages.request.manifest).write(context.arguments.out);
  context.print(plan_report(plan, stages.request.manifest.name), render_plan);
}

void apply_command(const ChangingContext& context) {
  if (Bundle::is_one(context.arguments.subject)) return apply_packed(context);
  if (SavedPlan::is_one(context.arguments.subject)) return apply_saved(context);
  const Arguments& arguments = context.arguments;

  const Receipt receipt(registry(), context.home, arguments.subject, context.options(),
                        context.target_flags(), Context::site_catalog());
  // The JSON lists every package, so it cannot come from a receipt.
  if (const auto stack =
          arguments.json ? std::nullopt : receipt.stack(context.stacks, context.machine)) {
    return context.print(apply_report({.plan = {}, .stack = *stack, .results = {}}), render_apply);
  }
  const Stages stages =
      context.stages_for(context.request_for(context.read_manifest(arguments.subject)));
  const Applied applied = apply_manifest(stages, context.writable_stacks(), context.options());
  context.print(apply_report(applied), render_apply);
  receipt.write(stages, context.stacks, applied, context.machine);
}

void lock_command(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  const Stages stages =
      context.stages_for(context.request_for(context.read_manifest(arguments.subject)));
  const Locked locked =
      lock_manifest(stages, {.everything = arguments.update && arguments.rest.empty(),
                             .names = arguments.rest,
                             .conflict = MergeConflict::Mend});
  context.print(lock_report(locked, stages.request), render_lock);
}

void add_command(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  edit_and_apply(context, [&](const Stages& stages, ManifestEditor& editor,
                              const std::string& spec) {
    std::string_view rest = spec;
    const std::string name = lower(consume_while(rest, is_alnum));
    const std::string versions =
        rest.empty() ? "*" : std::string(trim(rest, rest.starts_with('=') ? "= " : " "));
    const bool has_range =
        rest.empty() || (!has(std::string_view("-_."), rest[0]) && VersionRange::parse(versions));
    // Where the manifest has it already, the new entry must replace that one.
    const bool is_under_pip = std::ranges::any_of(
        pypi::settings_of(stages.request.manifest).entries,
        [&](const Written& entry) { return stages.plugins.finder("pypi").name_of(entry) == name; });
    if (!arguments.conda && !arguments.pip && !is_under_pip && has_range &&
        context.catalog().product(name) != nullptr) {
      editor.put_member("stack", name, versions);
    } else if (arguments.conda) {
      editor.put_item("conda", spec, names_by(stages.plugins.finder("conda")));
    } else {
      editor.put_item("pip", spec, names_by(stages.plugins.finder("pypi")));
    }
  });
}

void drop_command(const ChangingContext& context) {
  edit_and_apply(context, [&](const Stages& stages, ManifestEditor& editor,
                              const std::string& name) {
    bool found =
        editor.remove("stack", lower(name), [](const Yaml& entry) { return lower(entry.key); });
    found = editor.remove("conda", lower(name), names_by(stages.plugins.finder("conda"))) || found;
    const ManifestEditor::NameOf project_of = names_by(stages.plugins.finder("pypi"));
    found =
        editor.remove("pip", project_of({.kind = Yaml::Kind::Text, .scalar = name}), project_of) ||
        found;
    if (!found) {
      fail_at({stages.request.manifest.path.string()},
              fmt::format("the manifest does not list `{}`", name),
              "drop what it lists; a dependency goes with the last package that needs it");
    }
  });
}

}  // namespace tfprov::cli
