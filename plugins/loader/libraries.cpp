#include "plugins/loader/libraries.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "plugins/loader/image.hpp"
#include "plugins/loader/late.hpp"
#include "plugins/loader/roots.hpp"

namespace tfprov::loader {
namespace {

class LibraryCheck {
 public:
  explicit LibraryCheck(const CheckContext& context)
      : context_(context),
        subject_(context.subject),
        catalog_(context.compatibility.catalog),
        is_windows_(context.compatibility.target.platform.is_windows()),
        image_(subject_, context.compatibility.target.platform, catalog_.system_libraries),
        inventory_(subject_, context.packages) {}

  Verdict run(const std::vector<const CatalogRule*>& rules) {
    const size_t at_start = image_.modules().size();
    for (const CatalogRule* rule : rules) follow(*rule);
    const size_t certain = image_.misses().size();
    for (const Path& file : requested_extensions(subject_)) image_.load(file);

    for (size_t i = 0; i < image_.misses().size(); ++i) examine(image_.misses()[i], i >= certain);
    for (const Shadow& shadow : image_.shadows()) examine(shadow);
    for (const Module& module : image_.modules())
      is_windows_ ? examine_path_use(module) : examine_versions(module);
    if (!is_windows_) examine_stacks(at_start);

    for (const std::string& name : context_.imports.packages) {
      if (const python::Installed* package = inventory_.find(name)) examine_late(*package);
    }
    if (!faults_.empty()) {
      return {.status = CheckResult::Status::Failed,
              .detail = join(faults_, "\n"),
              .remedy = join(remedies_, "\n"),
              .clues = std::move(clues_)};
    }
    const size_t count = image_.modules().size();
    notes_.insert(notes_.begin(),
                  fmt::format("{} {}", count, count == 1 ? "file loads" : "files load"));
    return {lacks_driver_ ? CheckResult::Status::Skipped : CheckResult::Status::Passed,
            join(notes_, "\n")};
  }

 private:
  void follow(const CatalogRule& rule) {
    const std::vector<Path> more = expand(subject_, rule.loading.folders);
    const Module* first = nullptr;
    for (const Path& file : expand(subject_, rule.loading.loads)) {
      const Module* module = image_.load(file, more);
      if (module == nullptr)
        fault(shown(file) + " is not a library for this machine", "install its package again");
      if (first == nullptr) first = module;
    }
    // Where none of its files is there, this is a build that the rule does not describe.
    if (first == nullptr && !rule.loading.loads.empty()) return;
    for (const std::string& name : rule.loading.opens) {
      if (name.ends_with(".dll") != is_windows_) continue;
      openers_.emplace(name, rule.when[0].name);
      image_.open(name, first, more);
    }
  }

  /// Only the stack's own CUDA counts, since a copy on this machine need not be on the next.
  void examine_late(const python::Installed& package) {
    const auto exists = [&](const std::string& name, bool must_be_own) {
      const auto [known, is_new] = existing_.try_emplace(name);
      if (is_new)
        known->second =
            ((subject_.is_foreign || !must_be_own) && image_.can_find(name)) || stray_copy(name);
      return known->second;
    };
    const LateBinaries late = examine_binaries(package, context_, exists);
    for (const Lack& lack : late.wrong_cuda) {
      fault(fmt::format("{} needs {}, and the stack has another CUDA", shown(lack.binary),
                        lack.library),
            fmt::format("choose a release of {} that is built for the stack's CUDA, or the CUDA "
                        "that it is built for",
                        package.package.name));
    }
    Strings optional;
    for (const Lack& lack : late.optional) {
      if (!has(optional, lack.library)) optional.push_back(lack.library);
    }
    if (!optional.empty())
      notes_.push_back(fmt::format("parts of {} that load only on request lack {}",
                                   package.package.name, join(optional, ", ")));
  }

  std::string shown(const Path& file) const {
    const Path relative = file.lexically_normal().lexically_relative(subject_.prefix);
    return (relative.empty() || *relative.begin() == ".." ? file.lexically_normal() : relative)
        .string();
  }

  void fault(std::string text, std::string remedy) {
    if (!has(faults_, text)) faults_.push_back(std::move(text));
    if (!has(remedies_, remedy)) remedies_.push_back(std::move(remedy));
  }

