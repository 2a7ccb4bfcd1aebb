#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/platform.hpp"
#include "engine/stack/activation.hpp"
#include "plugins/probe/probe.hpp"

namespace tfprov::cli {
namespace {

constexpr const char* kDefaultManifest = "stack.yaml";

class Grammar {
 public:
  explicit Grammar(Arguments& a) : a_(a) {
    app.set_version_flag("--version", "tfprov " TFPROV_VERSION);
    app.footer(
        "STACK is a manifest's path, or an applied stack's name or folder; the default is "
        "stack.yaml.\n"
        "Exit status: 0 done, 1 other failure, 2 bad usage or manifest, 3 no solution,\n"
        "4 download or checksum failed, 5 verification failed.");
    app.require_subcommand(0, 1);
    app.allow_windows_style_options(false);
    add_changing_commands();
    add_using_commands();
    add_exchange_commands();
  }

  CLI::App app{"Installs a deep-learning stack from a manifest, and switches to it once it works.",
               "tfprov"};

 private:
  CLI::App& command(const char* name, const char* description, const char* subject,
                    bool reports = true) {
    CLI::App& command = *app.add_subcommand(name, description)->footer("");
    command.add_option(subject, a_.subject)->type_name("");
    if (reports) command.add_flag("--json", a_.json, "Print the result as JSON");
    return command;
  }

  void add_target_options(CLI::App& command) {
    command
        .add_option("--platform", a_.platform,
                    "Override target.platform: " + Platform::names_in_words())
        ->type_name("NAME");
    command
        .add_option("--gpu", a_.gpus,
                    "Override target.gpu: a name, 8.6, none or auto; may be repeated")
        ->allow_extra_args(false)
        ->option_text("GPU");
    command.add_option("--driver", a_.driver, "Override target.driver, as in 535.104, or auto")
        ->type_name("VERSION");
    command.add_flag("-v,--verbose", a_.verbose, "Show the output of builds as they run");
    add_network_options(command);
  }

  void add_network_options(CLI::App& command) {
    command.add_flag("--offline", a_.offline, "Use only what is on this machine");
    command
        .add_option("--proxy", a_.proxy,
                    "Default: http_proxy and https_proxy, else pip's or conda's")
        ->type_name("URL");
  }

  void add_check_options(CLI::App& command) {
    CLI::Option* off =
        command.add_flag("--no-verify", a_.no_verify, "Skip the checks; the next apply runs them");
    command.add_flag("--require-gpu", a_.require_gpu, "Fail where a GPU check would be skipped")
        ->excludes(off);
  }

  void add_site(CLI::App& command) {
    command.add_flag("--site", a_.site, "Act on the site's stacks, which every user can run");
  }

  void add_consent(CLI::App& command) {
    command.add_flag("--allow-system", a_.allow_system,
                     "Let `installers` and `persist: system` change this machine");
  }

  void add_locked(CLI::App& command) {
    command.add_flag("--locked", a_.locked, "Fail if the lock is out of date for this target");
  }

  void add_plan_options(CLI::App& command) {
    add_site(command);
    add_target_options(command);
    add_check_options(command);
    command.add_option("--prefix", a_.prefix, "Keep the stack in this folder")->type_name("DIR");
    command.add_flag("--replace", a_.replace, "Take the stack over from another manifest");
    command
        .add_option("--rebuild", a_.rebuild,
                    "Build this package from source again; may be repeated")
        ->allow_extra_args(false)
        ->option_text("NAME");
    add_locked(command);
  }

  void add_changing_commands() {
    CLI::App& plan = command("plan", "Show what apply would do, and change nothing", "MANIFEST");
    add_plan_options(plan);
    plan.add_option("--out", a_.out, "Save the plan, to apply later")->type_name("FILE");

    CLI::App& apply =
        command("apply", "Make a stack what its manifest, saved plan or bundle says", "MANIFEST");
    add_plan_options(apply);
    apply.add_flag("--repair", a_.repair, "Also restore files that changed, and set yours aside");
    add_consent(apply);
    apply.add_flag("--dry-run", a_.dry_run, "The same as plan");

    CLI::App& lock =
        command("lock", "Write the lock beside a manifest, keeping existing pins", "MANIFEST");
    add_target_options(lock);
    lock.add_option("--update", a_.rest, "Let go of these pins, or of all")
        ->expected(0, -1)
        ->option_text("[NAME...]");

    CLI::App& add = command("add", "Add packages to a stack's manifest, and apply it", "STACK");
    add.add_option("SPEC", a_.rest, "Such as keras or \"numpy<2\"")->required()->type_name("");
    CLI::Option* conda = add.add_flag("--conda", a_.conda, "Add under conda");
    add.add_flag("--pip", a_.pip, "Add under pip, even a name that the catalog has")
        ->excludes(conda);
    CLI::App& drop =
        command("drop", "Take packages out of a stack's manifest, and apply it", "STACK");
    drop.add_option("NAME", a_.rest)->required()->type_name("");
    for (CLI::App* editing : {&add, &drop}) {
      add_target_options(*editing);
      add_check_options(*editing);
      add_consent(*editing);
      add_site(*editing);
    }

    CLI::App& rollback =
        command("rollback", "Go back to the generation that was active before, or to N", "STACK");
    rollback.add_option("N", a_.generation)->type_name("");
    add_consent(rollback);
    add_site(rollback);
    CLI::App& gc =
        *app.add_subcommand("gc",
                            "Delete old generations, and the downloads that no generation uses")
             ->footer("");
    gc.add_option("--keep", a_.keep, "Generations to keep on each stack's way back (1)")
        ->type_name("N");
    gc.add_option("--keep-days", a_.keep_days,
                  "Keep a generation that was used within so many days (30)")
        ->type_name("N");
    gc.add_option("--max-size", a_.most_bytes,
                  "Keep the newest unused downloads while the store is within this, as in 50GB")
        ->transform(CLI::AsSizeValue(true))
        ->option_text("SIZE");
    gc.add_flag("--dry-run", a_.dry_run, "Only show what would go");
    gc.add_flag("--json", a_.json, "Print the result as JSON");
    add_site(gc);
    CLI::App& remove =
        command("remove", "Delete a stack; its manifest, lock and downloads stay", "STACK");
    remove.get_option("STACK")->required();
    add_site(remove);
  }

