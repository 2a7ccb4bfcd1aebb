#include <fmt/core.h>

#include "base/json.hpp"
#include "base/process.hpp"
#include "cli/commands.hpp"
#include "cli/reports.hpp"
#include "engine/manifest/editor.hpp"
#include "engine/stack/hand_changes.hpp"
#include "engine/stack/receipt.hpp"

namespace tfprov::cli {
namespace {

/// A saved plan, with a session for it.
std::pair<SavedPlan, std::unique_ptr<Session>> open_saved_plan(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (!arguments.prefix.empty() || !arguments.gpus.empty() || !arguments.driver.empty() ||
      !arguments.platform.empty()) {
    fail_at({arguments.subject}, "a saved plan has its prefix and target already",
            "give those options to `tfprov plan`");
  }
  SavedPlan saved = SavedPlan::read(arguments.subject);
  std::unique_ptr<Session> session =
      context.session_for(Stack{.manifest = saved.manifest}, saved.recipe.target);
  // The plan may have been made on another machine.
  if (!session->target.is_windows() && !session->manifest.target.glibc)
    session->target.glibc = this_machine().glibc;
  return {std::move(saved), std::move(session)};
}

void plan_saved(const Context& context) {
  const auto [saved, session] = open_saved_plan(context);
  const Stack stack = Stack::read(saved.stack_folder);
  saved.require_current(*session, stack);
  context.print(plan_report(make_plan(*session, stack, saved.recipe, context.options().plan),
                            session->manifest.name),
                render_plan);
}

void apply_saved(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  const auto [saved, session] = open_saved_plan(context);
  // Applying a plan is consent to it, unless it has come under a manifest's name.
  Options options = context.options();
  options.allow_system =
      options.allow_system ||
      !has(Strings{".yaml", ".yml"}, lower(Path(arguments.subject).extension().string()));
  context.print(apply_report(apply_saved_plan(*session, context.writable_stacks(session->catalog),
                                              saved, options)),
                render_apply);
}

/// A bundle's recipe, with a session for it.
std::pair<Recipe, std::unique_ptr<Session>> open_bundle(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (!arguments.gpus.empty() || !arguments.driver.empty() || !arguments.platform.empty() ||
      !arguments.out.empty())
    fail_at({arguments.subject}, "a bundle is a plan, and has its target already",
            "give the target's options to `tfprov pack`");
  Bundle bundle = Bundle::read(arguments.subject);
  std::unique_ptr<Session> session = context.session_for(bundle, arguments.subject);
  if (session->target.platform == this_machine().platform)
    session->target.glibc = this_machine().glibc;
  return {std::move(bundle.recipe), std::move(session)};
}

void plan_packed(const Context& context) {
  const auto [recipe, session] = open_bundle(context);
  context.print(plan_report(plan_bundle(*session, context.stacks, recipe, context.options()),
                            session->manifest.name),
                render_plan);
}

void apply_packed(const ChangingContext& context) {
  const auto [recipe, session] = open_bundle(context);
  context.print(apply_report(apply_bundle(*session, context.writable_stacks(session->catalog),
                                          recipe, context.options())),
                render_apply);
}

/// What decides the result of `apply` beside files and GPUs.
std::string circumstances(const Context& context) {
  const Arguments& a = context.arguments;
  const Target machine = this_machine();
  Strings parts{a.prefix.empty() ? "" : fs::absolute(a.prefix).string(),
                a.platform,
                join(a.gpus, ","),
                a.driver,
                fmt::format("{} {} {}", a.no_verify, a.require_gpu, a.locked),
                machine.glibc,
                machine.kernel};
  for (const auto& [name, value] : current_environment()) {
    if (name.starts_with("CONDA_OVERRIDE_")) parts.push_back(fmt::format("{}={}", name, value));
  }
  if (const auto site = environment_variable("TFPROV_CATALOG")) {
    for (const Path& file : glob(*site, "*.yaml")) parts.push_back(content_identity(file));
  }
  return join(parts, "\n");
}

ManifestEditor::NameOf names_by(Plugin& plugin) {
  return [&plugin](const Yaml& entry) {
    return entry
               ? plugin.name_of({std::string(trim(entry.text())),
                                 entry.where.line > 0 ? entry.where : Location{"the command line"}})
               : "";
  };
}

/// The manifest is written only once the stack that it describes has passed its checks.
void edit_and_apply(
    const ChangingContext& context,
    const std::function<void(const Session&, ManifestEditor&, const std::string&)>& edit) {
  Options options = context.options();
  Path path = context.arguments.subject;
  if (!fs::is_regular_file(path)) {
    const Stack stack = context.stack_to_change();
    path = stack.manifest;
    options.prefix = stack.folder;
  }
  const std::unique_ptr<Session> session = context.session_for(load_manifest(path));
  const std::string original = session->manifest.text;
  ManifestEditor editor(original, path.string());
  for (const std::string& word : context.arguments.rest) edit(*session, editor, word);

  const std::unique_ptr<Session> edited = context.session_for(parse_manifest(path, editor.text()));
  const Applied applied =
      apply_manifest(*edited, context.writable_stacks(edited->catalog), options, [&] {
        if (read_file(path) != original) {
          throw Error({.what = path.string() + " was changed meanwhile",
                       .remedy = "run the command again"});
        }
        if (editor.text() != original) replace_file(path, editor.text(), Durability::Synced);
      });
  context.print(apply_report(applied), render_apply);
}

}  // namespace

void plan_command(const Context& context) {
  if (Bundle::is_one(context.arguments.subject)) return plan_packed(context);
  if (SavedPlan::is_one(context.arguments.subject)) return plan_saved(context);
  const std::unique_ptr<Session> session =
      context.session_for(load_manifest(context.arguments.subject));
  const Plan plan = plan_manifest(*session, context.stacks, context.options());
  if (!context.arguments.out.empty())
    SavedPlan::of(plan, session->manifest).write(context.arguments.out);
  context.print(plan_report(plan, session->manifest.name), render_plan);
}

void apply_command(const ChangingContext& context) {
  if (Bundle::is_one(context.arguments.subject)) return apply_packed(context);
  if (SavedPlan::is_one(context.arguments.subject)) return apply_saved(context);
  const Arguments& arguments = context.arguments;

  const Receipt receipt(context.home, arguments.subject, circumstances(context));
  // The JSON lists every package, so it cannot come from a receipt.
  if (const auto stack = arguments.json || arguments.repair
                             ? std::nullopt
                             : receipt.stack(context.stacks, Context::machine)) {
    return context.print(apply_report({.plan = {}, .stack = *stack, .results = {}}), render_apply);
  }
  const std::unique_ptr<Session> session = context.session_for(load_manifest(arguments.subject));
  const Applied applied =
      apply_manifest(*session, context.writable_stacks(session->catalog), context.options());
  context.print(apply_report(applied), render_apply);
  // What lies outside the stack may change behind a receipt's back.
  if (std::ranges::any_of(session->plugins, &Plugin::reads_local_files) ||
      !applied.plan.recipe.persist.empty() || !applied.plan.recipe.installers.empty() ||
      std::ranges::any_of(applied.plan.steps, &Step::system))
    return;
  // Nor can a receipt repeat what there is to say of the caller's variables and own packages.
  const GenerationPaths paths = applied.stack.paths(applied.stack.active);
  receipt.write(context.stacks, applied.stack,
                Context::has_asked_machine() ? Context::machine().str() : "", [&] {
                  return !drift(*session, applied.plan.recipe) &&
                         Shadows::in(paths).modules.empty() &&
                         context.stacks.reference_to(applied.stack) == applied.stack.name &&
                         find_hand_changes(*session, paths, Search::Quick).str().empty();
                });
}

void lock_command(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  const std::unique_ptr<Session> session = context.session_for(load_manifest(arguments.subject));
  const Locked locked =
      lock_manifest(*session, {.everything = arguments.update && arguments.rest.empty(),
                               .names = arguments.rest,
                               .conflict = MergeConflict::Mend});
  context.print(lock_report(locked, *session), render_lock);
}

void add_command(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  edit_and_apply(context, [&](const Session& session, ManifestEditor& editor,
                              const std::string& spec) {
    std::string_view rest = spec;
    const std::string name = lower(consume_while(rest, is_alnum));
    const std::string versions =
        rest.empty() ? "*" : std::string(trim(rest, rest.starts_with('=') ? "= " : " "));
    const bool has_range =
        rest.empty() || (!has(std::string_view("-_."), rest[0]) && VersionRange::parse(versions));
    // Where the manifest has it already, the new entry must replace that one.
    const bool is_under_pip = std::ranges::any_of(session.manifest.pip, [&](const Written& entry) {
      return session.plugin("pypi").name_of(entry) == name;
    });
    if (!arguments.conda && !arguments.pip && !is_under_pip && has_range &&
        session.catalog.component(name) != nullptr) {
      editor.put_member("stack", name, versions);
    } else if (arguments.conda) {
      editor.put_item("conda", spec, names_by(session.plugin("conda")));
    } else {
      editor.put_item("pip", spec, names_by(session.plugin("pypi")));
    }
  });
}

void drop_command(const ChangingContext& context) {
  edit_and_apply(
      context, [&](const Session& session, ManifestEditor& editor, const std::string& name) {
        bool found =
            editor.remove("stack", lower(name), [](const Yaml& entry) { return lower(entry.key); });
        found = editor.remove("conda", lower(name), names_by(session.plugin("conda"))) || found;
        const ManifestEditor::NameOf project_of = names_by(session.plugin("pypi"));
        found = editor.remove("pip", project_of({.kind = Yaml::Kind::Text, .scalar = name}),
                              project_of) ||
                found;
        if (!found) {
          fail_at({session.manifest.path.string()},
                  fmt::format("the manifest does not list `{}`", name),
                  "drop what it lists; a dependency goes with the last package that needs it");
        }
      });
}

}  // namespace tfprov::cli
