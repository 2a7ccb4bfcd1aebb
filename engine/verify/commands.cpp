#include "engine/verify/commands.hpp"

#include <set>

#include <fmt/core.h>

#include "base/system.hpp"
#include "engine/interfaces/shared_gpus.hpp"

namespace tfprov {
namespace {

Command command_of(const CommandCheck& spec, const CheckContext& context, const Path& folder) {
  std::error_code closed;  // A site stack's manifest may be in its administrator's home.
  const bool can_enter = !folder.empty() && fs::is_directory(folder / ".", closed);
  Command command{.arguments = {}, .folder = can_enter ? folder : context.scratch};
  for (const std::string& argument : spec.run)
    command.arguments.push_back(
        replace_all(argument, "${prefix}", context.subject.prefix.string()));
  return command;
}

Verdict verdict_of(const CommandCheck& spec, const Outcome& outcome, const CheckContext& context) {
  if (outcome.succeeded() && contains(outcome.out, spec.expect))
    return Verdict::passed(last_lines(outcome.out, 1));
  if (outcome.succeeded())
    return Verdict::failed(std::string(
        trim(fmt::format("its output lacks `{}`\n{}", spec.expect, last_lines(outcome.out, 12)))));
  for (const std::string& library : context.compatibility.catalog.driver_libraries) {
    const bool is_missing =
        contains(outcome.err, "Error: " + library + ": cannot open shared object file") ||
        (contains(outcome.err, "DLL load failed") && has(context.lacking, library));
    if (is_missing && context.machine().cuda.empty() && context.machine().problem.empty()) {
      return {
          CheckResult::Status::Skipped,
          fmt::format("it needs {}, which comes with NVIDIA's driver, and this machine has no GPU",
                      library)};
    }
  }
  return {
      .status = CheckResult::Status::Failed, .detail = outcome.describe(), .output = outcome.err};
}

std::string definition_of(const CommandCheck& spec) {
  return fmt::format("{}\n{}", spec.expect, join(spec.run, "\n"));
}

/// Only a program that is given to the interpreter as text can be traced.
Outcome recall_or_run(const CommandCheck& spec, Command command,
                      const std::optional<std::string>& visible_gpus, const CheckContext& context) {
  const std::chrono::seconds limit(spec.timeout_seconds);
  Strings& arguments = command.arguments;
  if (context.memory == nullptr || arguments.size() < 3 || arguments[0] != context.runtime.name() ||
      arguments[1] != "-c")
    return run_check(context, std::move(command), limit, visible_gpus);
  const bool sees_gpus = !visible_gpus || !has(Strings{"", "-1"}, *visible_gpus);
  const std::string question = join(
      {definition_of(spec), visible_gpus.value_or("all"), sees_gpus ? context.machine().str() : ""},
      "\n");
  if (std::optional<std::string> output = context.memory->recall(question))
    return {.out = std::move(*output)};
  const Path trace = context.scratch / unique_name();
  arguments[2] = context.memory->traced(arguments[2], trace);
  Outcome outcome = run_check(context, std::move(command), limit, visible_gpus);
  if (outcome.succeeded()) context.memory->keep({question}, outcome.out, trace);
  return outcome;
}

Verdict run_catalog_check(const CommandCheck& spec, const std::optional<std::string>& visible_gpus,
                          const CheckContext& context) {
  Command command = check_command(context, command_of(spec, context, {}).arguments);

  const auto run = [&] {
    return verdict_of(spec, recall_or_run(spec, command, visible_gpus, context), context);
  };
  // It must pass as `run` would start it, and with any modules that the caller hides as well.
  const Shadows& shadows = context.subject.shadows;
  if (!shadows.modules.empty()) {
    if (Verdict own = run(); own.status == CheckResult::Status::Failed) return own;
  }
  shadows.add_to(command.environment);
  Verdict verdict = run();
  if (verdict.status == CheckResult::Status::Failed && !shadows.modules.empty())
    return {verdict.status, verdict.detail, shadows.warning()};
  return verdict;
}

/// Runs it on one GPU of each capability: the first that turns out to be free, the roomy ones
/// first.
Verdict run_on_gpus(const CommandCheck& spec, const CheckContext& context) {
  if (context.gpus.empty()) return run_catalog_check(spec, std::nullopt, context);
  std::vector<GpuUse> uses = context.gpus;
  std::ranges::stable_sort(
      uses, {}, [](const GpuUse& use) { return std::pair(!use.busy.empty(), use.is_crowded); });
  std::set<std::string> settled;  // Capabilities.
  std::vector<GpuUse> counted;
  std::vector<Verdict> verdicts;
  for (GpuUse& use : uses) {
    if (!use.busy.empty() || settled.contains(use.gpu.capability)) continue;
    Verdict verdict = run_catalog_check(
        spec, use.is_the_only_one ? std::nullopt : std::optional(use.gpu.id), context);
    use.busy = sign_of_others(context.compatibility.catalog, use, verdict);
    if (!use.busy.empty()) continue;
    if (verdict.status == CheckResult::Status::Passed) verdict.detail += ", on " + use.gpu.label();
    settled.insert(use.gpu.capability);
    counted.push_back(use);
    verdicts.push_back(std::move(verdict));
  }
  std::ranges::copy_if(uses, std::back_inserter(counted),
                       [&](const GpuUse& use) { return !settled.contains(use.gpu.capability); });
  verdicts.resize(counted.size(), Verdict::passed(""));
  return combined(counted, verdicts);
}

}  // namespace

std::vector<Check> catalog_checks(const Compatibility& compatibility,
                                  const std::vector<CatalogCheck>& known,
                                  const std::vector<LockedPackage>& packages,
                                  const ImportSpec& imports, uint64_t size) {
  std::vector<Check> checks;
  for (const CatalogCheck& check : known) {
    const LockedPackage* package = compatibility.catalog.find(check.when, packages);
    if (package == nullptr || imports.skips(package->name) || imports.skips(check.when) ||
        (check.only_if_named && !has(imports.packages, package->name)))
      continue;
    CommandCheck spec = check.check;
    for (std::string& argument : spec.run)
      argument = replace_all(argument, "${size}", std::to_string(size));
    const bool is_hopeless =
        check.needs_gpu &&
        compatibility.catalog.is_cpu_only(package->source, package->name, package->version,
                                          compatibility.target.platform);
    checks.push_back(
        {spec.name, check.needs_gpu ? CheckKind::Gpu : CheckKind::Import, definition_of(spec),
         [spec, needs_gpu = check.needs_gpu, when = check.when](CheckContext context) {
           // The interpreter's own check shows that this very prefix works, so it always runs.
           if (when == context.runtime.name()) context.memory = nullptr;
           // Windows cannot hold an empty variable.
           return needs_gpu
                      ? run_on_gpus(spec, context)
                      : run_catalog_check(spec, Platform::host().is_windows() ? "-1" : "", context);
         },
         is_hopeless ? package->label() + " is a build for the CPU" : ""});
  }
  return checks;
}

Check custom_check(const CommandCheck& stored, const Manifest& manifest) {
  const auto run = [stored, &manifest](const CheckContext& context) {
    const auto whole = std::ranges::find_if(manifest.checks, [&](const CommandCheck& written) {
      return stored.is_redacted && redacted(written, manifest.secrets()) == stored;
    });
    if (stored.is_redacted && whole == manifest.checks.end())
      return Verdict{CheckResult::Status::Skipped,
                     "it has a secret, and the manifest no longer has it"};
    const CommandCheck& spec = stored.is_redacted ? *whole : stored;
    const Command command =
        activated(context.subject.activation, command_of(spec, context, manifest.folder()));
    return verdict_of(spec, run_captured(command, std::chrono::seconds(spec.timeout_seconds)),
                      context);
  };
  return {stored.name, CheckKind::Custom, definition_of(stored), run};
}

}  // namespace tfprov
