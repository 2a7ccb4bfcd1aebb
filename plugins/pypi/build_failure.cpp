#include "plugins/pypi/build_failure.hpp"

#include <fmt/core.h>

#include "plugins/pypi/build_needs.hpp"
#include "plugins/pypi/settings.hpp"
#include "plugins/python/installed.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

/// What a failure's output shows.
struct Diagnosis {
  std::string remedy{};
  std::optional<Lesson> lesson{};
  bool may_be_the_tools = false;  // Those of another day may do better.
};

bool shows_any(std::string_view output, const Strings& texts) {
  return std::ranges::any_of(texts, [&](const std::string& text) { return output.contains(text); });
}

/// The first error of a compiler or a linker, with the lines that show its place.
std::string compiler_error(std::string_view output) {
  constexpr size_t kMostLines = 4;

  static const Strings kErrors{"*:*: error: *",
                               "*: fatal error: *",
                               "*(*): error*",
                               "*: fatal error C*",
                               "*: error LNK*",
                               "nvcc fatal*",
                               "ptxas fatal*",
                               "ptxas*error*",
                               "*undefined reference to*",
                               "*ld: cannot find *",
                               "error[E*",
                               "CMake Error*",
                               "*.pyx:*:*: *",
                               "*meson.build:*ERROR:*"};
  Strings lines;
  for (const std::string_view line : words(output, "\n")) {
    const bool is_error = lines.empty() && glob_match_any(kErrors, line) &&
                          !lower(line).contains("warning") && !line.starts_with("performance hint");
    if (!lines.empty() && (!line.starts_with(' ') || lines.size() == kMostLines)) break;
    if (is_error || !lines.empty()) lines.emplace_back(line);
  }
  return join(lines, "\n");
}

/// Without the build's own folders, and without the ends of long command lines.
std::string shortened(const std::string& text, const BuildJob& job) {
  constexpr size_t kLongestLine = 300;
  const std::string plain =
      replace_all(replace_all(text, (job.scratch / "source" / "").string(), ""),
                  (job.scratch / "tools" / "").string(), "");
  Strings lines;
  for (const std::string_view line : words(plain, "\n"))
    lines.push_back(
        line.size() <= kLongestLine
            ? std::string(line)
            : fmt::format("{} ...",
                          line.substr(0, std::min(line.rfind(' ', kLongestLine), kLongestLine))));
  return join(lines, "\n");
}

/// What follows the last `mark`, without quotes.
std::string name_after(std::string_view output, std::string_view mark) {
  const size_t at = output.rfind(mark);
  if (at == std::string_view::npos) return "";
  std::string_view rest = trim(output.substr(at + mark.size()), " '\"");
  return std::string(consume_while(rest, [](char c) { return is_word({&c, 1}, "_.-+/"); }));
}

/// A program that could not be started, without its folder.
Strings missing_programs(std::string_view output) {
  Strings names{name_after(output, "unable to execute "),
                name_after(output, "No such file or directory: ")};
  for (const std::string_view line : words(output, "\n")) {
    for (const std::string_view ending :
         {": not found", ": command not found", "' failed: No such file"}) {
      const std::vector<std::string_view> before = words(cut(line, ending).first, " '");
      if (line.contains(ending) && !before.empty()) names.emplace_back(before.back());
    }
  }
  for (std::string& name : names) name.erase(0, name.rfind('/') + 1);
  return names;
}

Lesson lesson_for(const BuildJob& job, Lesson::Kind kind, std::string package, std::string reason) {
  return {.package = std::move(package),
          .reason = std::move(reason),
          .kind = kind,
          .cause = job.package.build_ref()};
}

bool has_module(const StoreEntry& entry, const std::string& module) {
  return std::ranges::any_of(entry.files, [&](const FileRecord& file) {
    const std::string own = python::module_of(
        file.path.contains("site-packages/") ? cut(file.path, "site-packages/").second : file.path);
    return own == module || own.starts_with(module + ".");
  });
}

