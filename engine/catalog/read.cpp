#include <fmt/core.h>

#include "base/embedded.hpp"
#include "engine/catalog/catalog.hpp"

namespace tfprov {
namespace {

constexpr uint64_t kCatalogVersion = 1;
/// What a build is for if it names no platform. Makers build for other processors separately.
constexpr const char* kX86Platforms = "*-64";

template <class Enum>
Enum read_choice(const Yaml& value, const Strings& names) {
  const auto found = std::ranges::find(names, value.text_or(names[0]));
  if (found == names.end()) {
    fail_at(value.where, fmt::format("unknown value `{}`", value.text()),
            suggest(value.text(), names));
  }
  return static_cast<Enum>(found - names.begin());
}

Provider read_provider(const Vocabulary& vocabulary, const Yaml& value) {
  value.only({"from", "package", "asked_as", "versions", "device", "platform", "on_request",
              "on_cpu_too", "with", "parts", "cuda"});
  Provider provider{
      .source = vocabulary.read_source(value.need("from")),
      .package = value.need("package").text(),
      .from = vocabulary.read_source(value["asked_as"] ? value["asked_as"] : value["from"]),
      .versions = read_versions(value["versions"]),
      .device = read_device(value["device"]),
      .platforms = read_platforms(value["platform"]),
      .on_request = value["on_request"].flag() || value["asked_as"],
      .on_cpu_too = value["on_cpu_too"].flag(),
      .with = value["with"].texts(),
      .components = {},
      .cuda = read_versions(value["cuda"])};
  if (value["parts"].scalar == "all") return provider;
  provider.components.emplace();
  for (const Yaml& part : value["parts"].members()) (*provider.components)[part.key] = part.texts();
  return provider;
}

Product read_product(const Vocabulary& vocabulary, const Yaml& value) {
  value.only({"about", "turn", "leads", "selects_gpu", "prefer", "parts", "layouts", "follows",
              "providers"});
  Product product{
      .name = value.key,
      .about = value["about"].text_or(""),
      .role = read_choice<Product::Role>(value["turn"], {"first", "second", "library", "last"}),
      .leads = value["leads"].flag(),
      .selects_gpu = value["selects_gpu"].flag(),
      .prefer = value["prefer"] ? std::optional(read_versions(value["prefer"])) : std::nullopt,
      .components = value["parts"].texts(),
      .has_layouts = value["layouts"].flag(),
      .follows = value["follows"].text_or(""),
      .providers = {}};
  for (const Yaml& provider : value.need("providers").list()) {
    product.providers.push_back(read_provider(vocabulary, provider));
  }
  return product;
}

/// A release replaces an earlier one of its name. One with a single build may leave `builds` out.
void add_release(const std::string& product, const Yaml& release, std::vector<Build>& builds) {
  const Strings keys{"date",     "python",  "builds", "platform", "package", "label",
                     "standard", "bundled", "cuda",   "cudnn",    "kernels", "ptx"};
  const VersionRange versions = read_versions(
      {.kind = Yaml::Kind::Text, .scalar = release.only(keys).key, .where = release.key_where});
  const auto is_this = [&](const Build& build) {
    return build.product == product && build.versions.text() == versions.text();
  };
  const std::ptrdiff_t place = std::ranges::find_if(builds, is_this) - builds.begin();
  std::erase_if(builds, is_this);
  std::vector<Build> own;
  for (const Yaml& build : release["builds"] ? release["builds"].children : release.list()) {
    build.only(keys);
    const auto field = [&](const char* key) -> const Yaml& {
      return build[key] ? build[key] : release[key];
    };
    own.push_back(
        {.product = product,
         .versions = versions,
         .date = field("date").text_or(""),
         .python = field("python").text_or(""),
         .platforms = {field("platform") ? field("platform").texts() : Strings{kX86Platforms}},
         .package = field("package").text_or(""),
         .label = field("label").text_or(""),
         .standard = field("standard").flag() || !field("label"),
         .bundled = field("bundled").flag(),
         .cuda = field("cuda").text_or(release.key),
         .cudnn = field("cudnn").text_or(""),
         .kernels = field("kernels").texts(),
         .ptx = field("ptx").text_or("")});
  }
  builds.insert(builds.begin() + place, own.begin(), own.end());
}

std::vector<NamedVersions> read_named_versions(const Yaml& map) {
  std::vector<NamedVersions> result;
  for (const Yaml& member : map.members()) result.push_back({member.key, read_versions(member)});
  return result;
}

std::vector<NamedVersions> read_conditions(const Yaml& value) {
  if (value.need("when").members().empty())
    fail_at(value.where, "`when` names nothing", "write it as {tensorflow: 1.3}");
  return read_named_versions(value["when"]);
}

CatalogRule read_rule(const Vocabulary& vocabulary, const Yaml& value) {
  value.only({"when",  "unless", "from",  "device", "platform", "part",           "need",
              "limit", "prefer", "with",  "gpu",    "driver",   "driver_version", "always",
              "warn",  "env",    "loads", "opens",  "folders",  "kernels",        "reason"});
  return {.name = value.key,
          .when = read_conditions(value),
          .unless = value["unless"].texts(),
          .from = vocabulary.read_source(value["from"]),
          .device = read_device(value["device"]),
          .platforms = read_platforms(value["platform"]),
          .component = value["part"].text_or(""),
          .need = read_named_versions(value["need"]),
          .limit = read_named_versions(value["limit"]),
          .prefer = read_named_versions(value["prefer"]),
          .with = value["with"].texts(),
          .gpu = read_versions(value["gpu"]),
          .driver = read_versions(value["driver"]),
          .driver_version = read_versions(value["driver_version"]),
          .always = value["always"].flag(),
          .warn = value["warn"].flag(),
          .env = read_env(value["env"]),
          .loading = {value["loads"].texts(), value["opens"].texts(), value["folders"].texts(),
                      value["kernels"].texts()},
          .reason = value["loads"] || value["opens"] || value["kernels"]
                        ? value["reason"].text_or("")
                        : value.need("reason").text()};
}

Symptom read_symptom(const Yaml& value) {
  value.only({"shows", "checks", "remedy", "busy"});
  return {value.key, value.need("shows").texts(), value["checks"].text_or(""),
          value.need("remedy").text(),
          read_choice<Symptom::Busy>(value["busy"], {"never", "always", "if_crowded"})};
}

CatalogCheck read_catalog_check(const Yaml& value) {
  value.only({"when", "run", "expect", "timeout", "gpu", "only_if_named"});
  // A site's catalog from 0.2 has no `gpu`, and says it by the name.
  const bool needs_gpu = value["gpu"] ? value["gpu"].flag() : value.key.starts_with("cuda");
  return {value.need("when").text(), read_check(value, value.key), needs_gpu,
          value["only_if_named"].flag()};
}

MakerIndex read_index(const Yaml& value) {
  value.only({"projects", "page", "builds_of", "cpu_label", "for_any_build", "archives"});
  MakerIndex index{value.key,
                   value.need("projects").texts(),
                   value.need("page").text(),
                   value["builds_of"].text_or(""),
                   value["cpu_label"].text_or(""),
                   {},
                   value["archives"].texts()};
  for (const Yaml& project : value["for_any_build"].members())
    index.for_any_build[project.key] = read_versions(project);
  return index;
}

Alternative read_alternative(const Yaml& value) {
  value.only({"when", "gpu", "platform", "line"});
  return {value.key, read_conditions(value)[0], read_versions(value["gpu"]),
          read_platforms(value["platform"]), value.need("line").text()};
}

Repair read_repair(const Yaml& value) {
  value.only({"projects", "versions", "requirement", "marker", "reason"});
  return {value.key,
          value.need("projects").texts(),
          read_versions(value["versions"]),
          value.need("requirement").text(),
          value.need("marker").text(),
          value.need("reason").text()};
}

Licence read_licence(const Yaml& value) {
  value.only({"url", "packages"});
  return {value.key, value.need("url").text(), value.need("packages").texts()};
}

template <class Item, class Read>
void put_named(std::vector<Item>& items, const Yaml& section, Read read) {
  for (const Yaml& value : section.members()) {
    const auto earlier = std::ranges::find(items, value.key, &Item::name);
    (earlier == items.end() ? items.emplace_back() : *earlier) = read(value);
  }
}

}  // namespace

Device read_device(const Yaml& value) {
  return read_choice<Device>(value, {"any", "cpu", "gpu"});
}

PlatformSet read_platforms(const Yaml& value) {
  return value ? PlatformSet{value.texts()} : PlatformSet{};
}

void Catalog::add(const Vocabulary& vocabulary, const Yaml& root) {
  if (root.need("catalog").number() > kCatalogVersion) {
    fail_at(root["catalog"].where, "this catalog is for a newer tfprov", "upgrade tfprov");
  }
  root.only(
      concatenated({{"catalog",      "components", "releases",        "indexes",   "rules",
                     "alternatives", "repairs",    "licences",        "scripts",   "checks",
                     "benchmarks",   "symptoms",   "caches",          "dates",     "sites",
                     "gpus",         "drivers",    "windows_drivers", "jit_env",   "libraries",
                     "installers",   "keep_fresh", "stand_ins",       "gpu_words", "check_env"},
                    vocabulary.catalog_keys}));
  put_named(products, root["components"],
            [&](const Yaml& value) { return read_product(vocabulary, value); });
  put_named(indexes, root["indexes"], read_index);
  put_named(rules, root["rules"], [&](const Yaml& value) { return read_rule(vocabulary, value); });
  put_named(alternatives, root["alternatives"], read_alternative);
  put_named(repairs, root["repairs"], read_repair);
  put_named(licences, root["licences"], read_licence);
  for (const Yaml& product : root["releases"].members()) {
    for (const Yaml& release : product.members()) add_release(product.key, release, builds);
  }
  put_named(symptoms, root["symptoms"], read_symptom);
  for (const Yaml& value : root["checks"].members()) checks.push_back(read_catalog_check(value));
  for (const Yaml& value : root["benchmarks"].members())
    benchmarks.push_back(read_catalog_check(value));
  for (const Yaml& project : root["dates"].members()) {
    for (const Yaml& release : project.members()) dates[project.key][release.key] = release.text();
  }
  for (const Yaml& site : root["sites"].members()) sites[site.key] = site.text();
  for (const Yaml& capability : root["gpus"].members()) {
    for (const std::string& name : capability.texts()) gpus[name] = capability.key;
  }
  for (const Yaml& value : root["drivers"].members())
    drivers.push_back({Platform::System::Linux, value.text(), value.key});
  for (const Yaml& value : root["windows_drivers"].members())
    drivers.push_back({Platform::System::Windows, value.text(), value.key});
  gpu_series.append_range(root["gpu_words"].only({"series", "details"})["series"].texts());
  gpu_details.append_range(root["gpu_words"]["details"].texts());
  check_env.append_range(read_env(root["check_env"]));
  if (root["jit_env"]) jit_env = read_env(root["jit_env"]);
  const Yaml& libraries = root["libraries"].only(
      {"folders", "files", "driver", "system", "remedies", "packages", "unversioned"});
  for (const Yaml& opener : libraries["unversioned"].members()) {
    for (const Yaml& name : opener.members()) unversioned[opener.key][name.key] = name.texts();
  }
  for (const Yaml& package : libraries["packages"].members())
    library_packages[package.key] = package.text();
  keep_fresh.append_range(root["keep_fresh"].texts());
  for (const Yaml& project : root["stand_ins"].members())
    stand_ins.emplace_back(project.key, project.texts());
  driver_libraries.append_range(libraries["driver"].texts());
  system_libraries.append_range(libraries["system"].texts());
  for (const Yaml& remedy : libraries["remedies"].members())
    library_remedies[remedy.key] = remedy.text();
  caches.append_range(root["caches"].texts());
  library_folders.append_range(libraries["folders"].texts());
  library_files.append_range(libraries["files"].texts());
  for (const Yaml& value : root["installers"].members())
    installers[lower(value.key)] = InstallerEntry::read(value, lower(value.key));
  for (const Vocabulary::Reader& read : vocabulary.catalog_readers) read(root, sections);
}

Catalog load_catalog(const Vocabulary& vocabulary, const std::optional<Path>& site_folder) {
  Catalog catalog;
  catalog.release_source = vocabulary.release_source;
  catalog.place_source = vocabulary.place_source;
  for (EmbeddedFile file : embedded_files()) {
    if (file.path.starts_with("manifests/")) catalog.add(vocabulary, Yaml::unpack(file.text));
  }
  if (!site_folder) return catalog;
  if (!fs::is_directory(*site_folder)) {
    fail_at({site_folder->string()}, "there is no such folder",
            "correct TFPROV_CATALOG, or unset it");
  }
  for (const Path& file : list_folder(*site_folder)) {
    if (file.extension() == ".yaml")
      catalog.add(vocabulary, Yaml::parse(read_file(file), file.string()));
  }
  return catalog;
}

}  // namespace tfprov