  /// A copy that lies in the subject where the loader does not look.
  std::optional<Path> stray_copy(const std::string& name) {
    if (!libraries_) {
      std::vector<Path>& files = libraries_.emplace();
      // The prefix of the system's own Python is all of /usr.
      for (const Path& root :
           subject_.is_foreign && !is_windows_ ? subject_.sites : std::vector{subject_.prefix}) {
        walk(root, [&](const FolderEntry& entry) {
          const std::string name = lower(entry.path.filename().string());
          if (contains(name, ".so") || name.ends_with(".dll")) files.push_back(entry.path);
          return name != "stubs";
        });
      }
    }
    const auto found = std::ranges::find_if(*libraries_, [&](const Path& file) {
      return glob_match(lower(name), lower(file.filename().string()));
    });
    return found == libraries_->end() ? std::nullopt : std::optional(*found);
  }

  /// As cudart64_91.dll is of cudart64_90.dll.
  std::string other_version_of(const std::string& name) const {
    if (!contains(name, "64_")) return "";
    for (const Path& folder : image_.search_path()) {
      for (const Path& file : glob(folder, fmt::format("{}64_*.dll", cut(name, "64_").first)))
        return fmt::format("; PATH has another version, {}", file.string());
    }
    return "";
  }

  /// From 3.8 on, Python finds an extension's DLLs on PATH only if some code has added that folder.
  /// A stack's own start-up does, and conda's Pythons do for their own folders.
  void examine_path_use(const Module& module) {
    const LockedPackage* python = catalog_.find("python", context_.packages);
    const Module* extension = module.loader;
    if (python == nullptr || release_numbers(python->version) < std::vector<uint64_t>{3, 8} ||
        extension == nullptr || extension->path.extension() != ".pyd" ||
        image_.is_own(module.path) || openers_.contains(lower(module.path.filename().string())) ||
        !has(image_.search_path(), module.path.parent_path()) ||
        has(system_library_folders(), module.path.parent_path()))
      return;
    for (Path folder = extension->path.parent_path(); fs::exists(folder / "__init__.py");
         folder = folder.parent_path()) {
      for (const Path& source : glob(folder, "*.py")) {
        if (contains(read_file(source), "add_dll_directory")) return;
      }
    }
    fault(fmt::format("{} needs {}, which is only on PATH, where Python 3.8 and later do not look",
                      shown(extension->path), module.path.filename().string()),
          fmt::format("call os.add_dll_directory on {} before the import, or add it to PATH under "
                      "a manifest's `env`",
                      module.path.parent_path().string()));
  }

  void examine(const Miss& miss, bool may_be_preloaded) {
    if (!judged_.insert(miss.name).second) return;
    const std::string what = miss.is_import
                                 ? fmt::format("{} needs {}", shown(miss.asker->path), miss.name)
                                 : fmt::format("{} loads {}", openers_[miss.name], miss.name);
    if (has(catalog_.driver_libraries, lower(miss.name))) {
      if (!context_.machine().gpus.empty() && context_.compatibility.target.platform.is_host())
        return;  // This process has found it.
      lacks_driver_ = true;
      context_.lacking.push_back(lower(miss.name));
      notes_.push_back(what + ", which comes with NVIDIA's driver, and this machine has none");
      return;
    }
    const std::optional<Path> stray = stray_copy(miss.name);
    // A package's own code, or an activation script, may well lead the loader to it.
    if (stray && (may_be_preloaded || !subject_.activation.scripts.empty())) return;
    if (stray) {
      return fault(fmt::format("{}, which is not on the search path, though it is in {}", what,
                               shown(stray->parent_path())),
                   fmt::format("put {} on {}", stray->parent_path().string(),
                               context_.compatibility.target.platform.library_variable()));
    }
    const python::Installed* asker =
        miss.asker != nullptr ? inventory_.owner_of_file(miss.asker->path) : nullptr;
    if (std::optional<Fault> found = python::missing_library(catalog_, miss.name, asker);
        found && clues_.faults.empty())
      clues_ = {fmt::format("{} needs {}", asker->package.name, miss.name), {std::move(*found)}};
    const auto known = std::ranges::find_if(catalog_.library_remedies, [&](const auto& entry) {
      return glob_match(entry.first, lower(miss.name));
    });
    fault(what + ", which is missing" + other_version_of(miss.name),
          known != catalog_.library_remedies.end()
              ? fmt::format("for {}: {}", miss.name, known->second)
              : "add the package that has " + miss.name);
  }

