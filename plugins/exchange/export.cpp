#include "plugins/exchange/export.hpp"

#include <sstream>

#include <fmt/core.h>
#include <toml++/toml.h>

#include "base/json.hpp"
#include "cache/url.hpp"
#include "plugins/conda/channels.hpp"
#include "plugins/conda/index.hpp"
#include "plugins/exchange/draft.hpp"
#include "plugins/pypi/details.hpp"

namespace tfprov::exchange {
namespace {

std::string lua_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text)
    literal += static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\'
                   ? fmt::format("\\{:03}", int{c})
                   : std::string(1, c);
  return literal + '"';
}

class Exporter {
 public:
  Exporter(const Request& request, const PackagePlugins& plugins, Progress& progress,
           const Solution& solution)
      : request_(request), plugins_(plugins), progress_(progress), solution_(solution) {}

  std::string pylock() {
    toml::table lock{
        {"lock-version", "1.0"},
        {"created-by", "tfprov"},
        {"environments",
         toml::array{fmt::format("sys_platform == '{}'",
                                 request_.target.platform.is_windows() ? "win32" : "linux")}}};
    if (const auto python = solution_.stack.find("python"); python != solution_.stack.end()) {
      const std::vector<uint64_t> numbers = release_numbers(python->second + ".0");
      lock.insert("requires-python", fmt::format("=={}.{}.*", numbers.at(0), numbers.at(1)));
    }
    toml::array packages;
    for (const LockedPackage* package :
         take([](const LockedPackage& p) { return p.source == "pypi"; })) {
      toml::table entry = pylock_source(*package);
      entry.insert("name", package->name);
      if (!package->sha256.empty()) entry.insert("version", package->version);
      packages.push_back(std::move(entry));
    }
    lock.insert("packages", std::move(packages));
    std::ostringstream text;
    text << toml::toml_formatter(lock, toml::format_flags::allow_unicode_strings) << '\n';
    return left_out() + text.str();
  }

  std::string requirements() {
    std::string text = "# Install with `pip install --no-deps -r FILE`.\n";
    // pip takes hashes for every line or for none.
    for (const LockedPackage* package :
         take([](const LockedPackage& p) { return p.source == "pypi" && !p.sha256.empty(); }))
      text += fmt::format("{} --hash=sha256:{}\n", requirement(*package), package->sha256);
    return left_out() + text;
  }

  std::string explicit_list() {
    std::string text = fmt::format("# platform: {}\n@EXPLICIT\n", request_.target.platform.name);
    for (const LockedPackage* package : in_order(take(is_conda)))
      text += fmt::format("{}#{}\n", address(*package), package->sha256);
    return left_out() + text;
  }

  std::string environment() {
    std::string text = fmt::format("name: {}\nchannels:\n", yaml_scalar(request_.manifest.name));
    for (const std::string& entry : conda::channel_entries(request_.manifest)) {
      const bool is_name = conda::channel_name(entry) == entry;
      text += fmt::format(
          "  - {}\n", yaml_scalar(is_name ? entry
                                          : without_secrets(conda::locate_channel(
                                                                entry, request_.manifest.folder())
                                                                .places.at(0)
                                                                .value)));
    }
    text += "  - nodefaults\ndependencies:\n";
    bool has_pip = false;
    std::string wheels;
    for (const LockedPackage* package :
         take([](const LockedPackage& p) { return is_conda(p) || p.source == "pypi"; })) {
      has_pip = has_pip || (is_conda(*package) && package->name == "pip");
      if (is_conda(*package))
        text += fmt::format("  - {}\n", yaml_scalar(fmt::format("{}={}={}", package->name,
                                                                package->version, package->build)));
      if (!is_conda(*package))
        wheels += fmt::format("      - {}\n", yaml_scalar(requirement(*package)));
    }
    return left_out() + text +
           (wheels.empty() ? ""
                           : fmt::format("{}  - pip:\n{}", has_pip ? "" : "  - pip\n", wheels));
  }

  std::string cyclonedx() const {
    Json bom{{"bomFormat", "CycloneDX"},
             {"specVersion", "1.6"},
             {"version", 1},
             {"components", Json::array()}};
    bom["metadata"]["component"] = {
        {"type", "application"}, {"name", request_.manifest.name}, {"bom-ref", kTheManifest}};
    std::map<std::string, Strings> needs;
    for (const LockedPackage& package : solution_.packages) {
      Json& component = bom["components"].emplace_back(Json{{"type", "library"},
                                                            {"name", package.name},
                                                            {"purl", purl(package)},
                                                            {"bom-ref", purl(package)}});
      if (!package.version.empty()) component["version"] = package.version;
      if (!package.sha256.empty())
        component["hashes"] = Json::array({{{"alg", "SHA-256"}, {"content", package.sha256}}});
      needs[purl(package)];
      const auto users = solution_.needed_by.find(package.name);
      for (const std::string& name :
           users == solution_.needed_by.end() ? Strings() : users->second) {
        const auto user = std::ranges::find(solution_.packages, name, &LockedPackage::name);
        Strings& list = needs[user == solution_.packages.end() ? kTheManifest : purl(*user)];
        if (!has(list, purl(package))) list.push_back(purl(package));
      }
    }
    for (const auto& [user, used] : needs)
      bom["dependencies"].push_back({{"ref", user}, {"dependsOn", used}});
    return to_text(bom);
  }