  void add_using_commands() {
    CLI::App& run =
        command("run", "Run a program in a stack: run STACK -- PROGRAM...", "STACK", false);
    run.add_option("PROGRAM", a_.rest)->required()->type_name("");
    CLI::Option* checks = run.add_flag("--verify", a_.verify,
                                       "First run the checks that are pending on this machine");
    run.add_flag("--require-gpu", a_.require_gpu, "Fail where a GPU check would be skipped")
        ->needs(checks);
    CLI::App& env =
        command("env",
                Platform::host().is_windows()
                    ? "Print a stack's activation, for: tfprov env STACK | Invoke-Expression"
                    : "Print a stack's activation, for: eval \"$(tfprov env STACK)\"",
                "STACK", false);
    env.add_flag("--secrets", a_.secrets,
                 "Print only the lines that set secrets, as the activation asks for them");
    env.add_option("--shell", a_.shell, "Default: the one that you are in")
        ->check(CLI::IsMember(Platform::host().is_windows()
                                  ? Strings{"cmd", "powershell"}
                                  : Strings{"bash", "zsh", "sh", "fish", "powershell"}));
    CLI::App& verify = command("verify", "Run a stack's checks again", "STACK");
    verify.add_flag("--files", a_.files, "Also hash every file, and look for added ones");
    verify.add_option("--bench", a_.bench, "Also time a product of two N by N matrices (10000)")
        ->expected(0, 1)
        ->default_str("10000")
        ->check(CLI::Range(1, 46000))
        ->option_text("[N]");
    verify.add_flag("--repair", a_.repair, "First restore the files that have changed");
    add_site(verify);
    verify.add_flag("--require-gpu", a_.require_gpu, "Fail where a GPU check would be skipped");
    CLI::App& doctor =
        *app.add_subcommand("doctor", "Find why a machine or any Python environment does not work")
             ->footer("");
    doctor.add_option("--python", a_.python, "The environment's program; default: python on PATH")
        ->type_name("EXE");
    doctor.add_flag("--manifest", a_.manifest, "Print only the manifest that would work here");
    add_network_options(doctor);
    doctor.add_flag("--json", a_.json, "Print the result as JSON");
    command("status", "Show a stack's versions and checks, and whether it matches its manifest",
            "STACK");
    add_site(command("list", "List the stacks, or one stack's packages", "STACK"));
    command("history", "List a stack's generations", "STACK");
    CLI::App& why = command("why", "Show why a stack has a package, and why that version", "STACK");
    why.add_option("NAME", a_.rest)->expected(0, 1)->type_name("");
    add_target_options(why);
    add_target_options(command(
        "search", "Show what the catalog knows of a name or a GPU, and what fits the target",
        "NAME"));
  }

