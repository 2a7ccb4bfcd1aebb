#include <map>
#include <variant>

#include <fmt/core.h>

#include "base/system.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "plugins/probe/probe.hpp"

namespace tfprov::cli {
namespace {

int exit_status(ErrorCode code) {
  switch (code) {
    case ErrorCode::Usage:
      return 2;
    case ErrorCode::NoSolution:
      return 3;
    case ErrorCode::Download:
    case ErrorCode::NotFound:
    case ErrorCode::Refused:
    case ErrorCode::Checksum:
      return 4;
    case ErrorCode::Verification:
      return 5;
    case ErrorCode::CannotRunProgram:
      return 126;
    case ErrorCode::NoSuchProgram:
      return 127;
    case ErrorCode::Other:
      break;
  }
  return 1;
}

Diagnostic diagnose_shortage(std::error_code code) {
  if (code == std::errc::not_enough_memory)
    return {.what = "there is too little memory",
            .cause = "the system, or a limit on this job, refused tfprov more",
            .remedy =
                "end other programs, or raise the limit: see `ulimit -v`, or ask the scheduler for "
                "more"};
  if (code == std::errc::resource_unavailable_try_again)
    return {.what = "cannot start another process or thread",
            .cause = "the limit on processes, or on memory for their stacks, is reached",
            .remedy = "end some of your processes, or raise `ulimit -u` or `ulimit -v`"};
  return {.what = "cannot open another file or connection",
          .cause = "the limit on open files is reached",
          .remedy = "raise it, as with `ulimit -n 1024`"};
}

Diagnostic diagnose(const fs::filesystem_error& error) {
  const std::error_code code = error.code();
  if (is_shortage(code)) return diagnose_shortage(code);
  const bool is_full = code == std::errc::no_space_on_device;
  const bool is_denied =
      code == std::errc::permission_denied || code == std::errc::read_only_file_system;
  if (contains(error.what(), "cannot lock"))
    return {.what = "cannot lock " + error.path1().string(),
            .cause = std::string(trim(code.message())),
            .remedy =
                "set TFPROV_HOME or --prefix to a folder on a file system with locks; Lustre has "
                "them if mounted with `flock`"};
  return {.what = "cannot use " + error.path1().string(),
          .cause = std::string(trim(code.message())),
          .remedy = is_full ? "free some space, or set TFPROV_HOME to a folder on a larger disk"
                    : is_denied
                        ? Platform::host().is_windows()
                              ? "close the programs that use it, and check its permissions"
                              : "check its permissions, or set TFPROV_HOME to a folder that you own"
                        : "check that path and its disk, then run the command again"};
}

void probe_command(const Context& context) {
  probe::run_probe(context.arguments.rest,
                   [](const std::string& line) { print_text(line + "\n"); });
}

void environment_command(const Context& /*context*/) {
  print_text(kNul);
  for (const auto& [name, value] : current_environment())
    print_text(fmt::format("{}={}{}", name, value, '\0'));
}

/// libcurl and git both go by these, though not by HTTP_PROXY in capitals.
void choose_proxy(const std::string& given) {
  if (!given.empty()) set_environment_variable("https_proxy", given);
  const std::string plain = !given.empty()
                                ? given
                                : environment_variable("http_proxy")
                                      .value_or(environment_variable("HTTP_PROXY").value_or(""));
  if (!plain.empty()) set_environment_variable("http_proxy", plain);
}

/// Makes every setting that holds for the whole process.
void set_up_process(const Context& context) {
  use_trash(context.home / "trash");
  if (context.arguments.command != "run") choose_proxy(context.arguments.proxy);
}

void set_up_process(const ChangingContext& context) {
  set_up_process(static_cast<const Context&>(context));
  survive_closed_pipes();
  if (!context.arguments.site) return;
  make_files_public();
  // The pages of an index may be private.
  fs::create_directories(context.home / "cache");
  if (!Platform::host().is_windows()) fs::permissions(context.home / "cache", fs::perms::owner_all);
}

template <class Given>
using CommandFunction = void (*)(const Given&);

/// A command gets the kind of context that it asks for, and with it the right to change stacks.
template <class Given>
void call(CommandFunction<Given> command, Arguments arguments, Console& console) {
  if (arguments.verbose) console.be_verbose();
  const Given context(std::move(arguments), console);
  set_up_process(context);
  command(context);
}

void dispatch(Strings words, Console& console) {
  using AnyCommand = std::variant<CommandFunction<Context>, CommandFunction<ChangingContext>>;
  static const std::map<std::string_view, AnyCommand> kCommands{
      {"plan", plan_command},
      {"apply", apply_command},
      {"lock", lock_command},
      {"add", add_command},
      {"drop", drop_command},
      {"run", run_command},
      {"env", env_command},
      {"verify", verify_command},
      {"status", status_command},
      {"list", list_command},
      {"history", history_command},
      {"rollback", rollback_command},
      {"remove", remove_command},
      {"why", why_command},
      {"doctor", doctor_command},
      {"search", search_command},
      {"init", init_command},
      {"pack", pack_command},
      {"image", image_command},
      {"gc", gc_command},
      {"export", export_command},
      {"generate", generate_command},
      {probe::kProbeCommand, probe_command},
      {kEnvironmentCommand, environment_command}};
  if (std::optional<Arguments> arguments = parse_arguments(std::move(words))) {
    const bool only_shows = arguments->command == "gc" && arguments->dry_run;
    std::visit([&](auto command) { call(command, std::move(*arguments), console); },
               only_shows ? AnyCommand(gc_dry_run_command) : kCommands.at(arguments->command));
  }
}

}  // namespace
}  // namespace tfprov::cli

int main(int argc, char** argv) {
  using namespace tfprov;
  cli::Console console;
  try {
    cli::dispatch(start_program(argc, argv), console);
    return 0;
  } catch (const Error& error) {
    console.report(error.diagnostic());
    return cli::exit_status(error.code());
  } catch (const fs::filesystem_error& error) {
    console.report(cli::diagnose(error));
  } catch (const std::bad_alloc&) {
    console.report(cli::diagnose_shortage(std::make_error_code(std::errc::not_enough_memory)));
  } catch (const std::exception& error) {
    const auto* of_system = dynamic_cast<const std::system_error*>(&error);
    if (of_system != nullptr && is_shortage(of_system->code())) {
      console.report(cli::diagnose_shortage(of_system->code()));
      return 1;
    }
    console.report({.what = "an unexpected failure",
                    .cause = error.what(),
                    .remedy = "please report this, with the manifest"});
  }
  return 1;
}
