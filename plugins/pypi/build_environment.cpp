#include "plugins/pypi/build_environment.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "base/threads.hpp"
#include "plugins/pypi/build_variables.hpp"

namespace tfprov::pypi {
namespace {

using Action = EnvEdit::Action;

/// A lock of format 1 has no toolchains, and leaves them all to the machine.
bool is_from_machine(const BuildSpec& spec, const std::string& toolchain) {
  return !spec.from_stack || has(spec.from_machine, toolchain);
}

size_t job_count(const BuildFacts& facts, const BuildSpec& spec) {
  uint64_t megabytes = 500;
  for (const ToolchainFacts& toolchain : facts.toolchains) {
    if (has(spec.toolchains, toolchain.name))
      megabytes = std::max(megabytes, toolchain.megabytes_per_job);
  }
  return std::clamp<size_t>(available_memory() / (megabytes * 1'000'000), 1, core_count());
}

/// Links to the build's compilers under their usual names, and to the machine's programs without
/// its compilers. A build thus gives the same result on a machine that has those and one that has
/// not.
Path link_programs(const BuildFacts& facts, const BuildJob& job) {
  const BuildSpec& spec = job.package.spec;
  std::map<std::string, Path> programs;
  for (const Path& program : glob(job.tools.prefix(), fmt::format("bin/{}-conda*-linux-gnu-*",
                                                                  job.tools.platform().processor)))
    programs.emplace(cut(program.filename().string(), "-linux-gnu-").second, program);

  Strings hidden;
  for (const ToolchainFacts& toolchain : facts.toolchains) {
    if (!is_from_machine(spec, toolchain.name)) hidden.append_range(toolchain.programs);
  }
  const bool uses_the_machine = !spec.from_stack || !spec.from_machine.empty();
  const std::string path =
      (uses_the_machine ? environment_variable("PATH").value_or("") : "") + ":/usr/bin:/bin";
  for (const std::string_view folder : words(path, ":")) {
    std::error_code closed;
    for (const FolderEntry& entry : read_folder(fs::absolute(folder), closed)) {
      const std::string name = entry.path.filename().string();
      if (!glob_match_any(hidden, name)) programs.emplace(name, entry.path);
    }
  }
  // On a cluster, these often come from a module.
  for (const char* name : {"git", "bash"}) {
    if (const std::optional<Path> program = find_program(name, current_environment()))
      programs.emplace(name, fs::absolute(*program));
  }
  Path folder = job.scratch / "bin";
  fs::create_directory(folder);
  for (const auto& [name, program] : programs) fs::create_symlink(program, folder / name);
  return folder;
}

std::string windows_path(const Environment& environment) {
  const Path system = environment.contains("SystemRoot") ? environment.at("SystemRoot") : "";
  Strings folders{native_text(system / "System32"), native_text(system),
                  native_text(system / "System32/WindowsPowerShell/v1.0")};
  if (const std::optional<Path> git = find_program("git", current_environment()))
    folders.push_back(native_text(git->parent_path()));
  return join(folders, ";");
}

/// The script that sets up Microsoft's compiler, as its installer's own tool finds it.
std::optional<Path> find_msvc() {
  const Path vswhere = Path(environment_variable("ProgramFiles(x86)").value_or("")) /
                       "Microsoft Visual Studio/Installer/vswhere.exe";
  const Outcome outcome = run_captured(
      {{native_text(vswhere), "-latest", "-products", "*", "-utf8", "-requires",
        "Microsoft.VisualStudio.Component.VC.Tools.x86.x64", "-property", "installationPath"}});
  const Path script = Path(trim(outcome.out)) / "VC/Auxiliary/Build/vcvars64.bat";
  return outcome.succeeded() && fs::exists(script) ? std::optional(script) : std::nullopt;
}

Environment starting_variables(const BuildFacts& facts, const BuildJob& job) {
  Environment start = current_environment();
  std::erase_if(start, [&](const auto& variable) {
    return !glob_match_any(facts.kept_variables, lower(variable.first));
  });
  const bool is_windows = job.tools.platform().is_windows();
  start["PATH"] = is_windows ? windows_path(start) : link_programs(facts, job).string();
  for (const char* name :
       is_windows ? std::vector{"USERPROFILE", "APPDATA", "LOCALAPPDATA"} : std::vector{"HOME"})
    start[name] = native_text(job.scratch / "home");
  for (const char* name : is_windows ? std::vector{"TMP", "TEMP"} : std::vector{"TMPDIR"})
    start[name] = native_text(job.scratch / "tmp");
  fs::create_directory(job.scratch / "home");
  fs::create_directory(job.scratch / "tmp");
  start["PIP_NO_INDEX"] = "1";  // Only what is locked may take part.
  start["PYTHONDONTWRITEBYTECODE"] = start["PYTHONUNBUFFERED"] = "1";
  start["PYTHONHASHSEED"] = "0";         // So that two builds give the same files.
  start["LANG"] = "C.UTF-8";             // Before 3.7, Python takes the C locale for ASCII.
  start["CUDA_VISIBLE_DEVICES"] = "-1";  // The target counts, and not this machine's GPUs.
  return start;
}

/// The manifest's, with the values that a lock leaves out.
void add_manifest_variables(const Request& request, const BuildJob& job,
                            const BuildSettings& settings, BuildEnvironment& environment) {
  Activation& activation = environment.activation;
  for (const EnvEdit& edit : job.package.spec.manifest_variables) {
    if (!edit.is_deferred()) activation.last_edits.push_back(job.tools.expanded(edit));
  }
  const auto is_for_jobs = [&](const EnvEdit& edit) {
    return is_job_variable(build_facts(request.catalog), edit.name);
  };
  std::ranges::copy_if(request.manifest.env, std::back_inserter(activation.last_edits),
                       is_for_jobs);
  for (EnvEdit edit : settings.env) {
    const bool is_hidden = edit.holds_secret() || edit.is_deferred();
    if (edit.action == Action::FromCaller) {
      const std::optional<std::string> value = environment_variable(edit.value.c_str());
      if (!value) continue;
      edit = {edit.name, Action::Set, *value};
    }
    if (is_hidden) environment.secrets.add(edit.value);
    if (is_hidden || is_for_jobs(edit))
      (is_hidden ? activation.secret_edits : activation.last_edits)
          .push_back(job.tools.expanded(edit));
  }
}

}  // namespace

BuildEnvironment prepare_environment(const Request& request, const BuildJob& job, const Path& tree,
                                     const std::string& likely_name) {
  const BuildFacts& facts = build_facts(request.catalog);
  const BuildSpec& spec = job.package.spec;
  BuildEnvironment environment{starting_variables(facts, job), job.tools.activation,
                               request.manifest.secrets()};
  environment.secrets.add_variables(current_environment());
  std::vector<EnvEdit>& edits = environment.activation.last_edits;
  const std::string jobs = std::to_string(job_count(facts, spec));
  for (const std::string& name : facts.job_variables) edits.push_back({name, Action::Set, jobs});
  for (const std::string& name : facts.thread_variables) edits.push_back({name, Action::Set, "1"});

  if (!job.tools.platform().is_windows()) {
    // So that two builds give the same files. Not in CFLAGS, which would replace Python's own.
    Strings flags;
    for (const auto& [folder, name] : {std::pair{job.scratch, "/build"}, {tree, "/source"}})
      flags.push_back(shell_quote(fmt::format("-fdebug-prefix-map={}={}", folder.string(), name)));
    environment.start["CPPFLAGS"] = join(flags, " ");
  } else if (const std::optional<Path> msvc =
                 is_from_machine(spec, kCToolchain) ? find_msvc() : std::nullopt) {
    Strings& scripts = environment.activation.scripts;
    scripts.insert(scripts.begin(), native_text(*msvc));
    edits.push_back({"DISTUTILS_USE_SDK", Action::Set, "1"});
  }
  edits.append_range(spec.variables);
  add_manifest_variables(
      request, job, build_settings_for(request.manifest, job.package, likely_name), environment);
  return environment;
}

}  // namespace tfprov::pypi
