#include "cli/context.hpp"

#include <cstdio>

#include "base/json.hpp"
#include "base/system.hpp"
#include "cli/console.hpp"
#include "plugins/archive/plugin.hpp"
#include "plugins/conda/plugin.hpp"
#include "plugins/env/login.hpp"
#include "plugins/installers/installers.hpp"
#include "plugins/loader/verifier.hpp"
#include "plugins/nvidia/plugin.hpp"
#include "plugins/probe/driver.hpp"
#include "plugins/probe/verifier.hpp"
#include "plugins/pypi/plugin.hpp"

namespace tfprov::cli {
namespace {

Path folder_from(const char* variable, const Path& parent) {
  Path folder = fs::absolute(environment_variable(variable).value_or((parent / "tfprov").string()));
  try {
    return fs::weakly_canonical(folder / "x").parent_path();
  } catch (const fs::filesystem_error&) {
    return folder;  // It is closed to this user, and the command may not need it.
  }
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

std::optional<GpuReport>& machine_report() {
  static std::optional<GpuReport> report;
  return report;
}

/// A `detail` may be a program's output, so it is also searched for the values that are known to be
/// secret. Elsewhere such a value would match by chance, as the password `postgres` does a package.
void redact_texts(Json& value, bool is_detail, Console& console) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    value = is_detail ? console.redact(text) : redact(text);
  } else if (value.is_structured()) {
    for (const auto& member : value.items())
      redact_texts(member.value(), member.key() == "detail", console);
  }
}

TargetSpec target_flags(const Arguments& arguments) {
  TargetSpec flags;
  if (!arguments.platform.empty()) flags.platform = {arguments.platform, {"--platform"}};
  if (!arguments.driver.empty()) flags.driver = {arguments.driver, {"--driver"}};
  for (const std::string& gpu : arguments.gpus) flags.gpus.push_back({gpu, {"--gpu"}});
  return flags;
}

}  // namespace

Context::Context(Arguments arguments, Console& console)
    : arguments(std::move(arguments)),
      progress(console),
      site(folder_from("TFPROV_SITE", site_data_folder())),
      home(this->arguments.site ? site : folder_from("TFPROV_HOME", user_data_folder())),
      stacks(home) {
  use_trash(home / "trash");
  if (this->arguments.command != "run") choose_proxy(this->arguments.proxy);
}

ChangingContext::ChangingContext(Arguments arguments, Console& console)
    : Context(std::move(arguments), console) {
  survive_closed_pipes();
  if (!this->arguments.site) return;
  make_files_public();
  // The pages of an index may be private.
  fs::create_directories(home / "cache");
  if (!kOnWindows) fs::permissions(home / "cache", fs::perms::owner_all);
}

WritableStacks ChangingContext::writable_stacks(const Catalog& catalog) const {
  using Users = WritableStacks::Users;
  return {home, arguments.site ? Users::Many : Users::One, catalog.caches, progress};
}

void ChangingContext::print(const Json& report, Renderer render) const {
  try {
    Context::print(report, render);
  } catch (const Error& error) {
    progress.warn(fmt::format("the command is done, but {}", error.what()));
  }
}

std::vector<Stack> Context::site_stacks() const {
  std::error_code closed;
  if (site == home || !fs::exists(site / "stacks", closed)) return {};
  std::vector<Stack> found = Stacks(site).all();
  std::erase_if(found, [&](const Stack& stack) { return stacks.has(stack.name); });
  return found;
}

Stack Context::stack_to_use() const {
  const std::string& name = arguments.subject;
  return !stacks.has(name) && Stacks(site).has(name) ? Stacks(site).find(name) : stacks.find(name);
}

Stack Context::stack_to_change() const {
  const std::string& name = arguments.subject;
  if (!stacks.has(name) && Stacks(site).has(name))
    fail_at({name}, "this stack is the site's",
            "ask its administrator, who passes --site; or apply a manifest of your own");
  return stacks.find(name);
}

