#include "engine/interfaces/package_plugin.hpp"

#include <algorithm>

namespace tfprov {

PackagePlugins::PackagePlugins(std::vector<std::unique_ptr<PackagePlugin>> plugins)
    : plugins_(std::move(plugins)) {
  for (const auto& plugin : plugins_) sources_.push_back(plugin->name());
}

Builder& PackagePlugins::builder(const std::string& source) const {
  if (Builder* found = plugin(source).builder()) return *found;
  throw Error({.what = source + " packages are not built from source",
               .remedy = "run `tfprov lock --update` to write the lock afresh"});
}

PackagePlugin& PackagePlugins::plugin(const std::string& source) const {
  const auto found = std::ranges::find(sources_, source);
  if (found != sources_.end()) return *plugins_[found - sources_.begin()];
  throw Error({.what = "this release cannot install `" + source + "` packages",
               .remedy = "upgrade tfprov"});
}

}  // namespace tfprov
