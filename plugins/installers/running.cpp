#include "plugins/installers/running.hpp"

#include <fmt/core.h>

#include "base/registry.hpp"
#include "cache/hash.hpp"
#include "cache/url.hpp"
#include "engine/catalog/sites.hpp"

namespace tfprov::installers {
namespace {

/// `${installer}` is its file, and any other `${NAME}` is a variable.
std::string filled_in(std::string_view text, const Installer& installer, const Path& file) {
  std::string result;
  while (contains(cut(text, "${").second, "}")) {
    const auto [front, rest] = cut(text, "${");
    const std::string name(cut(rest, "}").first);
    const std::optional<std::string> value =
        name == "installer" ? native_text(file) : environment_variable(name.c_str());
    if (!value) {
      throw Error({.code = ErrorCode::Usage,
                   .what = fmt::format("the installer `{}` names the variable {}, which is not set",
                                       installer.name, name),
                   .remedy = "set it, or correct the manifest"});
    }
    result.append(front).append(*value);
    text = cut(rest, "}").second;
  }
  return result.append(text);
}

std::string url_of(const Request& request, const Fetcher& fetcher, const Installer& installer) {
  const Manifest& manifest = request.manifest;
  if (!installer.place.empty() && !is_url(installer.place))
    return to_url(installer.place, manifest.folder());
  for (const std::string& copy : file_source_urls(manifest, installer.file)) {
    if (fetcher.has_file(copy)) return copy;
  }
  // What is stored has no credentials.
  for (const InstallerEntry& entry : manifest.installers) {
    if (entry.origin && is_url(entry.origin->place) &&
        address_for_lock(entry.origin->place) == installer.place)
      return entry.origin->place;
  }
  if (!installer.place.empty()) return installer.place;
  if (const auto url = installer.site.empty() ? std::nullopt
                                              : site_url(request.catalog, manifest, installer.site))
    return *url;
  throw Error(
      {.code = ErrorCode::NotFound,
       .what = "cannot find " + installer.file,
       .remedy = "fetch it from its maker, and put it in a folder that `sources.files` names"});
}

}  // namespace

bool is_installed(const Installer& installer) {
  if (!installer.test_file.empty())
    return fs::exists(filled_in(installer.test_file, installer, {}));
  if (installer.test_value.empty()) return has_registry_key(installer.test_key);
  const std::optional<RegistryValue> value =
      read_registry(installer.test_key, installer.test_value);
  return value && release_numbers(trim(value->text, "vV ")) >= release_numbers(installer.at_least);
}

void fetch(const Request& request, const Fetcher& fetcher, const Installer& installer,
           const Path& file) {
  if (fs::exists(file) && sha256_of_file(file) == installer.sha256) return;
  const Download download = fetcher.keep(
      *fetcher.open({.url = url_of(request, fetcher, installer), .sha256 = installer.sha256}).body,
      installer.file, {"sha256", installer.sha256});
  fs::create_directories(file.parent_path());
  fs::rename(download.file, file);
  make_executable(file);
  sync_file_system(file.parent_path());
}

Strings install_command(const Installer& installer, const Path& file) {
  Strings command{native_text(file)};
  if (lower(file.extension().string()) == ".msi")
    command.insert(command.begin(), {"msiexec", "/i"});
  for (const std::string& argument : installer.arguments) {
    const std::string text = filled_in(argument, installer, file);
    // NSIS takes the rest of the line for the folder, and quotes for a part of its name.
    for (const std::string_view word :
         text.starts_with("/D=") ? split(text, ' ') : std::vector<std::string_view>{text})
      command.emplace_back(word);
  }
  return command;
}

Strings uninstall_command(const Installer& installer, const Path& file) {
  Strings command;
  for (const std::string& argument : installer.uninstall)
    command.push_back(filled_in(argument, installer, file));
  return command;
}

bool run(const Installer& installer, const Strings& command, const std::string& action) {
  const Outcome outcome = run_captured({command});
  const uint64_t status = static_cast<uint32_t>(outcome.code);
  if (outcome.end == Outcome::End::Exited &&
      (has(installer.accepted, status) || has(installer.restart, status)))
    return has(installer.restart, status);
  throw Error(
      {.what = fmt::format("cannot {} {}", action, installer.name),
       .cause = outcome.describe(),
       .remedy = "fix what it reports; if that status means success, list it under `accept`"});
}

Installer with_secrets(Installer installer, const Manifest& manifest) {
  for (const InstallerEntry& entry : manifest.installers) {
    if (entry.name == installer.name && entry.arguments &&
        redacted(*entry.arguments, manifest.secrets()) == installer.arguments)
      installer.arguments = entry.arguments.value();
  }
  return installer;
}

}  // namespace tfprov::installers
