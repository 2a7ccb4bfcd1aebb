#include "engine/outside/change.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "cache/url.hpp"
#include "engine/stack/stack.hpp"

namespace tfprov {
namespace {

Installer installer_of(const Request& request, const Fetcher& fetcher,
                       const InstallerEntry& entry) {
  const auto known = request.catalog.installers.find(entry.name);
  const bool is_known = known != request.catalog.installers.end();
  if (!is_known && entry.is_only_a_name) {
    Strings names;
    for (const auto& other : request.catalog.installers) names.push_back(other.first);
    fail_at(entry.where, fmt::format("the catalog has no installer `{}`", entry.name),
            suggest(entry.name, names));
  }
  Installer installer = entry.completed_by(is_known ? known->second : InstallerEntry());
  if (!installer.platform.empty() && installer.platform != request.target.platform.name) {
    fail_at(entry.where,
            fmt::format("the installer `{}` is for {}", installer.name, installer.platform),
            "leave it out on this platform");
  }
  if (installer.sha256.empty()) {
    const Path file = request.manifest.folder() / installer.place;
    if (!fs::is_regular_file(file))
      fail_at(entry.where, "there is no file " + file.string(),
              "paths are relative to the manifest");
    installer.sha256 = fetcher.local_sha256(file);
  }
  installer.place = address_for_lock(installer.place);
  installer.arguments = redacted(std::move(installer.arguments), request.manifest.secrets());
  // It runs when the manifest no longer has the entry, so it must be stored whole.
  if (redacted(installer.uninstall, request.manifest.secrets()) != installer.uninstall) {
    fail_at(
        entry.where,
        fmt::format("the `uninstall` of `{}` has a secret, and would be stored", installer.name),
        "write ${NAME} in its place, and set that variable");
  }
  return installer;
}

}  // namespace

void add_outside(const Request& request, const Fetcher& fetcher, Recipe& recipe) {
  const Manifest& manifest = request.manifest;
  for (const InstallerEntry& entry : manifest.installers) {
    Installer installer = installer_of(request, fetcher, entry);
    if (std::ranges::contains(recipe.installers, installer.name, &Installer::name))
      fail_at(entry.where, fmt::format("`{}` is listed twice", installer.name), "keep one");
    recipe.installers.push_back(std::move(installer));
  }
  recipe.persist = manifest.persist;
  if (recipe.persist == Persist::None) return;
  // Of the catalog's, only those that say where things are, as CUDA_PATH does. A library path or a
  // framework's setting would reach programs that are not the stack's.
  std::ranges::copy_if(recipe.env, std::back_inserter(recipe.login), [&](const EnvEdit& edit) {
    // A secret is deferred, and so differs from the manifest's edit. The launchers set it.
    return (has(manifest.env, edit) && !edit.is_deferred()) ||
           (edit.action == EnvEdit::Action::Set && edit.value.starts_with("${prefix}"));
  });
}

std::vector<Step> outside_steps(const OutsidePlugins& outside, const Generation& wanted) {
  std::vector<Step> steps;
  for (const auto& plugin : outside) steps.append_range(plugin->steps(wanted));
  return steps;
}

void OutsideChange::begin(const Generation& wanted) {
  if (is_open_) return;
  steps_ = outside_steps(outside_, wanted);
  for (const Step& step : steps_) {
    const std::string action = step.kind == Step::Kind::Persist
                                   ? "editing " + step.name
                                   : fmt::format("the {} of {}", kind_name(step.kind), step.name);
    if (step.system && (consent_ == Consent::None ||
                        (consent_ == Consent::GoingBack && step.kind == Step::Kind::Installer))) {
      throw Error(
          {.code = ErrorCode::Usage,
           .what = action + " would change this machine",
           .remedy =
               "see what `tfprov plan` shows, then pass --allow-system or apply a saved plan"});
    }
    if (step.elevated && !is_administrator()) {
      throw Error({.code = ErrorCode::Usage,
                   .what = action + " needs an administrator",
                   .remedy = Platform::host().is_windows()
                                 ? "use a prompt that runs as administrator"
                                 : "run the command as root"});
    }
  }
  is_open_ = true;
  apply(wanted, Outside::Moment::BeforeBuild);
}

void OutsideChange::apply(const Generation& wanted, Outside::Moment moment) const {
  for (const auto& plugin : outside_) plugin->apply(wanted, moment);
}

void OutsideChange::warn_of_failure(const std::function<void()>& work) const {
  try {
    work();
  } catch (const Error& error) {
    progress_.warn(fmt::format("{}: {}\nThe next `apply` tries again.", error.what(),
                               error.diagnostic().cause));
  } catch (const std::exception& error) {
    progress_.warn(fmt::format("{}\nThe next `apply` tries again.", error.what()));
  }
}

void OutsideChange::finish(const Generation& wanted) {
  is_open_ = false;
  warn_of_failure([&] { apply(wanted, Outside::Moment::AfterSwitch); });
}

OutsideChange::~OutsideChange() {
  if (!is_open_ || steps_.empty()) return;
  for (const Outside::Moment moment :
       {Outside::Moment::BeforeSwitch, Outside::Moment::AfterSwitch}) {
    warn_of_failure([&] {
      const Stack stack = Stack::read(stack_folder_);
      apply(stack.generation(stack.active), moment);
    });
  }
}

}  // namespace tfprov
