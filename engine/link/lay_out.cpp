#include "engine/link/lay_out.hpp"

#include <fmt/core.h>

namespace tfprov {

void lay_out(const PackagePlugins& plugins, const std::vector<StoredPackage>& packages,
             Layout& layout, Progress& progress) {
  for (std::vector<Path> folders = layout.platform().program_folders(layout.prefix());
       !folders.empty(); folders.pop_back())
    layout.activation.edits.push_back({"PATH", EnvEdit::Action::Prepend, folders.back().string()});
  layout.spelled(std::string(kOwnFolder));
  for (const std::string& source : plugins.sources()) {
    std::vector<const StoredPackage*> own;
    for (const StoredPackage& package : packages) {
      if (package.package.source == source) own.push_back(&package);
    }
    if (!own.empty()) plugins.placer(source).lay_out(own, layout);
  }
  layout.settle(progress);
  for (auto next = layout.placements().lower_bound(std::string(kOwnFolder));
       next != layout.placements().end() && next->first.starts_with(kOwnFolder); ++next) {
    const auto& [path, placement] = *next;
    if (cut(path, "/").first != kOwnFolder) continue;
    refuse_package(placement.owner, fmt::format("its {} is among tfprov's own files", path));
  }
}

}  // namespace tfprov
