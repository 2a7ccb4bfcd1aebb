#include "plugins/loader/verifier.hpp"

#include "plugins/loader/image.hpp"
#include "plugins/loader/kernels.hpp"
#include "plugins/loader/libraries.hpp"
#include "plugins/loader/roots.hpp"

namespace tfprov::loader {
namespace {

class LoaderVerifier final : public Verifier {
 public:
  std::vector<Check> checks(const Compatibility& compatibility,
                            const std::vector<LockedPackage>& packages,
                            const ImportSpec& /*imports*/, bool /*is_foreign*/) const override {
    std::vector<const CatalogRule*> loading;
    std::vector<const CatalogRule*> with_kernels;
    Strings names;
    for (const CatalogRule& rule : compatibility.catalog.rules) {
      const Loading& own = rule.loading;
      if ((own.loads.empty() && own.opens.empty() && own.kernels.empty()) ||
          !compatibility.holds(rule, packages))
        continue;
      names.push_back(rule.name);
      if (!own.loads.empty() || !own.opens.empty()) loading.push_back(&rule);
      if (!own.kernels.empty() && compatibility.target.gpu_builds) with_kernels.push_back(&rule);
    }
    std::vector<Check> checks;
    const std::string definition = join(names, "\n") + compatibility.target.glibc;
    if (!loading.empty())
      checks.push_back(
          {"libraries", CheckKind::Libraries, definition,
           [loading](const CheckContext& context) { return check_libraries(context, loading); }});
    if (!with_kernels.empty())
      checks.push_back({"libraries kernels", CheckKind::Libraries, definition,
                        [with_kernels](const CheckContext& context) {
                          return check_kernels(context, with_kernels);
                        }});
    Strings compiled;
    for (const LockedPackage& package : packages) {
      if (package.details.get(kCompiledForGpu)) compiled.push_back(package.name);
    }
    if (!compiled.empty())
      checks.push_back({"compiled kernels", CheckKind::Libraries, join(compiled, "\n"),
                        [compiled](const CheckContext& context) {
                          return check_compiled_kernels(context, compiled);
                        }});
    return checks;
  }
};

}  // namespace

void register_plugin(Registry& registry) {
  registry.verifiers.push_back(std::make_unique<LoaderVerifier>());
}

std::optional<Path> find_cuda_library(const CheckContext& context, const std::string& name) {
  const Subject& subject = context.subject;
  const bool is_windows = context.compatibility.target.platform.is_windows();
  Image image(subject, context.compatibility.target.platform,
              context.compatibility.catalog.system_libraries);
  const std::vector<Path> more =
      subject.is_foreign ? expand(subject, {"${site}/nvidia/*/lib", "${site}/nvidia/*/bin",
                                            "${site}/nvidia/*/bin/x86_64", "lib"})
                         : std::vector<Path>();
  const Module* found =
      image.open(is_windows ? name + "64_*.dll" : "lib" + name + ".so.*", nullptr, more);
  if (found == nullptr || (!subject.is_foreign && !image.is_own(found->path))) return std::nullopt;
  return found->path;
}

}  // namespace tfprov::loader