Diagnosis missing_module(const Request& request, const BuildJob& job, const std::string& module) {
  const LockedPackage& package = job.package;
  const std::string top(cut(module, ".").first);
  // One of its tools has lost the module, as setuptools has lost pkg_resources.
  if (std::ranges::any_of(job.inputs,
                          [&](const StoredPackage& input) { return has_module(input.entry, top); }))
    return {.may_be_the_tools = true};
  std::optional<std::string> project =
      python::well_known_project(request.catalog.sections.get<python::ModuleFacts>(), module);
  if (project == "python")
    return {"choose an earlier `python` under `stack`, since this one no longer has " + module};
  if (const LockedPackage* owner =
          job.find_in_stack([&](const StoreEntry& entry) { return has_module(entry, top); })) {
    const Strings provided = python::provided_projects(request, owner->name).value_or(Strings());
    project = provided.empty() ? owner->name : provided.front();
  }
  if (!project && job.stack.find({kSource, fold_name(top)}) != nullptr &&
      fold_name(top) != package.name)
    project = top;
  Diagnosis diagnosis{fmt::format(
      "name the project that has the module `{}`: `build: {{{}: {{requires: [PROJECT]}}}}`", module,
      package.name)};
  const auto is_it = [&](const StoredPackage& input) {
    return input.package.name == fold_name(project.value_or(""));
  };
  diagnosis.may_be_the_tools = std::ranges::any_of(job.inputs, is_it);
  if (project && !diagnosis.may_be_the_tools)
    diagnosis.lesson = lesson_for(job, Lesson::Kind::BuildRequirement, fold_name(*project),
                                  "its build imports " + module);
  return diagnosis;
}

std::optional<Diagnosis> missing_toolchain(const Request& request, const BuildJob& job,
                                           std::string_view output) {
  const Strings programs = missing_programs(output);
  for (const ToolchainFacts& toolchain : build_facts(request.catalog).toolchains) {
    const auto is_its = [&](const std::string& name) {
      return glob_match_any(toolchain.programs, name);
    };
    if (!shows_any(output, toolchain.shows) && std::ranges::none_of(programs, is_its)) continue;
    if (!applies(toolchain.device, request.target.gpu_builds))
      return Diagnosis{fmt::format(
          "it needs {}, and the target has no GPU. Name one, as in `target: {{gpu: RTX 4090}}`",
          toolchain.title)};
    const BuildSpec& spec = job.package.spec;
    if (has(spec.toolchains, toolchain.name) && !has(spec.from_machine, toolchain.name)) continue;
    Diagnosis diagnosis{request.target.platform.is_windows() ? toolchain.windows_remedy
                                                             : toolchain.remedy};
    if (!has(spec.toolchains, toolchain.name))
      diagnosis.lesson = lesson_for(job, Lesson::Kind::Toolchain, toolchain.name,
                                    "its build needs " + toolchain.title);
    return diagnosis;
  }
  return std::nullopt;
}

Diagnosis missing_header(const Request& request, const BuildJob& job, const std::string& header) {
  Diagnosis diagnosis{fmt::format(
      "add the conda package that has {} under `conda`. If the header is the project's own, "
      "its archive lacks it: take the project from its git repository",
      header)};
  const std::string reason = "its build includes " + header;
  for (const auto& [pattern, named] : build_facts(request.catalog).header_packages) {
    const auto [source, name] = cut(named, ":");
    if (!glob_match(pattern, header) ||
        job.stack.find({std::string(source), std::string(name)}) != nullptr)
      continue;
    diagnosis.lesson = {std::string(name), reason, Lesson::Kind::Addition, std::string(source),
                        job.package.ref()};
    return diagnosis;
  }
  const bool machine_has_it = fs::exists("/usr/include" / Path(header)) ||
                              !glob("/usr/include", "*-linux-gnu/" + header).empty();
  if (machine_has_it && fs::exists("/usr/bin/gcc") && job.package.spec.from_machine.empty())
    diagnosis.lesson = lesson_for(job, Lesson::Kind::Toolchain, kMachineToolchain,
                                  reason + ", which only this machine has");
  return diagnosis;
}

