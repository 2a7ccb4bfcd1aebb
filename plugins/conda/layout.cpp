#include <fmt/core.h>

#include "base/json.hpp"
#include "cache/archive.hpp"
#include "plugins/conda/package.hpp"
#include "plugins/conda/relocate.hpp"
#include "plugins/conda/spec.hpp"
#include "plugins/python/python.hpp"
#include "plugins/python/runtime.hpp"

namespace tfprov::conda {
namespace {

using Packages = std::vector<const StoredPackage*>;

Packages in_dependency_order(const Packages& packages) {
  std::map<std::string_view, const StoredPackage*> unvisited;
  for (const StoredPackage* stored : packages) unvisited[stored->package.name] = stored;
  Packages order;
  const std::function<void(std::string_view)> visit = [&](std::string_view name) {
    const auto node = unvisited.extract(name);
    if (!node) return;
    for (const std::string& spec : node.mapped()->package.depends) visit(dependency_name(spec));
    order.push_back(node.mapped());
  };
  for (const StoredPackage* stored : packages) visit(stored->package.name);
  return order;
}

Json read_json(const std::string& owner, const std::string& file,
               const std::optional<std::string>& text) {
  try {
    return text ? parse_json(*text) : Json::object();
  } catch (const Json::exception& error) {
    fail_archive(owner, fmt::format("its {} is damaged: {}", file, error.what()));
  }
}

std::string script_path(const LockedPackage& package, std::string_view moment,
                        const Platform& platform) {
  return fmt::format("{}.{}-{}{}", platform.scripts_folder(), package.name, moment,
                     platform.script_suffix());
}

void set_up_python(const LockedPackage& package, Layout& layout) {
  const std::vector<uint64_t> numbers = release_numbers(package.version + ".0");
  const std::string declared = package.details.get(kSitePackages);
  const std::string usual = python::site_packages_for(
      layout.platform(), fmt::format("{}.{}", numbers.at(0), numbers.at(1)));
  layout.interpreter = {package.version, python::program_for(layout.platform()),
                        layout.spelled(declared.empty() ? usual : declared)};
  // Windows lets few users make links.
  if (numbers[0] >= 3 && !layout.platform().is_windows()) {
    layout.interpreter->source_suffix = ".py";
    layout.interpreter->cache_folder = "__pycache__";
  }
  layout.activation.edits.push_back({"PYTHONNOUSERSITE", EnvEdit::Action::Set, "1"});
  layout.activation.edits.push_back({"PYTHONHOME", EnvEdit::Action::Unset});
}

class PackageLayout {
 public:
  PackageLayout(const StoredPackage& stored, Layout& layout)
      : package_(stored.package),
        entry_(stored.entry),
        layout_(layout),
        owner_(package_.label()),
        index_(read_json(owner_, "info/index.json", entry_.read("info/index.json"))),
        script_(post_link_script(package_, entry_, layout.platform())) {}

  void place() {
    if (entry_.find(script_path(package_, "pre-link", layout_.platform())) != nullptr) {
      refuse_package(owner_,
                     "it has a pre-link script, which could change the store under other stacks");
    }
    const bool noarch_python = text_at(index_, "noarch") == "python";
    for (const FileRecord& file : entry_.files) {
      std::string_view path = file.path;
      if (path.starts_with("info/")) continue;
      if (path.starts_with("conda-meta/")) refuse_package(owner_, "it writes to conda-meta");
      std::string folder;
      if (noarch_python && consume(path, "site-packages/")) {
        folder = python::interpreter(layout_, owner_).site_packages + "/";
      } else if (noarch_python && consume(path, "python-scripts/")) {
        folder = layout_.platform().scripts_folder();
      }
      place_file(file, folder.append(path));
    }
    if (noarch_python) {
      const Json link = read_json(owner_, "info/link.json", entry_.read("info/link.json"));
      for (const std::string& entry :
           texts_at(link.value("noarch", Json::object()), "entry_points")) {
        for (const Placement* placed : python::place_entry_point(layout_, owner_, entry))
          paths_.push_back(placed->file.path);
      }
    }
    if (script_) add_script(*script_);
    place_record();
  }

