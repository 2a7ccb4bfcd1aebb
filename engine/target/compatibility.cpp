#include "engine/target/compatibility.hpp"

#include <fmt/core.h>

namespace tfprov {
namespace {

using Ground = Objection::Ground;

constexpr const char* kCuda = "cuda";

std::string kernel_rule(std::string_view product) {
  return fmt::format("{}-kernels", product);
}

/// Machine code runs on later capabilities of its own major version only.
bool has_kernels_for(const Build& build, const Gpu& gpu) {
  const std::vector<uint64_t> own = release_numbers(gpu.capability);
  return build.kernels.empty() || std::ranges::any_of(build.kernels, [&](const std::string& text) {
           const std::vector<uint64_t> built = release_numbers(text);
           return !built.empty() && !own.empty() && built[0] == own[0] && built <= own;
         });
}

void require_known(const Written& written, const Strings& known, std::string_view what) {
  if (has(known, lower(written.text))) return;
  fail_at(written.where, fmt::format("there is no {} `{}`", what, written.text),
          known.empty() ? "remove it" : suggest(written.text, known));
}

}  // namespace

std::string Objection::str() const {
  return fmt::format("{} [{}]", text, rule);
}

bool Compatibility::ignores(std::string_view rule) const {
  return std::ranges::any_of(ignored_rules,
                             [&](const Written& name) { return lower(name.text) == rule; });
}

bool Compatibility::is_in_force(const CatalogRule& rule) const {
  const StackEntry* entry = find_entry(stack, rule.when[0].name);
  const auto is_the_component = [&](const Written& component) {
    return lower(component.text) == rule.component;
  };
  return applies(rule.device, target.gpu_builds) && rule.platforms.includes(target.platform) &&
         !ignores(rule.name) &&
         (rule.component.empty() ||
          (entry != nullptr && std::ranges::any_of(entry->components, is_the_component)));
}

bool Compatibility::evaluate(const CatalogRule& rule, const Matcher& match) const {
  const std::optional<Match> first = match(rule.when[0]);
  return first && is_in_force(rule) && (rule.from.empty() || rule.from == first->from) &&
         !(rule.device == Device::Gpu && first->is_cpu_only) &&
         std::all_of(rule.when.begin() + 1, rule.when.end(),
                     [&](const NamedVersions& condition) { return match(condition).has_value(); });
}

std::optional<Compatibility::Match> Compatibility::match_in_stack(
    const NamedVersions& condition) const {
  const StackEntry* named = entry(condition.name);
  if (named == nullptr || !named->versions.within(condition.versions)) return std::nullopt;
  return Match{named->from};
}

bool Compatibility::holds(const CatalogRule& rule, const StackEntry& entry) const {
  return evaluate(rule, [&](const NamedVersions& condition) -> std::optional<Match> {
    if (condition.name != entry.name) return match_in_stack(condition);
    if (!condition.versions.meets(entry.versions)) return std::nullopt;
    return Match{entry.from.empty() ? catalog.release_source : entry.from};
  });
}

bool Compatibility::holds(const CatalogRule& rule,
                          const std::vector<LockedPackage>& packages) const {
  return evaluate(rule, [&](const NamedVersions& condition) -> std::optional<Match> {
    const LockedPackage* package = catalog.find(condition.name, packages);
    if (package == nullptr || !condition.versions.contains(package->version)) return std::nullopt;
    const Provider* provider =
        catalog.provider(package->source, package->name, package->version, target.platform);
    if (provider == nullptr) return Match{package->source};
    return Match{provider->from, provider->device == Device::Cpu};
  });
}

std::optional<Objection> Compatibility::objection(const CatalogRule& rule) const {
  const auto object = [&](Ground ground, const std::string& fact) {
    return Objection{rule.name, rule.reason + fact, ground, !rule.warn};
  };
  if (rule.always) return object(Ground::Other, "");
  for (const Gpu& gpu : target.gpus) {
    if (!rule.gpu.contains(gpu.capability))
      return object(Ground::Gpu,
                    fmt::format(", and {} has capability {}", gpu.name, gpu.capability));
  }
  if (!target.gpu_builds) return std::nullopt;
  if (!target.driver_cuda.empty() && !rule.driver.contains(target.driver_cuda)) {
    return object(Ground::Driver, ": the target's stops at CUDA " + target.driver_cuda);
  }
  if (!target.driver.empty() && !rule.driver_version.contains(target.driver)) {
    return object(Ground::Driver, ": the target's is " + target.driver);
  }
  return std::nullopt;
}

std::optional<Objection> Compatibility::kernel_objection(const Build& build) const {
  std::optional<Objection> worst;
  for (const Gpu& gpu : target.gpus) {
    if (has_kernels_for(build, gpu) || (worst && worst->refuses)) continue;
    const bool compiles =
        !build.ptx.empty() && release_numbers(build.ptx) <= release_numbers(gpu.capability);
    worst = {kernel_rule(build.product),
             fmt::format("its kernels are for capabilities {}, and {} has {}{}",
                         join(build.kernels, ", "), gpu.name, gpu.capability,
                         compiles ? ", so the driver must compile them: the first start can take "
                                    "many minutes, and only the checks can show that they work"
                                  : ""),
             Ground::Gpu,
             !compiles,
             {},
             true};
  }
  return ignores(kernel_rule(build.product)) ? std::nullopt : worst;
}

void Compatibility::add_objections_of(const CatalogRule& rule, const Build& build,
                                      std::vector<Objection>& found) const {
  const bool is_about_it = rule.when[0].name == build.product;
  // A warning about CUDA is left to the release that is chosen, which may be a later one.
  const bool is_about_its_cuda = rule.when[0].name == kCuda && (!rule.warn || is_bundled(build));
  const auto match = [&](const NamedVersions& condition) -> std::optional<Match> {
    if (condition.name == build.product)
      return condition.versions.meets(build.versions) ? std::optional(Match{catalog.release_source})
                                                      : std::nullopt;
    if (condition.name == kCuda)
      return condition.versions.contains(build.cuda) ? std::optional(Match{}) : std::nullopt;
    return match_in_stack(condition);
  };
  if (!(is_about_it || is_about_its_cuda) || !evaluate(rule, match)) return;
  if (std::optional<Objection> made = objection(rule)) {
    if (!is_about_it)
      made->text = fmt::format("it is built for CUDA {}; {}", build.cuda, made->text);
    found.push_back(std::move(*made));
  }
  for (const NamedVersions& needed : is_about_it ? rule.need : std::vector<NamedVersions>()) {
    const StackEntry* entry = find_entry(stack, needed.name);
    if (entry == nullptr || entry->versions.meets(needed.versions)) continue;
    found.push_back(
        {rule.name,
         fmt::format("it needs {} {} ({})", needed.name, needed.versions.text(), rule.reason),
         Ground::Manifest, true, needed});
  }
}

std::optional<Objection> Compatibility::entry_objection(const Build& build) const {
  const std::string rule = build.product + "-cuda";
  if (ignores(rule) || (is_bundled(build) && !cuda_is_for(build.product))) return std::nullopt;
  for (const auto& [name, version] :
       {std::pair(kCuda, build.cuda), std::pair("cudnn", build.cudnn)}) {
    // A labelled build pins its CUDA; any other takes later releases of the same major one.
    const auto own = VersionRange::parse(
        build.label.empty() || name != kCuda ? cut(version, ".").first : version);
    const StackEntry* entry = find_entry(stack, name);
    if (entry == nullptr || !own || own->meets(entry->versions)) continue;
    return Objection{rule,
                     fmt::format("it is built for {} {}", name, version),
                     Ground::Manifest,
                     true,
                     {name, *own}};
  }
  return std::nullopt;
}

std::vector<Objection> Compatibility::objections(const Build& build) const {
  std::vector<Objection> found;
  if (!target.gpu_builds) return found;
  for (const CatalogRule& rule : catalog.rules) add_objections_of(rule, build, found);
  if (std::optional<Objection> made = kernel_objection(build)) found.push_back(std::move(*made));

  if (build.product != kCuda && !std::ranges::count(found, Ground::Manifest, &Objection::ground)) {
    if (std::optional<Objection> made = entry_objection(build)) found.push_back(std::move(*made));
  }
  std::ranges::stable_sort(found, std::greater(), &Objection::refuses);
  return found;
}

std::optional<Objection> Compatibility::refusal(const Build& build) const {
  std::vector<Objection> found = objections(build);
  if (found.empty() || !found[0].refuses) return std::nullopt;
  return std::move(found[0]);
}

std::vector<Objection> Compatibility::objections(const std::vector<LockedPackage>& packages) const {
  std::vector<Objection> found;
  const auto add = [&](Objection made, const std::string& name) {
    const LockedPackage* package = catalog.find(name, packages);
    if (package == nullptr || std::ranges::contains(found, made.rule, &Objection::rule)) return;
    made.text = fmt::format("{} {}: {}", name, package->version, made.text);
    found.push_back(std::move(made));
  };
  for (const CatalogRule& rule : catalog.rules) {
    std::optional<Objection> made = objection(rule);
    if (made && holds(rule, packages)) add(std::move(*made), rule.when[0].name);
  }
  for (const Product& product : catalog.products) {
    const bool is_installed = catalog.find(product.name, packages) != nullptr;
    const Build* build =
        is_installed ? catalog.build_of(product.name, packages, target.platform) : nullptr;
    if (build == nullptr) continue;
    for (Objection& made : objections(*build)) add(std::move(made), product.name);
  }
  return found;
}

std::vector<const Build*> Compatibility::builds(std::string_view product,
                                                const VersionRange& versions) const {
  std::vector<const Build*> found;
  for (const Build& build : catalog.builds) {
    if (build.product == product && build.platforms.includes(target.platform) &&
        build.versions.meets(versions) && glob_match(versions.label().value_or("*"), build.label))
      found.push_back(&build);
  }
  return found;
}

const Build* Compatibility::best_build(std::string_view product, const VersionRange& versions,
                                       const VersionRange& also) const {
  std::vector<const Build*> all = builds(product, versions);
  std::ranges::reverse(all);
  const Build* best = nullptr;
  for (const Build* next : all) {
    const Build& build = *next;
    if (best != nullptr && best->versions.text() != build.versions.text()) break;
    if (!build.versions.meets(also) || refusal(build)) continue;
    if (best == nullptr || (is_standard(build) && !is_standard(*best))) best = &build;
  }
  return best;
}

bool Compatibility::is_standard(const Build& build) const {
  return build.standard && (build.label.empty() || !target.platform.is_windows());
}

bool Compatibility::is_bundled(const Build& build) const {
  return build.bundled || (target.platform.is_windows() && !build.label.empty());
}

bool Compatibility::cuda_is_for(std::string_view product) const {
  return find_entry(stack, product) != nullptr &&
         std::ranges::none_of(stack, [&](const StackEntry& other) {
           return other.name != product && other.name != kCuda && !builds(other.name).empty();
         });
}

bool Compatibility::wants_usual_components(const std::string& product) const {
  const StackEntry* entry = find_entry(stack, product);
  return entry == nullptr || entry->components.empty() ||
         std::ranges::any_of(catalog.rules, [&](const CatalogRule& rule) {
           return find_entry(stack, rule.when[0].name) != nullptr &&
                  std::ranges::contains(rule.need, product, &NamedVersions::name);
         });
}

std::vector<EnvEdit> Compatibility::environment(const std::vector<LockedPackage>& packages) const {
  std::vector<EnvEdit> edits;
  const auto add = [&](const std::vector<EnvEdit>& more) {
    for (const EnvEdit& edit : more) {
      if (!has(edits, edit)) edits.push_back(edit);
    }
  };
  const std::vector<Objection> made = objections(packages);
  for (const Objection& objection : made) {
    if (objection.lacks_kernels) add(catalog.jit_env);
  }
  for (const CatalogRule& rule : catalog.rules) {
    const auto is_installed = [&](const std::string& name) {
      return catalog.find(name, packages) != nullptr;
    };
    if (std::ranges::any_of(rule.unless, is_installed)) continue;
    if (rule.warn ? std::ranges::contains(made, rule.name, &Objection::rule)
                  : !rule.env.empty() && holds(rule, packages))
      add(rule.env);
  }
  return edits;
}

void check_names(const Compatibility& compatibility, const Manifest& manifest) {
  const Catalog& catalog = compatibility.catalog;
  Strings rules;
  for (const CatalogRule& rule : catalog.rules) rules.push_back(rule.name);
  for (const Repair& repair : catalog.repairs) rules.push_back(repair.name);
  for (const Product& product : catalog.products) {
    if (!compatibility.builds(product.name).empty())
      rules.insert(rules.end(), {kernel_rule(product.name), product.name + "-cuda"});
  }
  for (const Written& name : manifest.ignored_rules) require_known(name, rules, "rule");

  Strings sites;
  for (const auto& site : catalog.sites) sites.push_back(site.first);
  for (const auto& [name, mirror] : manifest.sites)
    require_known({name, mirror.where}, sites, "site");

  for (const StackEntry& entry : manifest.stack) {
    const Product& product = catalog.product(entry);
    for (const Written& component : entry.components)
      require_known(component, product.components, entry.name + " component");
    if (!entry.layout.empty() && !product.has_layouts)
      fail_at(entry.where, entry.name + " has no `layout`", "remove it");
    if (entry.place && !product.selects_gpu) {
      fail_at(entry.place.value().where, entry.name + " cannot be taken from a folder or file",
              "use `from: conda` or `from: pip`, or list the file under `pip`");
    }
  }
}

}  // namespace tfprov