  /// Another copy is a fault only where it wins and lacks what the subject's own would supply.
  void examine(const Shadow& shadow) {
    const Module& winner = *shadow.winner;
    if (image_.is_own(winner.path)) {
      return notes_.push_back(
          fmt::format("{} is on your search path, and would shadow {} if it came first",
                      shadow.loser.string(), shown(winner.path)));
    }
    const std::string text =
        fmt::format("{} is loaded in place of {}", winner.path.string(), shown(shadow.loser));
    const MappedFile file(shadow.loser);
    const std::set<std::string_view> own =
        Binary::parse(file.bytes()).value_or(Binary{}).symbols(Binary::Symbols::Defined);
    const std::set<std::string_view> theirs = winner.binary.symbols(Binary::Symbols::Defined);
    for (const Module& module : image_.modules()) {
      if (!has(module.binary.needed, winner.path.filename().string())) continue;
      for (const std::string_view symbol : module.binary.symbols(Binary::Symbols::Needed)) {
        if (!own.contains(symbol) || theirs.contains(symbol)) continue;
        return fault(
            fmt::format("{}, and lacks {}, which {} needs", text, symbol, shown(module.path)),
            fmt::format("take {} off LD_LIBRARY_PATH", winner.path.parent_path().string()));
      }
    }
    notes_.push_back(text);
  }

  void examine_versions(const Module& module) {
    const std::string& glibc = context_.compatibility.target.glibc;
    for (const auto& [name, version] : module.binary.needed_versions) {
      const Module* library = image_.find(name);
      std::string_view number = version;
      if (consume(number, "GLIBC_") && image_.is_own(module.path) &&
          release_numbers(number) > release_numbers(glibc)) {
        return fault(fmt::format("{} needs {}, and the target has glibc {}", shown(module.path),
                                 version, glibc),
                     "use a newer system, or an older release of that package");
      }
      if (library == nullptr || library->binary.versions.empty() ||
          library->binary.versions.contains(version))
        continue;
      return fault(fmt::format("{} needs {} of {}, which {} lacks", shown(module.path), version,
                               name, shown(library->path)),
                   image_.is_own(library->path)
                       ? fmt::format("use a newer package of {}", name)
                       : fmt::format("add a newer {} to the environment, ahead of that one", name));
    }
  }

  /// From 2.41 on, glibc no longer makes the stack executable for a library that is loaded late.
  void examine_stacks(size_t at_start) {
    const auto& modules = image_.modules();
    const auto asks = [](const Module& module) { return module.binary.executable_stack; };
    const std::vector<uint64_t> glibc =
        std::max(release_numbers(context_.compatibility.target.glibc),
                 release_numbers(this_machine().glibc));
    if (glibc < std::vector<uint64_t>{2, 41} ||
        contains(subject_.environment()["GLIBC_TUNABLES"], "glibc.rtld.execstack=2") ||
        subject_.interpreter.empty() ||
        std::any_of(modules.begin(), modules.begin() + static_cast<std::ptrdiff_t>(at_start), asks))
      return;
    for (const Module& module : modules) {
      if (!asks(module)) continue;
      fault(shown(module.path) + " asks for an executable stack, which glibc 2.41 and later refuse",
            "use a later release of its package, or allow it with `env: {GLIBC_TUNABLES: "
            "glibc.rtld.execstack=2}`");
    }
  }

  const CheckContext& context_;
  const Subject& subject_;
  const Catalog& catalog_;
  bool is_windows_;
  Image image_;
  python::Inventory inventory_;
  std::map<std::string, bool> existing_;
  Clues clues_;
  std::map<std::string, std::string> openers_;  // From a library to the package that opens it.
  std::set<std::string> judged_;
  std::optional<std::vector<Path>> libraries_;
  Strings faults_;
  Strings remedies_;
  Strings notes_;
  bool lacks_driver_ = false;
};

}  // namespace

Verdict check_libraries(const CheckContext& context, const std::vector<const CatalogRule*>& rules) {
  return LibraryCheck(context).run(rules);
}

}  // namespace tfprov::loader