Diagnosis diagnose(const Request& request, const BuildJob& job, std::string_view output,
                   const std::string& error) {
  const LockedPackage& package = job.package;
  for (const Symptom& symptom : request.catalog.symptoms) {
    if (symptom.checks == "build" &&
        shows_any(error.empty() || symptom.name == "build-memory" ? output : error, symptom.shows))
      return {filled(symptom.remedy, {{"name", package.name}})};
  }
  const std::string ending = last_lines(output, 12);
  if (const std::string module = name_after(ending, "No module named ");
      error.empty() && !module.empty())
    return missing_module(request, job, module);
  // pkg_resources tells of a project, not of a module.
  if (const std::string project = name_after(ending, "DistributionNotFound: The ");
      job.stack.find({kSource, fold_name(project)}) != nullptr)
    return {.lesson = lesson_for(job, Lesson::Kind::BuildRequirement, fold_name(project),
                                 "its build looks for " + project)};
  if (std::optional<Diagnosis> diagnosis = missing_toolchain(request, job, output))
    return *diagnosis;
  if (error.contains("No such file or directory"))
    return missing_header(request, job,
                          error.contains("include file: ")
                              ? name_after(error, "include file: ")
                              : name_after(cut(error, "\n").first, "error: "));
  if (error.empty()) return {.may_be_the_tools = true};
  return {.remedy = fmt::format("its code does not compile against this stack. Choose a version of "
                                "{} and a Python and framework "
                                "of one time, or correct the code",
                                package.name),
          .may_be_the_tools =
              std::ranges::contains(package.spec.tools, "cython", &LockedPackage::name)};
}

Strings what_it_had(const BuildJob& job) {
  Strings labels = job.package.spec.toolchains;
  for (const StoredPackage& input : job.inputs)
    labels.push_back(input.package.label() + input.package.build);
  labels.append_range(job.package.spec.from_machine);
  for (const EnvEdit& edit : job.package.spec.variables) labels.push_back(edit.name);
  return labels;
}

}  // namespace

const BackendFailure* BuildDoctor::known_failure(const BuildJob& job) const {
  const auto history = histories_.find(job.package.build_ref().label());
  if (history == histories_.end()) return nullptr;
  const auto found = history->second.failures.find(what_it_had(job));
  return found == history->second.failures.end() ? nullptr : &found->second;
}

std::optional<Lesson> BuildDoctor::another_day(const BuildJob& job, History& history) const {
  const BuildFacts& facts = build_facts(request_.catalog);
  if (!std::ranges::contains(job.package.spec.tools, kSource, &LockedPackage::source))
    return std::nullopt;
  history.days.push_back(job.package.spec.day);
  const std::string earliest = earliest_tools_day(request_.catalog, job.stack, {});
  for (std::string day : concatenated({{""}, facts.other_days})) {
    if (!day.empty()) day = std::max(day, earliest);
    if (has(history.days, day)) continue;
    Lesson lesson =
        lesson_for(job, Lesson::Kind::ToolsOfDay, job.package.name,
                   history.days[0].empty() ? "today's tools cannot build it"
                                           : "the tools of its own time cannot build it");
    lesson.day = day;
    return lesson;
  }
  return std::nullopt;
}

Lesson BuildDoctor::learn(const BuildJob& job, const BackendFailure& failure) {
  constexpr size_t kLinesShown = 12;
  const LockedPackage& package = job.package;
  History& history = histories_[package.build_ref().label()];
  history.failures.emplace(what_it_had(job), failure);
  const std::string error = compiler_error(failure.output);
  Diagnosis diagnosis = diagnose(request_, job, failure.output, error);
  if (diagnosis.remedy.empty())
    diagnosis.remedy = fmt::format(
        "choose a version of {0} that has a wheel for this Python, list it under `conda`, or give "
        "its "
        "build what it lacks: `build: {{{0}: {{requires: [...], env: {{...}}}}}}`",
        package.name);
  const std::string shown = !error.empty()           ? error
                            : failure.output.empty() ? failure.ending
                                                     : last_lines(failure.output, kLinesShown);
  Diagnostic diagnostic{.what = fmt::format("cannot build {} from source", package.label()),
                        .cause = fmt::format("{}\nthe whole log is {}", trim(shortened(shown, job)),
                                             native_text(failure.log)),
                        .remedy = diagnosis.remedy};

  std::optional<Lesson> lesson = diagnosis.lesson;
  if (lesson && has(history.demands, lesson->demand())) lesson.reset();
  // Once other days are being tried, a failure of any kind is a reason to try the next.
  if (!lesson && (diagnosis.may_be_the_tools || history.first)) {
    if (!history.first) history.first = diagnostic;
    lesson = another_day(job, history);
  }
  if (lesson) {
    history.demands.push_back(lesson->demand());
    lesson->failure = history.first.value_or(diagnostic);
    return *lesson;
  }
  diagnostic = history.first.value_or(diagnostic);
  for (const std::string& day : history.days) {
    if (day != history.days[0])
      diagnostic.cause +=
          "\nit did not help to try " + (day.empty() ? "today's tools" : "the tools of " + day);
  }
  throw Error(std::move(diagnostic));
}

}  // namespace tfprov::pypi