 private:
  void place_file(FileRecord file, std::string path) {
    constexpr uint64_t kLargestEditable = 1 << 20;
    paths_.push_back(path);
    file.disposable = python::is_bytecode(path);
    // A script may edit its package's files in place, and must not reach the store by that.
    file.copy = file.copy || (script_ && file.stamp.size < kLargestEditable);
    if (file.relocation == FileRecord::Relocation::None) {
      layout_.place(owner_, entry_.root, std::move(file), std::move(path));
      return;
    }
    Placement placement{
        .owner = owner_, .file = file, .source = (entry_.root / file.path).string()};
    placement.file.path = std::move(path);
    const auto with_relocation =
        [file, source = placement.source, prefix = layout_.prefix().generic_string(),
         has_shebangs = !layout_.platform().is_windows()](const auto& relocate) {
          return relocate(MappedFile(source).bytes(),
                          Relocation{file.placeholder, file.offsets, prefix, has_shebangs});
        };
    if (file.relocation == FileRecord::Relocation::Text) {
      placement.generate = [with_relocation, name = file.path] {
        return with_relocation([&](std::string_view content, const Relocation& relocation) {
          return relocate_text(content, relocation, name);
        });
      };
    } else if (layout_.platform().is_windows()) {
      placement.generate = [with_relocation] { return with_relocation(relocate_launcher); };
    } else {
      placement.patches = [with_relocation, origin = fmt::format("{} of {}", file.path, owner_)] {
        return with_relocation([&](std::string_view content, const Relocation& relocation) {
          return relocate_binary(content, relocation, origin);
        });
      };
    }
    layout_.place(std::move(placement));
  }

  void add_script(const std::string& script) {
    const Path& prefix = layout_.prefix();
    Command command{.arguments = {"bash", (prefix / script).string()}, .folder = prefix};
    if (layout_.platform().is_windows()) command.arguments.erase(command.arguments.begin());
    command.environment["PREFIX"] = command.environment["ROOT_PREFIX"] = prefix.string();
    command.environment["PKG_NAME"] = package_.name;
    command.environment["PKG_VERSION"] = package_.version;
    command.environment["PKG_BUILDNUM"] = std::to_string(number_at(index_, "build_number"));
    layout_.scripts.push_back({owner_, std::move(command), prefix / ".messages.txt"});
  }

  /// So that conda's own tools can list the stack.
  void place_record() {
    auto generate = [json = std::move(index_), package = package_, paths = std::move(paths_)]() {
      Json record = json;
      record["depends"] = package.depends;
      record["constrains"] = package.constrains;
      record["channel"] = package.origin.substr(0, package.origin.rfind('/'));
      record["fn"] = package.file;
      record["sha256"] = package.sha256;
      record["size"] = package.size;
      record["files"] = paths;
      return to_text(record);
    };
    layout_.place({.owner = owner_,
                   .file = {.path = fmt::format("conda-meta/{}-{}-{}.json", package_.name,
                                                package_.version, package_.build)},
                   .generate = std::move(generate)});
  }

  const LockedPackage& package_;
  const StoreEntry& entry_;
  Layout& layout_;
  std::string owner_;
  Json index_;
  std::optional<std::string> script_;
  Strings paths_;
};

void add_activation(Layout& layout) {
  const auto& placements = layout.placements();
  for (auto next = placements.lower_bound("etc/conda/");
       next != placements.end() && next->first.starts_with("etc/conda/"); ++next) {
    const Placement& placement = next->second;
    const std::string& path = placement.file.path;
    if (glob_match(fmt::format("etc/conda/activate.d/*{}", layout.platform().script_suffix()),
                   path)) {
      layout.activation.scripts.push_back(native_text(layout.prefix() / path));
    } else if (glob_match("etc/conda/env_vars.d/*.json", path) &&
               placement.file.type == FileRecord::Type::File) {
      const Json variables =
          read_json(placement.owner, path,
                    placement.generate ? placement.generate() : read_file(placement.source));
      for (const auto& variable : variables.items()) {
        if (!is_word(variable.key(), "_") || is_digit(variable.key()[0])) continue;
        const Json& value = variable.value();
        layout.activation.edits.push_back(
            {variable.key(), EnvEdit::Action::Set,
             value.is_string() ? value.get<std::string>() : value.dump()});
      }
    }
  }
}

}  // namespace

std::optional<std::string> post_link_script(const LockedPackage& package, const StoreEntry& entry,
                                            const Platform& platform) {
  const std::string path = script_path(package, "post-link", platform);
  return entry.find(path) != nullptr ? std::optional(path) : std::nullopt;
}

void lay_out_packages(const Packages& packages, Layout& layout) {
  layout.activation.edits.push_back(
      {"CONDA_PREFIX", EnvEdit::Action::Set, layout.prefix().string()});
  for (const StoredPackage* stored : packages) {
    if (stored->package.name == "python") set_up_python(stored->package, layout);
  }
  for (const StoredPackage* stored : in_dependency_order(packages))
    PackageLayout(*stored, layout).place();
  layout.place_text("tfprov", "conda-meta/history", "");
  layout.place_text("tfprov", "conda-meta/frozen",
                    R"({"message": "This is a tfprov stack. Change it with `tfprov add`."})");
  python::place_kernel(layout);
  add_activation(layout);
}

}  // namespace tfprov::conda
