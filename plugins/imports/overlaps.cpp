#include "plugins/imports/overlaps.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include <fmt/core.h>

#include "plugins/python/installed.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::imports {
namespace {

using python::Installed;

/// An `__init__.py` this small only makes a namespace that several projects share.
constexpr uint64_t kLargestNamespaceFile = 600;

bool is_namespace_file(const Installed::File& file) {
  return file.path.ends_with("/__init__.py") && file.size <= kLargestNamespaceFile;
}

uint64_t size_of(const Installed& project) {
  uint64_t size = 0;
  for (const Installed::File& file : project.files) size += file.size;
  return size;
}

bool lies_in(const std::string& module, const Strings& tops) {
  return std::ranges::any_of(
      tops, [&](const std::string& top) { return module == top || module.starts_with(top + "."); });
}

/// Empty if the module only came along with both, as a folder of scripts does.
std::optional<Verdict> conflict(const Installed* one, const Installed* other,
                                const std::string& path, const CheckContext& context) {
  const Strings& not_libraries =
      context.compatibility.catalog.sections.get<python::ModuleFacts>().not_libraries;
  const auto main_modules = [&](const Installed* project) {
    Strings modules = python::top_modules(*project, not_libraries);
    if (!modules.empty() && fold_name(modules[0]) == project->package.name) modules.resize(1);
    return modules;
  };
  const std::string module = python::module_of(path);
  if (!lies_in(module, main_modules(one)) && !lies_in(module, main_modules(other)))
    return std::nullopt;

  Verdict verdict{
      CheckResult::Status::Failed,
      fmt::format("{} and {} both write {}, with different contents", one->package.label(),
                  other->package.label(), path),
      context.subject.is_foreign
          ? "uninstall both, then install one"
          : fmt::format(
                "keep only one of {} and {}, or choose versions of them that do not overlap",
                one->package.name, other->package.name)};
  verdict.clues.symptom = verdict.detail;
  const auto rank = [&](const Installed* project) {
    return std::pair(has(context.imports.packages, project->package.name), size_of(*project));
  };
  if (rank(other) > rank(one)) std::swap(one, other);
  for (const auto& [kept, dropped] : {std::pair(one, other), std::pair(other, one)}) {
    const Strings offered = python::top_modules(*kept, not_libraries);
    const auto is_offered = [&](const std::string& top) { return has(offered, top); };
    if (!rank(dropped).first &&
        std::ranges::all_of(python::top_modules(*dropped, not_libraries), is_offered))
      verdict.clues.faults.push_back({Fault::Kind::Duplicate, dropped->package, kept->package});
  }
  return verdict;
}

}  // namespace

Verdict check_overlaps(const CheckContext& context) {
  python::Inventory inventory(context.subject, context.packages);
  std::unordered_map<std::string_view, std::pair<const Installed*, const Installed::File*>> writers;
  std::set<std::pair<const Installed*, std::string_view>> harmless;
  size_t count = 0;
  for (const LockedPackage& package : context.packages) {
    const Installed* project = package.source == "pypi" ? inventory.find(package.name) : nullptr;
    if (project == nullptr) continue;
    ++count;
    for (const Installed::File& file : project->files) {
      const auto [earlier, is_new] = writers.try_emplace(file.path, project, &file);
      const auto [other, others_file] = earlier->second;
      if (is_new || other == project || file.digest == others_file->digest ||
          python::module_of(file.path).empty() ||
          (is_namespace_file(file) && is_namespace_file(*others_file)) ||
          !harmless.emplace(project, cut(file.path, "/").first).second)
        continue;
      if (std::optional<Verdict> verdict = conflict(other, project, file.path, context))
        return std::move(*verdict);
    }
  }
  return Verdict::passed(fmt::format("no two of {} projects write the same module", count));
}

}  // namespace tfprov::imports
