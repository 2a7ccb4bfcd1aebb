#include <fmt/core.h>

#include "base/json.hpp"
#include "base/system.hpp"
#include "cli/commands.hpp"
#include "cli/reports.hpp"
#include "engine/pipeline/collect.hpp"
#include "engine/pipeline/undo.hpp"
#include "engine/stack/launchers.hpp"
#include "engine/stack/usage.hpp"
#include "engine/verify/files.hpp"

namespace tfprov::cli {
namespace {

/// One that --shell takes.
std::string shell_name(const Arguments& arguments) {
  if (!arguments.shell.empty()) return arguments.shell;
  // Of the two on Windows, only cmd sets PROMPT.
  if (Platform::host().is_windows()) return environment_variable("PROMPT") ? "cmd" : "powershell";
  const Path program = Path(environment_variable("SHELL").value_or("")).filename();
  return program == "pwsh" || program == "powershell" ? "powershell"
         : program == "fish"                          ? "fish"
                                                      : "sh";
}

Shell shell_named(const std::string& name) {
  if (name == "powershell") return Shell::PowerShell;
  return name == "cmd" ? Shell::Cmd : name == "fish" ? Shell::Fish : Shell::Posix;
}

Generation active_generation(const Stack& stack) {
  return Generation::read(stack.paths(stack.active));
}

/// The activation for a job or a shell, which from now on count as using the generation.
Activation activate(const Context& context, const Stack& stack) {
  const GenerationPaths paths = stack.paths(stack.active);
  record_use(paths);
  Activation activation =
      activation_of(*registry().runtime, paths, [&] { return read_manifest_env(stack.manifest); });
  if (context.arguments.secrets) return activation;
  for (const std::string& name : activation.missing_secrets) {
    context.progress.warn(
        fmt::format("{} is not set: it is a secret, and cannot be read from {}; set it yourself",
                    name, stack.manifest.string()));
  }
  if (const std::string warning = registry().runtime->shadows(paths).warning(); !warning.empty())
    context.progress.warn(warning);
  return activation;
}

Collection collection_of(const Context& context) {
  const Arguments& arguments = context.arguments;
  const auto built_key = [&context](const Stack& stack, const Recipe& recipe,
                                    const LockedPackage& package) {
    return store_key(context.stages_for(context.request_for(stack, recipe.target)).plugins, package,
                     recipe.solution);
  };
  return {.keep = arguments.keep,
          .keep_days = arguments.keep_days,
          .most_bytes = arguments.most_bytes,
          .shared = arguments.site ? context.shared_downloads() : Path(),
          .downloads = context.fetcher.downloads(),
          .caches = context.catalog().caches,
          .built_key = built_key};
}

Json collection_report(const Context& context, const Collected& collected) {
  const Arguments& arguments = context.arguments;
  if (arguments.most_bytes > 0 && collected.bytes_left > arguments.most_bytes)
    context.progress.warn(
        "the generations that stay use more than --max-size; lower --keep, or remove a stack");
  Json report{{"dry_run", arguments.dry_run}, {"generations", collected.generations},
              {"spared", Json::array()},      {"set_aside", set_aside_report(collected.set_aside)},
              {"left_alone", Json::array()},  {"entries", collected.entries},
              {"bytes", collected.bytes},     {"bytes_left", collected.bytes_left}};
  for (const Spared& spared : collected.spared)
    report["spared"].push_back(
        {{"stack", spared.stack}, {"generation", spared.generation}, {"reason", spared.reason}});
  for (const Path& path : collected.left_alone) report["left_alone"].push_back(path.string());
  return report;
}

/// Where the stack is read-only, its checks stay pending.
void check_and_record(const ChangingContext& context, const Stages& stages, Generation& generation,
                      VerifyOptions options) {
  stages.checker.verify(stages.request.manifest, generation, options);
  try {
    context.writable_stacks().record_checks(generation);
  } catch (const fs::filesystem_error& error) {
    context.progress.warn("the results are not recorded: " + error.code().message());
  }
}

/// How a stack's manifest, which must be readable, differs from `active`.
std::optional<std::string> drift_of(const Context& context, const Stack& stack,
                                    const Recipe& active) {
  Manifest manifest = context.read_manifest(stack.manifest);
  const Target wanted = context.target_for(manifest, EarlierTarget{active.target, true});
  const Target& target = wanted.kind() == active.target.kind() ? active.target : wanted;
  return drift(context.stages_for({std::move(manifest), target, context.catalog()}), active);
}

void run_pending_checks(const ChangingContext& context, const Stack& stack) {
  Generation generation = active_generation(stack);
  const Stages stages = context.stages_for(context.request_for(stack, generation.recipe.target));
  const VerifyOptions options{.require_gpu = context.arguments.require_gpu};
  if (stages.checker.pending_checks(stages.request.manifest, generation, options).empty()) return;
  check_and_record(context, stages, generation, options);
  require_no_failure(generation.results, "see `tfprov verify` on this machine");
}

}  // namespace

void run_command(const ChangingContext& context) {
  const Stack stack = context.stack_to_use();
  const GenerationPaths paths = stack.paths(stack.active).in_place();
  FileLock::shared(paths.pin()).keep_across_exec();
  if (context.arguments.verify) run_pending_checks(context, stack);
  // PATH would lead on to the system's program of that name, or to the launcher again.
  if (const std::string& name = context.arguments.rest.at(0); has_lost_program(paths, name)) {
    throw Error(
        {.code = ErrorCode::NoSuchProgram,
         .what = fmt::format("{} no longer has its {}", stack.name, name),
         .cause = fmt::format("it was deleted from {}, or cannot be run", paths.prefix.string()),
         .remedy = "run `tfprov apply` on its manifest"});
  }
  replace_process(activated(activate(context, stack), {context.arguments.rest}));
}

void env_command(const Context& context) {
  const Stack stack = context.stack_to_use();
  stack.paths(stack.active).in_place();
  const Activation activation = activate(context, stack);
  const std::string name = shell_name(context.arguments);
  const Shell shell = shell_named(name);
  print_text(context.arguments.secrets
                 ? secrets_code(activation, shell)
                 : activation_code(activation, shell,
                                   {own_executable().string(), "env", stack.folder.string(),
                                    "--secrets", "--shell", name}));
}

void verify_command(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  const Stack stack = context.stack_to_use();
  Generation generation = active_generation(stack);
  const FileLock pin = FileLock::shared(generation.paths.pin());
  const Stages stages = context.stages_for(context.request_for(stack, generation.recipe.target));
  Json report;
  if (arguments.repair) {
    const WritableStacks stacks = context.writable_stacks();
    StackWriter writer(stacks, stack.folder);
    report["restored"] = repair(stages.generations, writer, generation);
    report["set_aside"] = set_aside_report(writer.rescue().taken());
  }
  std::vector<CheckResult> results;
  // Sizes and times cost little, and show most edits, so those are always looked at.
  const bool is_thorough = arguments.files || arguments.repair;
  CheckResult files = check_files(context.catalog(), generation,
                                  is_thorough ? Scrutiny::Contents : Scrutiny::Stamps);
  if (is_thorough || files.status == CheckResult::Status::Failed)
    results.push_back(std::move(files));
  check_and_record(context, stages, generation,
                   {.require_gpu = arguments.require_gpu, .again = true});

  results.insert(results.end(), generation.results.begin(), generation.results.end());
  if (arguments.bench &&
      !std::ranges::contains(results, CheckResult::Status::Failed, &CheckResult::status)) {
    results.append_range(
        stages.checker.benchmark(stages.request.manifest, generation, *arguments.bench));
  }
  report.update(checks_report(results));
  context.print(report, render_checks);
  require_no_failure(results, "correct the manifest and apply it, or roll back");
}

void status_command(const Context& context) {
  const Stack stack = context.stack_to_use();
  const Generation generation = active_generation(stack);
  const Stages stages = context.stages_for(context.request_for(stack, generation.recipe.target));
  Json report = stack_report(stack);
  report["machine_change"] = machine_change(context.machine, generation.results).value_or("");
  report["owed_checks"] = Json::array();
  for (const PendingCheck& check :
       stages.checker.pending_checks(stages.request.manifest, generation, {})) {
    report["owed_checks"].push_back(check.name);
  }
  try {
    const auto& packages = generation.recipe.solution.packages;
    // A stack from a bundle or in an image has no manifest.
    const bool has_manifest =
        !stack.manifest.empty() && (packages.empty() || !packages[0].details.has(kBundled));
    report["drift"] = has_manifest ? drift_of(context, stack, generation.recipe).value_or("") : "";
  } catch (const Error& error) {
    report["drift"] = error.what();
  } catch (const fs::filesystem_error& error) {
    report["drift"] = "cannot read the manifest: " + error.code().message();
  }
  const HandChanges by_hand =
      find_hand_changes(stages.plugins, stages.runtime, generation.paths, Search::EveryFile);
  if (const std::string changes = by_hand.str(); !changes.empty()) {
    const std::string drift = text_at(report, "drift");
    report["drift"] = drift + (drift.empty() ? "" : "; ") + changes;
    report["notes"].push_back(
        "`tfprov apply --repair` undoes what was changed by hand, and sets your files aside");
  }
  if (const std::string warning = registry().runtime->shadows(generation.paths).warning();
      !warning.empty())
    report["notes"].push_back(warning);
  context.print(report, render_status);
}

void list_command(const Context& context) {
  if (!context.arguments.subject.empty()) {
    const Stack stack = context.stack_to_use();
    const Generation generation = active_generation(stack);
    const Stages stages = context.stages_for(context.request_for(stack, generation.recipe.target));
    const HandChanges changes =
        find_hand_changes(stages.plugins, stages.runtime, generation.paths, Search::Quick);
    return context.print(installed_report(generation.recipe.solution, changes), render_packages);
  }
  Json report;
  report["stacks"] = Json::array();
  for (const Stack& stack : context.stacks.all())
    report["stacks"].emplace_back(stack_report(stack))["reference"] =
        context.stacks.reference_to(stack);
  for (const Stack& stack : context.site_stacks())
    report["stacks"].emplace_back(stack_report(stack))["site"] = true;
  context.print(report, render_stacks);
}

void history_command(const Context& context) {
  context.print(history_report(context.stack_to_use()), render_history);
}

void rollback_command(const ChangingContext& context) {
  const Stack stack = context.stack_to_change();
  // Not the active generation's target: its record may be the very thing that is broken.
  const Stages stages = context.stages_for(context.request_for(stack, this_machine()));
  const WritableStacks stacks = context.writable_stacks();
  StackWriter writer(stacks, stack.folder);
  const RolledBack result =
      roll_back(stages, writer, context.arguments.generation, context.arguments.allow_system);
  Json report = stack_report(result.stack);
  report["restored"] = result.restored;
  report["set_aside"] = set_aside_report(result.set_aside);
  report["steps"] = steps_report(result.steps);
  report["machine_change"] =
      machine_change(context.machine, active_generation(result.stack).results).value_or("");
  context.print(report, render_rollback);
}

void gc_dry_run_command(const Context& context) {
  context.print(collection_report(context, plan_collection(context.store, context.stacks,
                                                           collection_of(context))),
                render_gc);
}

void gc_command(const ChangingContext& context) {
  const Collected collected =
      collect(context.store, context.writable_stacks(), collection_of(context));
  context.print(collection_report(context, collected), render_gc);
}

void remove_command(const ChangingContext& context) {
  const WritableStacks stacks = context.writable_stacks();
  stacks.sweep();
  const Stack stack = context.stack_to_change();
  Json report;
  {
    StackWriter writer(stacks, stack.folder);
    const Stages stages = context.stages_for(context.request_for(stack, this_machine()));
    report["steps"] = steps_report(remove_stack(stages.outside, context.progress, writer));
    report["set_aside"] = set_aside_report(writer.rescue().taken());
  }
  stacks.forget(stack);
  if (stacks.has(stack.name))
    report["notes"].push_back(fmt::format("the name stands for the stack in {}",
                                          stacks.find(stack.name).folder.string()));
  report["name"] = stack.name;
  report["folder"] = stack.folder.string();
  context.print(report, render_remove);
}

}  // namespace tfprov::cli