  void add_exchange_commands() {
    CLI::App& init =
        *app.add_subcommand("init",
                            "Write a manifest: from another tool's file, or for this machine")
             ->footer("");
    init.add_option("--from", a_.from,
                    "An environment.yml, requirements.txt, conda list or pyproject.toml")
        ->type_name("FILE");
    init.add_option("-o,--out", a_.out, "Default: stack.yaml")->type_name("MANIFEST");
    init.add_option("--as-of", a_.as_of,
                    "Read open ranges as of this day; default: the file's last commit")
        ->type_name("DATE");
    init.add_flag("--json", a_.json, "Print the result as JSON");
    add_target_options(init);

    CLI::App& pack = command("pack", "Write one file that applies with no network", "STACK");
    pack.add_option("-o,--out", a_.out, "The bundle")->required()->type_name("FILE");
    add_target_options(pack);
    add_locked(pack);

    CLI::App& image = command("image", "Write a container image, as an OCI layout", "STACK");
    image.add_option("-o,--out", a_.out, "A new folder, or a layout to add to")
        ->required()
        ->type_name("DIR");
    image.add_option("--base", a_.base, "An OCI layout, as DIR[:TAG], or an image of a registry")
        ->required()
        ->type_name("IMAGE");
    image.add_option("--tag", a_.tag, "Default: the stack's name")->type_name("NAME");
    add_target_options(image);
    add_locked(image);

    CLI::App& write =
        command("export", "Write a stack's packages in another tool's format", "STACK", false);
    write.add_option("--format", a_.format, "Default: by the name of the file")
        ->check(CLI::IsMember(
            {"pylock", "requirements", "explicit", "environment", "cyclonedx", "lmod"}));
    write.add_option("-o,--out", a_.out, "Default: standard output")->type_name("FILE");
    write.add_flag("--replace", a_.replace, "Overwrite the file");
    add_target_options(write);

    app.add_subcommand("generate",
                       "Print a shell's completions, the man page, or the manifest's JSON Schema")
        ->footer("")
        ->add_option("WHAT", a_.format)
        ->required()
        ->check(CLI::IsMember({"bash", "zsh", "fish", "powershell", "man", "schema"}));
  }

  Arguments& a_;
};

/// `run STACK [--] PROGRAM...`, where every later word is the program's, option or not.
std::optional<Arguments> parse_run(const Strings& words) {
  if (words.size() < 3 || words[0] != "run") return std::nullopt;
  const bool has_stack = words[1] != "--";
  const auto program = words.begin() + (has_stack && words[2] == "--" ? 3 : 2);
  if (program == words.end() ||
      (has_stack && (words[1].starts_with('-') || (words[2] != "--" && words[2].starts_with('-')))))
    return std::nullopt;
  return Arguments{.command = "run",
                   .subject = has_stack ? words[1] : kDefaultManifest,
                   .rest = {program, words.end()}};
}

}  // namespace

std::vector<CommandHelp> describe_commands() {
  Arguments unused;
  Grammar grammar(unused);
  std::vector<CommandHelp> commands{
      {"", grammar.app.get_description() + "\n" + grammar.app.get_footer(), {}}};
  for (const CLI::App* command : grammar.app.get_subcommands({})) {
    CommandHelp& help =
        commands.emplace_back(CommandHelp{command->get_name(), command->get_description(), {}});
    for (const CLI::Option* option : command->get_options())
      help.options.push_back(
          {option->get_name(),
           option->get_option_text().empty() ? option->get_type_name() : option->get_option_text(),
           option->get_description()});
  }
  return commands;
}

std::optional<Arguments> parse_arguments(Strings words) {
  if (std::optional<Arguments> run = parse_run(words)) return run;
  if ((words.size() >= 5 && words[0] == probe::kProbeCommand) ||
      words == Strings{kEnvironmentCommand})
    return Arguments{.command = words[0], .rest = {words.begin() + 1, words.end()}};

  Arguments arguments;
  Grammar grammar(arguments);
  Strings commands;
  for (const CLI::App* command : grammar.app.get_subcommands({}))
    commands.push_back(command->get_name());
  const std::string first = words.empty() ? "" : words[0];
  if (!first.starts_with('-') && !has(commands, first)) {
    const std::optional<std::string> near = nearest(first, commands);
    throw Error(
        {.code = ErrorCode::Usage,
         .what = first.empty() ? "no command was given" : "there is no command `" + first + "`",
         .remedy = near ? "did you mean `" + *near + "`?" : "see `tfprov --help`"});
  }
  try {
    std::ranges::reverse(words);
    grammar.app.parse(words);
    if (grammar.app.get_subcommands().empty()) throw CLI::RequiredError("A command");
  } catch (const CLI::Success& shown) {
    grammar.app.exit(shown);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw Error({.code = ErrorCode::Usage,
                 .what = error.what(),
                 .remedy = "see `tfprov " + (has(commands, first) ? first + " " : "") + "--help`"});
  }
  const CLI::App& command = *grammar.app.get_subcommands()[0];
  arguments.command =
      command.get_name() == "apply" && arguments.dry_run ? "plan" : command.get_name();
  arguments.update = arguments.command == "lock" && command.count("--update") > 0;
  if (arguments.update) std::erase(arguments.rest, "");
  if (arguments.command == "why" && arguments.rest.empty()) {
    if (arguments.subject.empty())
      throw Error({.code = ErrorCode::Usage,
                   .what = "NAME is required",
                   .remedy = "see `tfprov why --help`"});
    arguments.rest = {std::exchange(arguments.subject, "")};
  }
  if (arguments.subject.empty() && arguments.command != "list" && arguments.command != "search")
    arguments.subject = kDefaultManifest;
  return arguments;
}

}  // namespace tfprov::cli
