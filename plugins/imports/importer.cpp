#include "plugins/imports/importer.hpp"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "plugins/imports/extensions.hpp"
#include "plugins/imports/traceback.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::imports {
namespace {

constexpr std::chrono::seconds kTimeLimit(300);
constexpr std::string_view kMark = "@tfprov: next import";

/// Why this machine cannot make the import, if that is what its failure shows.
std::optional<std::string> what_the_machine_lacks(const std::string& error,
                                                  const CheckContext& context) {
  const auto& facts = context.compatibility.catalog.sections.get<python::ModuleFacts>();
  const auto shows = [&](const Strings& texts) {
    return std::ranges::any_of(texts,
                               [&](const std::string& text) { return contains(error, text); });
  };
  if (shows(facts.no_display)) return "it needs a display, and cannot open one here";
  if (shows(facts.no_network)) return "it needs the network, and cannot reach it here";
  const bool lacks_a_dll = contains(error, "DLL load failed") && !context.lacking.empty();
  if ((shows(facts.no_driver) || lacks_a_dll) && context.machine().gpus.empty())
    return "it needs NVIDIA's driver and a GPU, and this machine has none";
  return std::nullopt;
}

Details details_of(const python::Installed& project, const CheckContext& context) {
  const auto package = std::ranges::find(context.packages, project.package, &LockedPackage::ref);
  return package == context.packages.end() ? Details() : package->details;
}

/// Public modules of `project` that are named after one of `others`, as torch.utils.tensorboard is.
Strings integrations(const python::Installed& project, const Strings& others,
                     const Strings& not_libraries) {
  Strings found;
  for (const python::Installed::File& file : project.files) {
    const std::string module = python::module_of(file.path);
    const std::vector<std::string_view> parts = split(module, '.');
    const auto is_hidden = [&](std::string_view part) {
      return part.starts_with('_') || has(not_libraries, lower(part));
    };
    if (parts.size() >= 2 && parts.size() <= 3 && parts.back() != parts.front() &&
        has(others, parts.back()) && std::ranges::none_of(parts, is_hidden))
      found.push_back(module);
  }
  return found;
}

}  // namespace

void Importer::list_imports(const CheckContext& context) {
  const auto& facts = context.compatibility.catalog.sections.get<python::ModuleFacts>();
  python::Inventory inventory(context.subject, context.packages);
  std::vector<Import>& imports = imports_.emplace();
  for (size_t i = 0; i < packages_.size(); ++i) {
    const python::Installed* project = inventory.find(packages_[i]);
    if (project == nullptr) continue;
    const Strings modules = python::top_modules(*project, facts.not_libraries);
    const Extensions compiled = details_of(*project, context).get(kCompiled)
                                    ? find_extensions(*project, facts)
                                    : Extensions();
    const bool has_main = !modules.empty() && fold_name(modules[0]) == fold_name(packages_[i]);
    for (const std::string& module : modules)
      imports.push_back({i, module,
                         has_main && module != modules[0] ? Need::Secondary : Need::Required,
                         compiled.first});
    for (const std::string& module : compiled.modules) {
      if (!has(modules, module)) imports.push_back({i, module, Need::Secondary, compiled.first});
    }
    if (modules.empty() && project->is_editable)
      imports.push_back({i, replace_all(packages_[i], "-", "_"), Need::Secondary});

    for (const std::string& name : context.imports.packages) {
      const python::Installed* other = context.imports.skips(name) ? nullptr : inventory.find(name);
      if (other == nullptr || other == project || modules.empty()) continue;
      for (std::string& module : integrations(*other, {modules[0]}, facts.not_libraries))
        imports.push_back({i, std::move(module), Need::Integration});
    }
  }
  for (size_t i = 0; i < modules_.size(); ++i)
    imports.push_back({packages_.size() + i, modules_[i]});
  for (Import& import : imports) {
    if (context.memory != nullptr && context.memory->recall(import.entry()))
      import.outcome.emplace();
  }
}

