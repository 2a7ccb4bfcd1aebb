#include "engine/manifest/installer_entry.hpp"

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "cache/url.hpp"
#include "engine/manifest/manifest.hpp"

namespace tfprov {
namespace {

std::vector<uint64_t> read_statuses(const Yaml& list) {
  std::vector<uint64_t> numbers;
  for (const Yaml& item : list.list()) numbers.push_back(item.number());
  return numbers;
}

InstallerEntry::Test read_test(const Yaml& value) {
  value.only({"file", "registry", "value", "at_least"});
  InstallerEntry::Test test{.file = value["file"].text_or(""),
                            .value = value["value"].text_or(""),
                            .at_least = value["at_least"].text_or("")};
  if (test.file.empty() == !value["registry"] || (value["at_least"] && !value["value"]))
    fail_at(value.where,
            "`installed` needs `file`, or else `registry` with perhaps `value` and `at_least`",
            "give one of the two");
  if (!value["registry"]) return test;
  const auto [hive, path] = cut(value["registry"].text(), "\\");
  const bool is_machine = has(Strings{"hklm", "hklm:", "hkey_local_machine"}, lower(hive));
  if (!is_machine && !has(Strings{"hkcu", "hkcu:", "hkey_current_user"}, lower(hive)))
    fail_at(value["registry"].where, "this is not a key of the registry",
            R"(write it as 'HKLM\SOFTWARE\Name' or 'HKCU\Software\Name')");
  test.key = fmt::format("{}\\{}", is_machine ? "HKLM" : "HKCU", path);
  return test;
}

InstallerEntry::Origin read_origin(const Yaml& entry) {
  if (entry["url"] && !is_url(entry["url"].text()))
    fail_at(entry["url"].where, "this is not a URL",
            "start it with https://, or use `path` for a local file");
  const std::string place = entry["url"].text_or(entry["path"].text_or(""));
  return {place, entry["site"].text_or(""), entry["file"].text_or(""),
          entry["path"] && !is_url(place)};
}

template <class Value>
Value first_of(const std::optional<Value>& own, const std::optional<Value>& known,
               Value otherwise = {}) {
  return own.value_or(known.value_or(std::move(otherwise)));
}

}  // namespace

std::string installer_name(const Yaml& entry) {
  const Yaml& name = entry.kind == Yaml::Kind::Map ? entry.need("name") : entry;
  if (!is_stack_name(name.text()) || !contained_path(name.text()))
    fail_at(name.where, fmt::format("`{}` cannot name an installer", name.text()),
            "use letters, digits, `-`, `_` and `.`");
  return lower(name.text());
}

InstallerEntry InstallerEntry::read(const Yaml& entry, std::string name) {
  InstallerEntry read{std::move(name), entry.where, entry.kind != Yaml::Kind::Map};
  if (read.is_only_a_name) return read;
  entry.only({"name", "platform", "url", "path", "site", "file", "sha256", "args", "installed",
              "accept", "restart", "uninstall", "elevated"});
  if (entry["platform"]) read.platform = entry["platform"].text();
  if (entry["url"] || entry["path"] || entry["site"] || entry["file"])
    read.origin = read_origin(entry);
  if (entry["sha256"]) read.sha256 = lower(entry["sha256"].text());
  if (entry["args"]) read.arguments = entry["args"].texts();
  if (entry["installed"]) read.test = read_test(entry["installed"]);
  if (entry["accept"]) read.accepted = read_statuses(entry["accept"]);
  if (entry["restart"]) read.restart = read_statuses(entry["restart"]);
  if (entry["uninstall"]) read.uninstall = entry["uninstall"].texts();
  if (entry["elevated"]) read.elevated = entry["elevated"].flag();
  return read;
}

Installer InstallerEntry::completed_by(const InstallerEntry& known) const {
  const Origin from = first_of(origin, known.origin);
  const Test installed = first_of(test, known.test);
  Installer installer{
      .name = name,
      .platform = first_of(platform, known.platform),
      .place = from.place,
      .site = from.site,
      .file =
          !from.file.empty()
              ? from.file
              : url_file_name(is_url(from.place) ? from.place
                                                 : replace_all(from.place + from.site, "\\", "/")),
      // A checksum goes with the file that it is of.
      .sha256 = origin ? sha256.value_or("") : first_of(sha256, known.sha256),
      .arguments = first_of(arguments, known.arguments),
      .test_file = installed.file,
      .test_key = installed.key,
      .test_value = installed.value,
      .at_least = installed.at_least,
      .accepted = first_of(accepted, known.accepted, {0}),
      .restart = first_of(restart, known.restart),
      .uninstall = first_of(uninstall, known.uninstall),
      .elevated = first_of(elevated, known.elevated)};
  if (contained_path(installer.file).value_or("").empty() ||
      installer.file.find_first_of("/\\") != std::string::npos)
    fail_at(where, fmt::format("the installer `{}` names no file", name),
            "give it `url` or `path`, and `file` if the URL does not end in a name");
  if (!is_sha256(installer.sha256) && (!installer.sha256.empty() || !from.is_path))
    fail_at(where, fmt::format("the installer `{}` needs the SHA-256 of {}", name, installer.file),
            "give it as `sha256`, or fetch the file and name it as `path`");
  if (!test && !known.test)
    fail_at(where, fmt::format("the installer `{}` has no test for whether it is installed", name),
            "add `installed: {file: PATH}` or `installed: {registry: KEY}`");
  return installer;
}

}  // namespace tfprov
