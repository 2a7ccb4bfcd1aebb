#include "engine/manifest/manifest.hpp"

#include <chrono>

#include <fmt/core.h>

#include "base/yaml.hpp"
#include "engine/values/day.hpp"

namespace tfprov {
namespace {

constexpr uint64_t kMostManifestBytes = 1 << 20;

std::optional<Written> read_written(const Yaml& value) {
  if (!value) return std::nullopt;
  return Written{std::string(trim(value.text())), value.where};
}

std::string read_manifest_text(const Path& path) {
  const Location file{path.string()};
  if (!fs::is_regular_file(path)) {
    fail_at(file, fs::exists(path) ? "this is not a file" : "there is no such file",
            "give the path of a manifest, such as stack.yaml");
  }
  if (fs::file_size(path) > kMostManifestBytes)
    fail_at(file, "this is too large for a manifest", "keep it under 1 MiB");
  return read_file(path);
}

Yaml parse_root(const Path& path, const std::string& text) {
  if (const std::optional<int> line = merge_marker_line(text)) {
    fail_at({path.string(), *line, 1}, "the manifest has the markers of a merge conflict",
            "keep the lines that you want, and delete the markers");
  }
  return Yaml::parse(text, path.string());
}

Strings read_imports(const Yaml& section) {
  Strings imports;
  for (const Written& entry : read_entries(section)) {
    const auto [module, name] = cut(entry.text, ":");
    const auto is_name = [](std::string_view part) {
      return is_word(part, "_") && !is_digit(part[0]);
    };
    if (!std::ranges::all_of(split(module, '.'), is_name) ||
        (has(entry.text, ':') && !is_name(name)))
      fail_at(entry.where, fmt::format("`{}` cannot be imported", entry.text),
              R"(write a module, as in cv2, or a name in one, as in "scipy.misc:imread")");
    imports.push_back(entry.text);
  }
  return imports;
}

bool read_prefers_newest(const Yaml& value) {
  if (value && lower(value.text()) != "newest")
    fail_at(value.where, fmt::format("there is no `prefer: {}`", value.text()),
            "write `prefer: newest`, or leave it out");
  return static_cast<bool>(value);
}

Persist read_persist(const Yaml& value) {
  const std::string name = lower(value.text_or(""));
  const Persist persist = persist_named(name);
  if (value && persist == Persist::None)
    fail_at(value.where, fmt::format("there is no `persist: {}`", name),
            suggest(name, {"user", "system"}));
  return persist;
}

void require_something_to_install(const Vocabulary& vocabulary, const Yaml& root) {
  Strings keys{"stack"};
  keys.insert(keys.end(), vocabulary.package_keys.begin(), vocabulary.package_keys.end());
  const auto has_entry = [&](const std::string& key) {
    return std::ranges::any_of(root[key].list(), [](const Yaml& entry) {
      return !entry.children.empty() || !trim(entry.scalar).empty();
    });
  };
  if (std::ranges::any_of(keys, has_entry) || has_entry("installers")) return;
  fail_at(root.where, "the manifest names nothing to install",
          fmt::format("give it one of `{}`; `tfprov init` writes a first manifest",
                      join(keys, "`, `")));
}

std::string read_name(const Yaml& value, const Path& path) {
  if (value) {
    if (!is_stack_name(value.text())) {
      fail_at(value.where, fmt::format("`{}` cannot name a stack", value.text()),
              "use letters, digits, `-`, `_` and `.`, starting with a letter or digit");
    }
    return value.text();
  }
  std::string name =
      (path.stem() == "stack" ? path.parent_path().filename() : path.stem()).string();
  std::ranges::replace_if(name, [](char c) { return !is_stack_name(std::string{'a', c}); }, '-');
  name = trim(name, "-._");
  return name.empty() ? "stack" : name;
}

StackEntry read_stack_entry(const Vocabulary& vocabulary, const Yaml& entry, const Path& folder) {
  const std::string name = lower(entry.key);
  if (entry.kind != Yaml::Kind::Map) return {name, read_versions(entry), "", entry.key_where};
  entry.only({"version", "from", "components", "layout"});
  const std::string from = entry["from"].text_or("");
  const bool is_place = !vocabulary.is_source(from) && !from.empty() &&
                        (!is_word(from, "-_") || fs::exists(folder / from));
  const std::string layout = lower(entry["layout"].text_or(""));
  if (const Strings layouts{"merged", "adjacent"}; entry["layout"] && !has(layouts, layout)) {
    fail_at(entry["layout"].where, fmt::format("there is no layout `{}`", layout),
            suggest(layout, layouts));
  }
  return {.name = name,
          .versions = read_versions(entry["version"]),
          .from = is_place ? vocabulary.place_source : vocabulary.read_source(entry["from"]),
          .where = entry.key_where,
          .place = is_place ? read_written(entry["from"]) : std::nullopt,
          .components = read_entries(entry["components"]),
          .layout = layout};
}

void read_variable(const Yaml& variable, std::vector<EnvEdit>& edits) {
  using Action = EnvEdit::Action;
  const std::string& name = variable.key;
  if (!is_word(name, "_") || is_digit(name[0])) {
    fail_at(variable.key_where, fmt::format("`{}` cannot name a variable", name),
            "use letters, digits and `_`, not starting with a digit");
  }
  if (variable.kind != Yaml::Kind::Map) {
    edits.push_back({name, variable ? Action::Set : Action::Unset, variable.text_or("")});
    return;
  }
  variable.only({"prepend", "append", "flags", "secret", "public", "from_env"});
  const Yaml& source = variable["from_env"];
  if ((variable["secret"] || variable["public"] || source) && variable.children.size() > 1) {
    fail_at(variable.where, "`secret`, `public` and `from_env` each give the whole value",
            "keep one key");
  }
  if (variable["secret"])
    edits.push_back({name, Action::Set, variable["secret"].text(), EnvEdit::Secrecy::Secret});
  if (variable["public"])
    edits.push_back({name, Action::Set, variable["public"].text(), EnvEdit::Secrecy::Public});
  if (source && !is_word(source.text(), "_"))
    fail_at(source.where, "`from_env` takes the name of a variable",
            "write it as {from_env: HF_TOKEN}");
  if (source) edits.push_back({name, Action::FromCaller, source.text()});
  for (const auto& [key, action] :
       {std::pair{"prepend", Action::Prepend}, std::pair{"append", Action::Append},
        std::pair{"flags", Action::AddFlag}}) {
    Strings values = variable[key].texts();
    // Each edit goes in front of the last, and the first one written must end up first.
    if (action == Action::Prepend) std::ranges::reverse(values);
    for (std::string& value : values) edits.push_back({name, action, std::move(value)});
  }
}

std::optional<Written> read_date(const Yaml& value) {
  std::optional<Written> date = read_written(value);
  if (!date) return date;
  if (const std::optional<Day> day = parse_day(date->text); !day || day_text(*day) != date->text) {
    fail_at(value.where, fmt::format("`{}` is not a date", date->text), "write it as 2017-10-01");
  }
  return date;
}

}  // namespace

bool is_stack_name(std::string_view name) {
  const auto is_beyond_ascii = [](char c) { return static_cast<unsigned char>(c) >= 0x80; };
  return !name.empty() && !has(std::string_view("-._"), name[0]) &&
         std::ranges::all_of(name,
                             [&](char c) { return is_beyond_ascii(c) || is_word({&c, 1}, "-._"); });
}

VersionRange read_versions(const Yaml& value) {
  const std::optional<VersionRange> range = VersionRange::parse(value.text_or("*"));
  if (!range) {
    fail_at(value.where, fmt::format("`{}` is not a version or a range", value.text()),
            R"(write it as 1.3, ">=2.4,<2.11" or "*")");
  }
  return *range;
}

std::vector<Written> read_entries(const Yaml& section) {
  std::vector<Written> entries;
  for (const Yaml& item : section.list()) {
    const std::optional<Written> entry = read_written(item);
    if (!entry || entry->text.empty()) continue;
    if (section.flow && has(std::string_view("<>=!~"), entry->text[0])) {
      fail_at(item.where, fmt::format("`{}` has no package name", entry->text),
              "inside [ ], a comma ends an entry: put the whole entry in quotes");
    }
    entries.push_back(*entry);
  }
  return entries;
}

std::vector<EnvEdit> read_env(const Yaml& variables) {
  std::vector<EnvEdit> edits;
  for (const Yaml& variable : variables.members()) read_variable(variable, edits);
  return edits;
}

bool EnvEdit::holds_secret() const {
  return !is_deferred() &&
         (secrecy == Secrecy::Secret || (secrecy == Secrecy::ByItsLooks && is_secret(name, value)));
}

Secrets Manifest::secrets() const {
  Secrets secrets;
  for (const EnvEdit& edit : env) {
    if (edit.holds_secret()) secrets.add(edit.value);
    if (edit.action == EnvEdit::Action::FromCaller)
      secrets.add(environment_variable(edit.value.c_str()).value_or(""));
  }
  return secrets;
}

Path Manifest::lock_path() const {
  return lock_path_of(path);
}

Path lock_path_of(const Path& manifest) {
  return Path(manifest).replace_extension(".lock");
}

const StackEntry* find_entry(std::span<const StackEntry> stack, std::string_view name) {
  const auto found = std::ranges::find(stack, name, &StackEntry::name);
  return found == stack.end() ? nullptr : &*found;
}

CommandCheck read_check(const Yaml& value, std::string name) {
  constexpr uint64_t kDefaultSeconds = 600;
  const Yaml& run = value.need("run");
  if (run.kind != Yaml::Kind::List || run.children.empty()) {
    fail_at(run.where, "`run` must list a program and its arguments",
            R"(write it as [python, -c, "import keras"]; no shell reads it)");
  }
  return {.name = std::move(name),
          .run = run.texts(),
          .expect = value["expect"].text_or(""),
          .timeout_seconds = value["timeout"] ? value["timeout"].number() : kDefaultSeconds};
}

Path manifest_path(const Path& path) {
  return fs::weakly_canonical(fs::absolute(path).parent_path()) / path.filename();
}

Manifest parse_manifest(const Vocabulary& vocabulary, const Path& path, std::string text) {
  const Yaml root = parse_root(path, text);
  root.only(concatenated({{"name", "stack"},
                          vocabulary.package_keys,
                          {"env", "persist", "installers", "target", "as_of", "prefer", "imports",
                           "skip_imports", "overrides", "ignore_rules", "sources", "verify"},
                          vocabulary.other_keys}));
  const Yaml& sources =
      root["sources"].only(concatenated({vocabulary.source_keys, {"files", "sites"}}));
  Manifest manifest{.path = manifest_path(path), .text = std::move(text)};
  manifest.name = read_name(root["name"], manifest.path);
  for (const Yaml& entry : root["stack"].members())
    manifest.stack.push_back(read_stack_entry(vocabulary, entry, manifest.folder()));
  for (const Vocabulary::Reader& read : vocabulary.manifest_readers) read(root, manifest.sections);
  manifest.env = read_env(root["env"]);
  manifest.persist = read_persist(root["persist"]);
  for (const Yaml& entry : root["installers"].list())
    manifest.installers.push_back(InstallerEntry::read(entry, installer_name(entry)));

  const Yaml& target = root["target"].only({"platform", "gpu", "driver", "glibc"});
  manifest.target = {read_written(target["platform"]), read_entries(target["gpu"]),
                     read_written(target["driver"]), read_written(target["glibc"])};
  if (target["glibc"] && release_numbers(target["glibc"].text()).size() != 2) {
    fail_at(target["glibc"].where, "this is not a version of glibc",
            "give what `ldd --version` shows there, as in 2.28");
  }
  manifest.as_of = read_date(root["as_of"]);
  manifest.prefers_newest = read_prefers_newest(root["prefer"]);
  manifest.imports = read_imports(root["imports"]);
  for (const Written& entry : read_entries(root["skip_imports"]))
    manifest.skipped_imports.push_back(fold_name(entry.text));
  manifest.overrides = read_entries(root["overrides"]);
  manifest.ignored_rules = read_entries(root["ignore_rules"]);
  manifest.file_sources = sources["files"].texts();
  for (const Yaml& site : sources["sites"].members())
    manifest.sites[lower(site.key)] = {site.text(), site.key_where};
  for (const Yaml& check : root["verify"].list()) {
    check.only({"name", "run", "expect", "timeout"});
    const std::string name = check["name"].text_or(std::to_string(manifest.checks.size() + 1));
    manifest.checks.push_back(read_check(check, "custom " + name));
  }

  require_something_to_install(vocabulary, root);
  return manifest;
}

Manifest load_manifest(const Vocabulary& vocabulary, const Path& path) {
  return parse_manifest(vocabulary, path, read_manifest_text(path));
}

std::string read_manifest_name(const Path& path) {
  return read_name(parse_root(path, read_manifest_text(path))["name"], manifest_path(path));
}

std::vector<EnvEdit> read_manifest_env(const Path& path) {
  try {
    return read_env(Yaml::parse(read_file(path), path.string())["env"]);
  } catch (const Error&) {
    return {};
  } catch (const fs::filesystem_error& error) {
    if (is_shortage(error.code())) throw;
    return {};
  }
}

}  // namespace tfprov