/// Settles the import `first`, and those after it that succeed in the same interpreter. One that
/// fails there gets an interpreter of its own later, since the others may have disturbed it.
void Importer::run_from(size_t first, const CheckContext& context) {
  std::vector<Import>& imports = imports_.value();
  Command command = check_command(
      context, {context.runtime.name(), (context.scratch / "tfprov-import.py").string()});
  const std::string_view code = embedded_text("plugins/imports/import_modules.py");
  const Path trace = context.scratch / unique_name();
  replace_file(command.arguments[1],
               context.memory != nullptr ? context.memory->traced(code, trace) : std::string(code),
               Durability::Cached);
  std::vector<Import*> open;
  for (Import& import : std::span(imports).subspan(first)) {
    if (import.outcome) continue;
    open.push_back(&import);
    command.arguments.push_back(import.entry());
  }
  context.subject.shadows.add_to(command.environment);

  Outcome outcome = run_check(context, std::move(command), kTimeLimit);
  size_t marks = 0;
  std::string_view rest = outcome.err;
  for (; contains(rest, kMark); rest = cut(rest, kMark).second) ++marks;
  Strings passed;
  for (size_t i = 0; i + 1 < marks && i < open.size(); ++i) {
    open[i]->outcome.emplace();
    passed.push_back(open[i]->entry());
  }
  if (context.memory != nullptr && !passed.empty()) context.memory->keep(passed, "", trace);
  if (marks > 1) return;
  outcome.err = trim(rest);
  outcome.out.clear();
  // It has ended the interpreter by itself, without an error.
  imports[first].outcome = outcome.succeeded() ? Outcome{} : std::move(outcome);
}

Verdict Importer::verdict(size_t check, const CheckContext& context) {
  if (context.subject.interpreter.empty())
    return {CheckResult::Status::Failed, "the stack has no Python", "add `python` under `stack`"};
  const std::lock_guard guard(mutex_);
  if (!imports_) list_imports(context);
  const auto& facts = context.compatibility.catalog.sections.get<python::ModuleFacts>();
  std::vector<Import>& imports = imports_.value();
  Strings passed;
  Strings left_out;
  for (size_t i = 0; i < imports.size(); ++i) {
    if (imports[i].check != check) continue;
    if (!imports[i].outcome) run_from(i, context);
    const std::string& module = imports[i].module;
    const Outcome& outcome = imports[i].outcome.value();
    if (outcome.succeeded()) {
      passed.push_back(module);
      continue;
    }
    const Traceback traceback = Traceback::parse(outcome.err);
    if (const std::optional<std::string> reason =
            what_the_machine_lacks(traceback.error, context)) {
      if (imports[i].need == Need::Required)
        return {CheckResult::Status::Skipped, fmt::format("{}: {}", module, *reason)};
      left_out.push_back(fmt::format("{}: {}", module, *reason));
      continue;
    }
    const bool is_optional =
        !has(facts.assumed, traceback.missing_module) &&
        (imports[i].need == Need::Integration ||
         (imports[i].need == Need::Secondary && !traceback.missing_module.empty()));
    if (is_optional) {
      left_out.push_back(
          fmt::format("{} is optional, and does not import: {}", module, traceback.symptom()));
      continue;
    }

    Verdict failure{CheckResult::Status::Failed,
                    fmt::format("while importing {}: {}", module, outcome.describe())};
    if (!context.subject.shadows.modules.empty()) {
      failure.remedy = context.subject.shadows.warning();
    } else if (outcome.end == Outcome::End::TimedOut) {
      failure.remedy =
          "if it waits for something that it only has when you run it, list its package under "
          "`skip_imports`";
    } else {
      python::Inventory inventory(context.subject, context.packages);
      const python::Installed* project =
          check < packages_.size() ? inventory.find(packages_[check]) : nullptr;
      failure.clues =
          read_clues(traceback, context, inventory, {project, project == nullptr ? module : ""});
      if (failure.clues.symptom.empty())
        failure.clues.symptom = cut(outcome.describe(), "\n").first;
      failure.remedy = suggestion_for(traceback, failure.clues);
      if (project != nullptr && traceback.missing_module.empty() &&
          details_of(*project, context).get(kPrebuilt))
        failure.clues.faults = {{Fault::Kind::Prebuilt, project->package, project->package}};
    }
    return failure;
  }
  if (passed.empty())
    return {CheckResult::Status::Skipped,
            left_out.empty() ? "it has no module to import" : join(left_out, "\n")};
  left_out.insert(left_out.begin(),
                  join(passed, ", ") + (passed.size() == 1 ? " imports" : " import"));
  return Verdict::passed(join(left_out, "\n"));
}

}  // namespace tfprov::imports
