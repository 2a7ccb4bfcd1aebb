#include "plugins/python/runtime.hpp"

#include <set>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::python {
namespace {

constexpr const char* kSearchPath = "PYTHONPATH";

/// Empty unless importing would stop at this entry. A namespace package lets the search go on.
std::string module_at(const Path& entry) {
  const std::string name = entry.filename().string();
  std::error_code unreadable;
  const bool is_module = glob_match_any({"*.py", "*.pyc", "*.so", "*.pyd"}, name) ||
                         fs::exists(entry / "__init__.py", unreadable);
  return is_module ? std::string(cut(name, ".").first) : "";
}

class PythonRuntime final : public Runtime {
 public:
  std::string name() const override { return "python"; }

  Path interpreter(const Path& prefix) const override {
    const Path program = prefix / program_for(Platform::host());
    return fs::exists(program) ? program : Path();
  }

  std::vector<Path> package_folders(const Path& prefix) const override {
    std::vector<Path> found = glob(prefix, site_packages_for(Platform::host(), "*"));
    std::erase_if(found, [](const Path& site) { return fs::is_symlink(site.parent_path()); });
    return found;
  }

  bool is_package_record(std::string_view path) const override {
    return contains(path, ".dist-info/") || path.ends_with("-info/METADATA");
  }

  Shadows shadows(const GenerationPaths& paths) const override {
    const std::optional<std::string> list = environment_variable(kSearchPath);
    const std::vector<Path> sites = list ? package_folders(paths.prefix) : std::vector<Path>();
    if (!list || sites.empty() || !fs::exists(paths.activation())) return {};
    for (const EnvEdit& edit : read_activation(paths.activation()).last_edits) {
      if (fold_case(edit.name) == kSearchPath && !edit.extends()) return {};
    }
    std::set<std::string> own;
    for (const Path& entry : list_folder(sites[0]))
      own.emplace(cut(entry.filename().string(), ".").first);
    own.erase("");

    Shadows shadows{kSearchPath};
    for (const std::string_view entry : split(*list, kPathListSeparator)) {
      const Path folder = (fs::current_path() / entry).lexically_normal();
      shadows.folders.push_back(folder.string());
      std::error_code unreadable;
      if (fs::equivalent(folder, sites[0], unreadable)) continue;
      for (const Path& file : glob(folder, "*")) {
        const std::string name(cut(file.filename().string(), ".").first);
        if (own.contains(name) && own.erase(module_at(file)) > 0)
          shadows.modules.push_back(file.string());
      }
    }
    return shadows;
  }

  void precompile(const Path& prefix) const override {
    const Path program = interpreter(prefix);
    const std::vector<Path> sites = package_folders(prefix);
    if (program.empty() || sites.empty()) return;
    Command command{{program.string(), "-E", "-S", "-c",
                     std::string(embedded_text("plugins/python/precompile.py")),
                     sites[0].parent_path().string()}};
    command.folder = prefix;
    // Whatever it cannot compile is compiled when it is imported, or fails then.
    run_captured(command, std::chrono::hours(1));
  }

  void prepare_check(Command& command, bool is_foreign) const override {
    if (is_foreign) {
      command.environment["PYTHONDONTWRITEBYTECODE"] = "1";
      return;
    }
    // The bytecode that a check leaves serves users who cannot write to the stack.
    for (const char* name : {kSearchPath, "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"})
      command.environment.erase(name);
  }
};

void read_provides(const Yaml& root, Sections& sections) {
  for (const Yaml& package : root["provides"].members())
    sections.edit<Provides>().projects[lower(package.key)] = package.texts();
}

void read_modules(const Yaml& root, Sections& sections) {
  const Yaml& section =
      root["modules"].only({"projects", "same_name", "not_projects", "assumed", "not_libraries",
                            "no_display", "no_driver", "no_network", "loaders"});
  auto& facts = sections.edit<ModuleFacts>();
  for (const Yaml& module : section["projects"].members())
    facts.projects[module.key] = module.text();
  for (const Yaml& library : section["loaders"].members())
    facts.loaders[library.key] = library.text();
  for (const std::string& module : section["same_name"].texts())
    facts.projects[module] = fold_name(module);
  for (const auto& [key, list] : {std::pair{"not_projects", &facts.not_projects},
                                  {"assumed", &facts.assumed},
                                  {"not_libraries", &facts.not_libraries},
                                  {"no_display", &facts.no_display},
                                  {"no_driver", &facts.no_driver},
                                  {"no_network", &facts.no_network}})
    std::ranges::move(section[key].texts(), std::back_inserter(*list));
}

}  // namespace

std::string site_packages_for(const Platform& platform, std::string_view minor) {
  return platform.is_windows() ? "Lib/site-packages"
                               : fmt::format("lib/python{}/site-packages", minor);
}

std::string program_for(const Platform& platform) {
  return platform.is_windows() ? "python.exe" : "bin/python";
}

const Runtime& runtime() {
  static const PythonRuntime kRuntime;
  return kRuntime;
}

void register_plugin(Registry& registry) {
  registry.runtime = &runtime();
  Vocabulary& vocabulary = registry.vocabulary;
  vocabulary.other_keys.emplace_back("provides");
  vocabulary.manifest_readers.emplace_back(read_provides);
  vocabulary.catalog_keys.emplace_back("provides");
  vocabulary.catalog_readers.emplace_back(read_provides);
  vocabulary.catalog_keys.emplace_back("modules");
  vocabulary.catalog_readers.emplace_back(read_modules);
}

}  // namespace tfprov::python
