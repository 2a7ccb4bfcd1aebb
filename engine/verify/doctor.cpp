#include "engine/verify/doctor.hpp"

#include <map>

#include <fmt/core.h>

#include "engine/resolve/advice.hpp"

namespace tfprov {
namespace {

std::string minor_of(std::string_view version) {
  const std::vector<uint64_t> numbers = release_numbers(version);
  return numbers.size() < 2 ? "*" : fmt::format("{}.{}", numbers[0], numbers[1]);
}

void add_broken_limits(const Compatibility& compatibility,
                       const std::vector<LockedPackage>& packages, std::vector<Cause>& found) {
  for (const CatalogRule& rule : compatibility.catalog.rules) {
    if (!compatibility.holds(rule, packages)) continue;
    for (const auto* bounds : {&rule.need, &rule.limit, &rule.prefer}) {
      for (const NamedVersions& bound : *bounds) {
        const LockedPackage* package = compatibility.catalog.find(bound.name, packages);
        if (package == nullptr || bound.versions.contains(package->version)) continue;
        found.push_back(
            {fmt::format("{} does not suit {}: {} [{}]", package->label(),
                         compatibility.catalog.find(rule.when[0].name, packages)->label(),
                         rule.reason, rule.name),
             fmt::format("install {} {}", package->name, bound.versions.text())});
      }
    }
  }
}

void add_rivals(const Catalog& catalog, const std::vector<LockedPackage>& packages,
                std::vector<Cause>& found) {
  for (const Product& product : catalog.products) {
    Strings labels;
    for (const LockedPackage& package : packages) {
      const auto is_it = [&](const Provider& provider) {
        return provider.source == catalog.release_source &&
               provider.id() == package.source + ":" + package.name;
      };
      if (std::ranges::any_of(product.providers, is_it)) labels.push_back(package.label());
    }
    if (labels.size() > 1)
      found.push_back({fmt::format("{} are both installed, and share files", join(labels, " and ")),
                       "uninstall both, then install one"});
  }
}

/// What uninstalled and forgotten toolkits leave on the search path.
void add_leftovers(const Subject& subject, std::vector<Cause>& found) {
  const std::string variable = Platform::host().library_variable();
  const std::string list = subject.environment()[variable];
  std::map<std::string, Path> runtimes;
  Strings folders;
  for (const std::string_view entry : words(list, {&kPathListSeparator, 1})) {
    const Path folder = trim(entry, "\"");
    std::error_code unreadable;
    if (contains(lower(entry), "cuda") && !fs::exists(folder, unreadable))
      found.push_back({fmt::format("{} has {}, which does not exist", variable, folder.string()),
                       "take it off"});
    for (const Path& file :
         glob(folder, Platform::host().is_windows() ? "cudart64_*.dll" : "libcudart.so.*.*.*")) {
      if (runtimes.emplace(file.filename().string(), folder).second)
        folders.push_back(file.string());
    }
  }
  if (folders.size() < 2) return;
  found.push_back(
      {fmt::format("{} has {} versions of CUDA: {}", variable, folders.size(), join(folders, ", ")),
       "take off those that this environment does not use; the first one's cuDNN and nvcc win"});
}

std::string fix_for(const CheckResult& failure) {
  if (!failure.remedy.empty()) return failure.remedy;
  if (failure.clues.faults.empty()) return "use the manifest below";
  const Fault& fault = failure.clues.faults[0];
  if (fault.kind == Fault::Kind::Missing) return "install " + fault.package.name;
  return fmt::format("install a release of {} from the time of {}, or a later {}",
                     fault.package.name, fault.dependent.label(), fault.dependent.name);
}

std::string manifest_for(const Compatibility& compatibility, const Runtime& runtime,
                         const std::vector<LockedPackage>& packages) {
  Strings lines;
  bool keeps_interpreter = true;
  for (const Product& product : compatibility.catalog.products) {
    const LockedPackage* package = compatibility.catalog.find(product.name, packages);
    if (package == nullptr || product.selects_gpu) continue;
    const VersionRange own =
        VersionRange::parse(minor_of(package->version)).value_or(VersionRange());
    const VersionRange fitting = nearest_release(compatibility, product.name, own);
    keeps_interpreter = keeps_interpreter && fitting.text() == own.text();
    if (product.role == Product::Role::Framework) {
      lines.push_back(
          fmt::format("  {}: \"{}\"{}", product.name, fitting.text(),
                      fitting.text() == own.text()
                          ? ""
                          : fmt::format("  # {} cannot run on this machine's GPU.", own.text())));
    } else if (product.role == Product::Role::Library || (keeps_interpreter && !own.is_any())) {
      lines.push_back(fmt::format("  {}: \"{}\"", product.name,
                                  product.role == Product::Role::Library ? "*" : own.text()));
    }
  }
  return "stack:\n" +
         (lines.empty() ? fmt::format("  {}: \"*\"", runtime.name()) : join(lines, "\n")) + "\n";
}

}  // namespace

Diagnosis diagnose(const Compatibility& compatibility, const Checker& checker,
                   const GpuReport& machine, const Subject& subject,
                   const std::vector<LockedPackage>& packages, const ImportSpec& imports) {
  Diagnosis found{{}, {}, {}, manifest_for(compatibility, checker.runtime(), packages)};
  if (const std::string& problem = machine.problem; !problem.empty()) {
    found.causes.push_back(
        {"this machine has an NVIDIA GPU but no usable driver: " + problem, machine.remedy});
  }
  for (const Objection& objection : compatibility.objections(packages)) {
    const std::string fix = objection.ground == Objection::Ground::Driver
                                ? "update the driver, or use the manifest below"
                                : "use the manifest below";
    (objection.refuses ? found.causes : found.cautions)
        .push_back({objection.str(), objection.refuses ? fix : "see whether the checks pass"});
  }

  found.results = checker.examine(compatibility, packages, imports, subject);
  const auto failure =
      std::ranges::find(found.results, CheckResult::Status::Failed, &CheckResult::status);
  const bool has_failed = failure != found.results.end();
  // A missing library is certain to be a cause. A library of the wrong age only may be one.
  const bool is_certain = has_failed && failure->kind == CheckKind::Libraries;
  std::vector<Cause>& doubts = has_failed && !is_certain ? found.causes : found.cautions;
  add_rivals(compatibility.catalog, packages, doubts);
  add_broken_limits(compatibility, packages, doubts);
  add_leftovers(subject, found.cautions);
  if (has_failed)
    found.causes.push_back(
        {fmt::format("{}: {}", failure->name, failure->detail), fix_for(*failure)});
  return found;
}

}  // namespace tfprov
