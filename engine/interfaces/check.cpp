#include "engine/interfaces/check.hpp"

#include "base/system.hpp"

namespace tfprov {
namespace {

/// The driver writes each module there as soon as it has compiled it.
bool jit_cache_written_since(const Environment& environment, std::chrono::nanoseconds start) {
  const auto named = environment.find("CUDA_CACHE_PATH");
  bool written = false;
  walk(named != environment.end() ? Path(named->second) : jit_cache(),
       [&](const FolderEntry& entry) {
         written =
             written || (entry.path.filename() != "index" &&
                         stamp_of(entry.path).value_or(FileStamp{}).modified_ns > start.count());
         return true;
       });
  return written;
}

}  // namespace

Path jit_cache() {
  return Platform::host().is_windows() ? user_config_folder() / "NVIDIA" / "ComputeCache"
                                       : home_folder() / ".nv/ComputeCache";
}

Subject Subject::of(const Runtime& runtime, const GenerationPaths& paths,
                    const Manifest& manifest) {
  return {.prefix = paths.prefix,
          .interpreter = runtime.interpreter(paths.prefix),
          .sites = runtime.package_folders(paths.prefix),
          .activation = activation_of(runtime, paths, [&] { return manifest.env; }),
          .shadows = runtime.shadows(paths)};
}

Environment Subject::environment() const {
  Environment environment = current_environment();
  activation.apply(environment);
  return environment;
}

Command check_command(const CheckContext& context, Strings arguments) {
  Command command{.arguments = std::move(arguments), .folder = context.scratch};
  context.runtime.prepare_check(command, context.subject.is_foreign);
  if (context.subject.is_foreign) {
    if (command.arguments[0] == context.runtime.name())
      command.arguments[0] = context.subject.interpreter.string();
    return command;
  }
  // A stack must depend on nothing of the user's, but what the driver compiles is worth keeping.
  command.environment.emplace("CUDA_CACHE_PATH", jit_cache().string());
  command.environment["HOME"] = context.scratch.string();
  if (Platform::host().is_windows()) command.environment["USERPROFILE"] = context.scratch.string();
  return command;
}

Outcome run_check(const CheckContext& context, Command command, std::chrono::seconds limit,
                  const std::optional<std::string>& visible_gpus) {
  constexpr std::chrono::hours kCompilingLimit(2);
  const auto is_applied = [&](const EnvEdit& edit) {
    return has(context.subject.activation.last_edits, edit);
  };
  if (std::ranges::any_of(context.compatibility.catalog.jit_env, is_applied))
    limit = std::max<std::chrono::seconds>(limit, kCompilingLimit);
  if (const auto seconds = parse_number(environment_variable("TFPROV_CHECK_TIMEOUT").value_or("")))
    limit = std::chrono::seconds(*seconds);
  // A file's time comes from a coarser clock.
  const std::chrono::nanoseconds start =
      std::chrono::system_clock::now().time_since_epoch() - std::chrono::milliseconds(20);
  Activation activation = context.subject.activation;
  activation.last_edits.append_range(context.compatibility.catalog.check_env);
  if (visible_gpus)
    activation.last_edits.push_back({"CUDA_VISIBLE_DEVICES", EnvEdit::Action::Set, *visible_gpus});
  Outcome outcome = run_captured(activated(activation, std::move(command)), limit);
  if (outcome.end == Outcome::End::TimedOut &&
      jit_cache_written_since(context.subject.environment(), start)) {
    outcome.err += "\nthe driver was still compiling PTX for this GPU\n";
  }
  return outcome;
}

}  // namespace tfprov
