#include "plugins/imports/verifier.hpp"

#include <algorithm>

#include "plugins/conda/index.hpp"
#include "plugins/imports/importer.hpp"
#include "plugins/imports/memory.hpp"
#include "plugins/imports/overlaps.hpp"
#include "plugins/imports/traceback.hpp"

namespace tfprov::imports {
namespace {

/// Whether it is a Python library that none of the catalog's checks imports.
bool needs_a_check(const std::string& name, const Catalog& catalog,
                   const std::vector<LockedPackage>& packages, bool is_foreign) {
  const auto imports_it = [&](const CatalogCheck& check) {
    const LockedPackage* package = check.needs_gpu ? nullptr : catalog.find(check.when, packages);
    return package != nullptr && package->name == name;
  };
  const auto package = std::ranges::find(packages, name, &LockedPackage::name);
  // A project that no package is named after is one that conda installs under another name.
  const bool is_library =
      is_foreign || (package == packages.end()
                         ? catalog.product(name) == nullptr
                         : package->source == "pypi" || (package->source == "conda" &&
                                                         conda::needs_python(package->depends)));
  return is_library && std::ranges::none_of(catalog.checks, imports_it);
}

class ImportVerifier final : public Verifier {
 public:
  std::vector<Check> checks(const Compatibility& compatibility,
                            const std::vector<LockedPackage>& packages, const ImportSpec& imports,
                            bool is_foreign) const override {
    Strings names;
    for (const std::string& name : imports.packages) {
      if (!imports.skips(name) && needs_a_check(name, compatibility.catalog, packages, is_foreign))
        names.push_back(name);
    }
    std::vector<Check> checks;
    if (std::ranges::count(packages, "pypi", &LockedPackage::source) > 2)
      checks.push_back({"modules", CheckKind::Libraries, "1", check_overlaps});
    const auto importer = std::make_shared<Importer>(names, imports.modules);
    size_t number = 0;
    for (const std::string& name : concatenated({names, imports.modules})) {
      checks.push_back({"import " + name, CheckKind::Import,
                        number < names.size() ? "package" : "module",
                        [importer, number](const CheckContext& context) {
                          return importer->verdict(number, context);
                        }});
      ++number;
    }
    return checks;
  }

  std::unique_ptr<CheckMemory> memory(const CheckContext& context,
                                      const Path& folder) const override {
    return make_memory(context, folder);
  }

  Clues read_failure(const CheckContext& context, const std::string& output) const override {
    python::Inventory inventory(context.subject, context.packages);
    return read_clues(Traceback::parse(output), context, inventory, {});
  }
};

}  // namespace

void register_plugin(Registry& registry) {
  registry.verifiers.push_back(std::make_unique<ImportVerifier>());
}

}  // namespace tfprov::imports
