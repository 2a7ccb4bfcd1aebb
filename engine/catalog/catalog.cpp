#include "engine/catalog/catalog.hpp"

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "base/yaml.hpp"

namespace tfprov {
namespace {

constexpr uint64_t kCatalogVersion = 1;

template <class Enum>
Enum read_choice(const Yaml& value, const Strings& names) {
  const auto found = std::ranges::find(names, value.text_or(names[0]));
  if (found == names.end()) {
    fail_at(value.where, fmt::format("unknown value `{}`", value.text()),
            suggest(value.text(), names));
  }
  return static_cast<Enum>(found - names.begin());
}

Device read_device(const Yaml& value) {
  return read_choice<Device>(value, {"any", "cpu", "gpu"});
}

Provider read_provider(const Yaml& value) {
  value.only({"from", "package", "versions", "device", "on_request", "with"});
  return {.source = read_source_name(value.need("from")),
          .package = value.need("package").text(),
          .versions = read_versions(value["versions"]),
          .device = read_device(value["device"]),
          .on_request = value["on_request"].flag(),
          .with = value["with"].texts()};
}

Component read_component(const Yaml& value) {
  value.only({"turn", "selects_gpu", "prefer", "providers"});
  Component component{
      .name = value.key,
      .turn = read_choice<Component::Turn>(value["turn"], {"first", "second", "last"}),
      .selects_gpu = value["selects_gpu"].flag(),
      .prefer = value["prefer"] ? std::optional(read_versions(value["prefer"])) : std::nullopt,
      .providers = {}};
  for (const Yaml& provider : value.need("providers").list()) {
    component.providers.push_back(read_provider(provider));
  }
  return component;
}

std::vector<NamedVersions> read_named_versions(const Yaml& map) {
  std::vector<NamedVersions> result;
  for (const Yaml& member : map.members()) result.push_back({member.key, read_versions(member)});
  return result;
}

CatalogRule read_rule(const Yaml& value) {
  value.only({"when", "from", "device", "need", "limit", "gpu", "driver", "reason"});
  return {.name = value.key,
          .when = read_named_versions(value.need("when")),
          .from = read_source_name(value["from"]),
          .device = read_device(value["device"]),
          .need = read_named_versions(value["need"]),
          .limit = read_named_versions(value["limit"]),
          .gpu = read_versions(value["gpu"]),
          .driver = read_versions(value["driver"]),
          .reason = value.need("reason").text()};
}

ProjectFacts read_project(const Yaml& value) {
  value.only({"project", "versions", "requires", "build_requires"});
  return {value.need("project").text(), read_versions(value["versions"]),
          value["requires"] ? std::optional(value["requires"].texts()) : std::nullopt,
          value["build_requires"].texts()};
}

template <class Item>
void put_named(std::vector<Item>& items, Item item) {
  std::erase_if(items, [&](const Item& earlier) { return earlier.name == item.name; });
  items.push_back(std::move(item));
}

}  // namespace

void Catalog::add(const std::string& text, const std::string& file) {
  const Yaml root = Yaml::parse(text, file);
  if (root.need("catalog").number() > kCatalogVersion) {
    fail_at(root["catalog"].where, "this catalog is for a newer tfprov", "upgrade tfprov");
  }
  root.only({"catalog", "components", "rules", "scripts", "checks", "projects", "provides", "gpus",
             "drivers", "libraries"});
  for (const Yaml& value : root["components"].members())
    put_named(components, read_component(value));
  for (const Yaml& value : root["rules"].members()) put_named(rules, read_rule(value));
  for (const Yaml& value : root["checks"].members()) {
    value.only({"when", "run", "expect", "timeout"});
    checks.push_back({value.need("when").text(), read_check(value, value.key)});
  }
  for (const Yaml& value : root["projects"].list()) projects.push_back(read_project(value));
  for (const Yaml& value : root["provides"].members()) provides[value.key] = value.texts();
  for (const Yaml& capability : root["gpus"].members()) {
    for (const std::string& name : capability.texts()) gpus[name] = capability.key;
  }
  for (const Yaml& value : root["drivers"].members()) drivers.push_back({value.text(), value.key});
  const Yaml& libraries = root["libraries"].only({"folders", "files"});
  std::ranges::move(libraries["folders"].texts(), std::back_inserter(library_folders));
  std::ranges::move(libraries["files"].texts(), std::back_inserter(library_files));
}

const Component* Catalog::component(std::string_view name) const {
  const auto found = std::ranges::find(components, name, &Component::name);
  return found == components.end() ? nullptr : &*found;
}

const Component& Catalog::component(const StackEntry& entry) const {
  if (const Component* known = component(entry.name)) return *known;
  Strings names;
  for (const Component& known : components) names.push_back(known.name);
  fail_at(entry.where, fmt::format("the catalog has no `{}`", entry.name),
          suggest(entry.name, names) + " (other packages go under `pip` or `conda`)");
}

const LockedPackage* Catalog::find(std::string_view name,
                                   const std::vector<LockedPackage>& packages) const {
  const Component* known = component(name);
  const auto found = std::ranges::find_if(packages, [&](const LockedPackage& package) {
    if (known == nullptr) return package.name == name;
    return std::ranges::any_of(known->providers, [&](const Provider& provider) {
      return provider.source == package.source && provider.package == package.name;
    });
  });
  return found == packages.end() ? nullptr : &*found;
}

bool Catalog::is_cpu_only(std::string_view source, std::string_view package,
                          std::string_view version) const {
  bool provides = false;
  for (const Component& component : components) {
    for (const Provider& provider : component.providers) {
      if (provider.source != source || provider.package != package ||
          !provider.versions.contains(version))
        continue;
      if (provider.device != Device::Cpu) return false;
      provides = true;
    }
  }
  return provides;
}

Catalog load_catalog(const std::optional<Path>& site_folder) {
  Catalog catalog;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with("manifests/"))
      catalog.add(std::string(file.text), std::string(file.path));
  }
  if (!site_folder) return catalog;
  if (!fs::is_directory(*site_folder)) {
    fail_at({site_folder->string()}, "there is no such folder",
            "correct TFPROV_CATALOG, or unset it");
  }
  for (const Path& file : list_folder(*site_folder)) {
    if (file.extension() == ".yaml") catalog.add(read_file(file), file.string());
  }
  return catalog;
}

}  // namespace tfprov
