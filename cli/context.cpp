#include "cli/context.hpp"

#include <cstdio>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/system.hpp"
#include "cli/console.hpp"
#include "plugins/clients/routes.hpp"
#include "plugins/probe/driver.hpp"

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

/// A `detail` may be a program's output, so it is also searched for the values that are known to be
/// secret. Elsewhere such a value would match by chance, as the password `postgres` does a
/// package.
void redact_texts(Json& value, bool is_detail, Console& console) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    value = is_detail ? console.redact(text) : redact(text);
  } else if (value.is_structured()) {
    for (const auto& member : value.items())
      redact_texts(member.value(), member.key() == "detail", console);
  }
}

}  // namespace

Context::Context(Arguments arguments, Console& console)
    : arguments(std::move(arguments)),
      progress(console),
      site(folder_from("TFPROV_SITE", site_data_folder())),
      home(this->arguments.site ? site : folder_from("TFPROV_HOME", user_data_folder())),
      stacks(home),
      fetcher(home / "cache" / "v1", shared_downloads(), this->arguments.offline, progress,
              clients::other_route),
      store(home / "store"),
      machine(probe::query_driver) {}

WritableStacks ChangingContext::writable_stacks() const {
  using Users = WritableStacks::Users;
  return {home, arguments.site ? Users::Many : Users::One, catalog().caches, progress};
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

std::optional<Path> Context::site_catalog() {
  return environment_variable("TFPROV_CATALOG");
}

const Catalog& Context::catalog() const {
  return catalog_ ? *catalog_
                  : catalog_.emplace(load_catalog(registry().vocabulary, site_catalog()));
}

Manifest Context::read_manifest(const Path& path) const {
  Manifest manifest = load_manifest(registry().vocabulary, path);
  progress.hide(manifest.secrets());
  return manifest;
}

std::optional<EarlierTarget> Context::earlier_target(const Manifest& manifest) const {
  // `add` and `drop` may name the stack by its folder. A new --prefix starts from the stack so far.
  const bool edits = arguments.command == "add" || arguments.command == "drop";
  Stack stack;
  if (edits && !fs::is_regular_file(arguments.subject)) stack = stack_to_change();
  if (!arguments.prefix.empty())
    stack = Stack::read(fs::weakly_canonical(fs::absolute(arguments.prefix)));
  if (stack.manifest != manifest.path)
    stack = stacks.applied_from(manifest.path, manifest.name).value_or(Stack{});
  const Target target = stack.active == 0 ? Target{} : stack.generation(stack.active).recipe.target;
  return EarlierTarget{target, edits};
}

TargetSpec Context::target_flags() const {
  TargetSpec flags;
  if (!arguments.platform.empty()) flags.platform = {arguments.platform, {"--platform"}};
  if (!arguments.driver.empty()) flags.driver = {arguments.driver, {"--driver"}};
  for (const std::string& gpu : arguments.gpus) flags.gpus.push_back({gpu, {"--gpu"}});
  return flags;
}

Target Context::target_for(const Manifest& manifest,
                           const std::optional<EarlierTarget>& earlier) const {
  return choose_target(manifest.target, manifest.stack, target_flags(), catalog(), machine,
                       earlier);
}

Target Context::target_of_options() const {
  return choose_target({}, {}, target_flags(), catalog(), machine, std::nullopt);
}

Request Context::request_for(Manifest manifest) const {
  Target target = target_for(manifest, earlier_target(manifest));
  return {std::move(manifest), std::move(target), catalog()};
}

Request Context::request_for(const Stack& stack, Target target) const {
  Manifest manifest;
  try {
    manifest = read_manifest(stack.manifest);
  } catch (const Error&) {
    manifest.path = stack.manifest;
  } catch (const fs::filesystem_error&) {
    manifest.path = stack.manifest;  // It is another user's.
  }
  manifest.name = stack.name;
  return {std::move(manifest), std::move(target), catalog()};
}

Request Context::request_for(const Bundle& bundle, const Path& path, Target target) const {
  Manifest manifest{.path = manifest_path(path), .name = bundle.name};
  for (const std::string& rule : bundle.ignored_rules) manifest.ignored_rules.push_back({rule});
  return {std::move(manifest), std::move(target), catalog()};
}

Stages Context::stages_for(Request request) const {
  return {std::move(request), registry(), {home, fetcher, store, machine, progress}};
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
               .repair = arguments.repair,
               .rebuild = arguments.rebuild}};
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
