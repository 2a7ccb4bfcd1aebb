#include "engine/pipeline/stages.hpp"

namespace tfprov {
namespace {

template <class Plugin, class Factories, class... Arguments>
std::vector<std::unique_ptr<Plugin>> make_each(const Factories& factories,
                                               const Arguments&... arguments) {
  std::vector<std::unique_ptr<Plugin>> plugins;
  for (const auto& make : factories) plugins.push_back(make(arguments...));
  return plugins;
}

}  // namespace

Stages::Stages(Request request, const Registry& registry, const Services& services)
    : request(std::move(request)),
      progress(services.progress),
      runtime(*registry.runtime),
      plugins(make_each<PackagePlugin>(registry.packages, this->request, services)),
      outside(make_each<Outside>(registry.outside, this->request, services, runtime)),
      supplier(this->request.compatibility(), plugins,
               {this->request.manifest.path, plugins, services.fetcher, services.store, progress},
               services.store, progress),
      generations(this->request.catalog, plugins, supplier, services.store, progress),
      checker(this->request.catalog, registry.verifiers, runtime, services.store, services.machine,
              progress),
      planner(this->request, plugins, outside, checker, services.fetcher, services.store) {}

}  // namespace tfprov