std::unique_ptr<Session> Context::new_session(Manifest manifest) const {
  auto session =
      std::make_unique<Session>(home, shared_downloads(), arguments.offline, progress,
                                load_catalog(environment_variable("TFPROV_CATALOG")), machine);
  progress.hide(manifest.secrets());
  session->manifest = std::move(manifest);
  session->plugins.push_back(conda::make_plugin(*session));
  session->plugins.push_back(pypi::make_plugin(*session));
  session->plugins.push_back(nvidia::make_plugin(*session));
  session->plugins.push_back(archives::make_plugin(*session));
  session->verifiers.push_back(loader::make_verifier());
  session->verifiers.push_back(probe::make_verifier());
  session->outside.push_back(installers::make_installers(*session, home));
  session->outside.push_back(env::make_login(*session, home));
  return session;
}

std::optional<EarlierTarget> Context::earlier_target(const Manifest& manifest) const {
  if (manifest.path.empty()) return std::nullopt;
  // `add` and `drop` may name the stack by its folder. A new --prefix starts from the stack so far.
  const bool edits = arguments.command == "add" || arguments.command == "drop";
  Stack stack;
  if (edits && !fs::is_regular_file(arguments.subject)) stack = stack_to_change();
  if (!arguments.prefix.empty())
    stack = Stack::read(fs::weakly_canonical(fs::absolute(arguments.prefix)));
  if (stack.manifest != manifest.path) stack = stacks.applied_from(manifest).value_or(Stack{});
  const Target target = stack.active == 0 ? Target{} : stack.generation(stack.active).recipe.target;
  return EarlierTarget{target, edits};
}

Target Context::target_for(const Manifest& manifest, const Catalog& catalog,
                           const std::optional<EarlierTarget>& earlier) const {
  return choose_target(manifest, target_flags(arguments), catalog, machine, earlier);
}

std::unique_ptr<Session> Context::session_for(Manifest manifest) const {
  std::unique_ptr<Session> session = new_session(std::move(manifest));
  session->target =
      target_for(session->manifest, session->catalog, earlier_target(session->manifest));
  return session;
}

std::unique_ptr<Session> Context::session_for(const Stack& stack, const Target& target) const {
  Manifest manifest;
  try {
    manifest = load_manifest(stack.manifest);
  } catch (const Error&) {
    manifest = {.path = stack.manifest};
  } catch (const fs::filesystem_error&) {
    manifest = {.path = stack.manifest};  // It is another user's.
  }
  std::unique_ptr<Session> session = new_session(std::move(manifest));
  session->target = target;
  return session;
}

std::unique_ptr<Session> Context::session_for(const Bundle& bundle, const Path& path) const {
  std::unique_ptr<Session> session =
      new_session({.path = manifest_path(path), .name = bundle.name});
  for (const std::string& rule : bundle.ignored_rules)
    session->manifest.ignored_rules.push_back({rule});
  session->target = bundle.recipe.target;
  return session;
}

const GpuReport& Context::machine() {
  std::optional<GpuReport>& report = machine_report();
  return report ? *report : report.emplace(probe::query_driver());
}

bool Context::has_asked_machine() {
  return machine_report().has_value();
}

Options Context::options() const {
  return {
      .prefix = arguments.prefix.empty() ? std::nullopt : std::optional<Path>(arguments.prefix),
      .replace = arguments.replace,
      .locked = arguments.locked,
      .allow_system = arguments.allow_system,
      .plan = {.checks = arguments.no_verify
                             ? std::nullopt
                             : std::optional(VerifyOptions{.require_gpu = arguments.require_gpu}),
               .repair = arguments.repair}};
}

void Context::print(const Json& report, Renderer render) const {
  Json safe = report;
  redact_texts(safe, false, progress);
  print_text(arguments.json ? to_text(safe) : printable(render(safe)));
}

void print_text(std::string_view text) {
  if (!write_to(stdout, text)) {
    throw Error(
        {.what = "cannot write to standard output", .remedy = "check where it is redirected"});
  }
}

}  // namespace tfprov::cli
