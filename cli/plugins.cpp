#include "cli/plugins.hpp"

#include "plugins/archive/plugin.hpp"
#include "plugins/conda/plugin.hpp"
#include "plugins/env/login.hpp"
#include "plugins/exchange/import_facts.hpp"
#include "plugins/imports/verifier.hpp"
#include "plugins/installers/installers.hpp"
#include "plugins/loader/verifier.hpp"
#include "plugins/nvidia/plugin.hpp"
#include "plugins/probe/verifier.hpp"
#include "plugins/pypi/plugin.hpp"
#include "plugins/python/runtime.hpp"

namespace tfprov::cli {

const Registry& registry() {
  static const Registry kRegistry = [] {
    // Packages are laid out, checks are run and the machine is changed in this order.
    Registry registry;
    python::register_plugin(registry);
    conda::register_plugin(registry);
    pypi::register_plugin(registry);
    nvidia::register_plugin(registry);
    archives::register_plugin(registry);
    loader::register_plugin(registry);
    imports::register_plugin(registry);
    probe::register_plugin(registry);
    installers::register_plugin(registry);
    env::register_plugin(registry);
    exchange::register_plugin(registry);
    return registry;
  }();
  return kRegistry;
}

}  // namespace tfprov::cli