 private:
  using Packages = std::vector<const LockedPackage*>;

  static bool is_conda(const LockedPackage& package) { return package.source == "conda"; }

  /// conda links an explicit list in its order, and Python must be there before its libraries.
  static Packages in_order(Packages packages) {
    std::ranges::stable_sort(packages, {}, [](const LockedPackage* package) {
      return package->name == "python" ? 1 : conda::needs_python(package->depends) ? 2 : 0;
    });
    return packages;
  }

  static std::string purl(const LockedPackage& package) {
    const auto part = [](const std::string& text) {
      return replace_all(url_below("", text).substr(1), "/", "%2F");
    };
    std::string text = fmt::format(
        "pkg:{}/{}{}{}", is_conda(package) || package.source == "pypi" ? package.source : "generic",
        part(package.name), package.version.empty() ? "" : "@", part(package.version));
    const size_t slash = package.origin.rfind('/');
    if (is_conda(package))
      text += fmt::format("?build={}&channel={}&subdir={}", part(package.build),
                          part(package.origin.substr(0, slash)), package.origin.substr(slash + 1));
    return text;
  }

  Packages take(const std::function<bool(const LockedPackage&)>& fits) {
    Packages taken;
    for (const LockedPackage& package : solution_.packages) {
      if (fits(package)) {
        taken.push_back(&package);
      } else {
        others_.push_back(package.name);
      }
    }
    return taken;
  }

  std::string left_out() const {
    if (others_.empty()) return "";
    const std::string names = replace_all(replace_all(join(others_, ", "), "\n", " "), "\r", " ");
    progress_.warn("this format cannot hold " + names);
    return "# The stack also has: " + names + "\n";
  }

  std::string address(const LockedPackage& package) const {
    return without_secrets(plugins_.downloader(package.source).address(package));
  }

  std::string requirement(const LockedPackage& package) const {
    // A maker's build is on no ordinary index.
    if (package.origin.empty() && package.details.get(pypi::kPage).empty())
      return fmt::format("{}=={}", package.name, package.version);
    const std::string commit = package.details.get(kCommit);
    const std::string inside = package.details.get(pypi::kSubdirectory);
    const std::string url =
        (commit.empty() ? address(package) : fmt::format("git+{}@{}", address(package), commit)) +
        (inside.empty() ? "" : "#subdirectory=" + inside);
    return !package.details.get(kEditable) ? fmt::format("{} @ {}", package.name, url)
                                           : "-e " + url;
  }

  /// An entry of `packages`, with only the key that says where it comes from.
  toml::table pylock_source(const LockedPackage& package) const {
    const std::string url = address(package);
    const std::optional<Path> path = local_path(url);
    const auto entry = [](const char* key, auto value) {
      toml::table table;
      table.insert(key, std::move(value));
      return table;
    };
    toml::table source;
    if (package.details.has(pypi::kSubdirectory))
      source.insert("subdirectory", package.details.get(pypi::kSubdirectory));
    if (package.details.has(kCommit)) {
      source.insert("type", "git");
      source.insert("url", url);
      source.insert("commit-id", package.details.get(kCommit));
      return entry("vcs", std::move(source));
    }
    source.insert(path ? "path" : "url", path ? path->string() : url);
    if (package.sha256.empty()) {
      source.insert("editable", package.details.get(kEditable));
      return entry("directory", std::move(source));
    }
    source.insert("hashes", entry("sha256", package.sha256));
    if (!package.origin.empty()) return entry("archive", std::move(source));
    source.insert("name", package.file);
    return package.from_source ? entry("sdist", std::move(source))
                               : entry("wheels", toml::array{std::move(source)});
  }

  const Request& request_;
  const PackagePlugins& plugins_;
  Progress& progress_;
  const Solution& solution_;
  Strings others_;
};

}  // namespace

std::string export_solution(const Request& request, const PackagePlugins& plugins,
                            Progress& progress, const Solution& solution,
                            const std::string& format) {
  for (const LockedPackage& package : solution.packages) {
    if (package.incomplete)
      throw Error({.what = "cannot export " + package.label() + ", which is not locked yet",
                   .remedy = "run `tfprov lock` first"});
  }
  Exporter exporter(request, plugins, progress, solution);
  if (format == "pylock") return exporter.pylock();
  if (format == "requirements") return exporter.requirements();
  if (format == "explicit") return exporter.explicit_list();
  return format == "environment" ? exporter.environment() : exporter.cyclonedx();
}

std::string modulefile(const Stack& stack, const Solution& solution) {
  Strings versions;
  for (const auto& [name, version] : solution.stack)
    versions.push_back(fmt::format("{} {}", name, version));
  return fmt::format("whatis({})\nfamily(\"tfprov\")\nprepend_path(\"PATH\", {})\n",
                     lua_string(fmt::format("The tfprov stack {}{}{}", stack.name,
                                            versions.empty() ? "" : ": ", join(versions, ", "))),
                     lua_string((stack.folder / "bin").string()));
}

}  // namespace tfprov::exchange
