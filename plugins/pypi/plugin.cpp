#include "plugins/pypi/plugin.hpp"

#include <set>

#include <fmt/core.h>

#include "base/json.hpp"
#include "cache/hash.hpp"
#include "cache/unpack.hpp"
#include "cache/url.hpp"
#include "engine/stack/generation.hpp"
#include "plugins/clients/routes.hpp"
#include "plugins/pypi/build.hpp"
#include "plugins/pypi/build_variables.hpp"
#include "plugins/pypi/folder.hpp"
#include "plugins/pypi/source.hpp"
#include "plugins/pypi/wheel.hpp"
#include "plugins/python/foreign.hpp"
#include "plugins/python/python.hpp"
#include "plugins/python/runtime.hpp"

namespace tfprov::pypi {
namespace {

/// A conda package can install a project under a name that nothing led the solver to.
void require_one_provider(const std::vector<const StoredPackage*>& wheels, const Layout& layout) {
  const std::string site =
      python::interpreter(layout, wheels[0]->package.label()).site_packages + "/";
  std::map<std::string, std::string> owners;
  const auto& placements = layout.placements();
  for (auto next = placements.lower_bound(site);
       next != placements.end() && next->first.starts_with(site); ++next) {
    const std::string project =
        project_of_entry(cut(std::string_view(next->first).substr(site.size()), "/").first);
    if (!project.empty()) owners.emplace(project, next->second.owner);
  }
  for (const StoredPackage* wheel : wheels) {
    const auto owner = owners.find(wheel->package.name);
    if (owner == owners.end()) continue;
    throw Error(
        {.code = ErrorCode::Usage,
         .what = fmt::format("{} would be installed twice", owner->first),
         .cause = fmt::format("the conda package {} has it too, under another name", owner->second),
         .remedy = fmt::format("add `provides: {{{}: [{}]}}` to the manifest",
                               cut(owner->second, " ").first, owner->first)});
  }
}

class PypiPlugin final : public PackagePlugin {
 public:
  PypiPlugin(const Request& request, const Fetcher& fetcher, const Store& store, Progress& progress)
      : request_(request),
        fetcher_(fetcher),
        index_fetcher_(fetcher.through(clients::pip_route)),
        store_(store),
        progress_(progress),
        projects_(request, fetcher, index_fetcher_, store, progress),
        builder_(request, fetcher, progress, projects_) {}

  std::string name() const override { return kSource; }

  Strings requested() override {
    Strings lines;
    if (settings_of(request_.manifest).prereleases) lines.emplace_back("prereleases");
    for (const BuildSettings& build : settings_of(request_.manifest).builds) {
      // Its variables are compared one by one. That it has any rules out a maker's wheel.
      if (changes_the_result(build_facts(request_.catalog), build))
        lines.emplace_back(
            trim(fmt::format("build: {} {}", build.package, join(build.requirements, ", "))));
    }
    for (const auto& bound : settings_of(request_.manifest).project_indexes)
      lines.push_back("bound: " + fold_name(bound.first));
    for (const Written& written : settings_of(request_.manifest).entries) {
      const Entry entry = Entry::parse(written, request_.manifest.folder());
      lines.push_back("pip: " + (entry.direct ? describe(entry, *entry.direct) : written.text));
    }
    return lines;
  }

  bool reads_local_files() override {
    return std::ranges::any_of(settings_of(request_.manifest).entries, [&](const Written& written) {
      const std::optional<Direct> direct = Entry::parse(written, request_.manifest.folder()).direct;
      return direct && local_path(direct->url);
    });
  }

  std::unique_ptr<Source> source(const SourceQuery& query) override {
    return make_source(request_, progress_, projects_, query);
  }

  std::vector<Written> entries() override { return settings_of(request_.manifest).entries; }

  std::string name_of(const Written& written) override {
    const Entry entry = Entry::parse(written, request_.manifest.folder());
    return entry.direct && entry.requirement.name.empty() ? entry.direct->origin
                                                          : entry.requirement.name;
  }

  std::optional<std::string> incompatibility(const LockedPackage& package) override {
    const std::optional<WheelName> wheel = WheelName::parse(package.file);
    if (!wheel || !python_fits(*wheel, request_.target).empty()) return std::nullopt;
    return "needs a newer glibc than " + request_.target.glibc;
  }

  std::string address(const LockedPackage& package) override {
    return package.origin.empty() ? projects_.index().file(package).url()
                                  : direct_of(request_.manifest, package).url;
  }

  std::unique_ptr<ByteStream> open(const LockedPackage& package) override {
    if (!package.origin.empty()) {
      const std::string url =
          archive_url(request_.manifest, fetcher_, direct_of(request_.manifest, package).url);
      return fetcher_.open({.url = url, .sha256 = package.sha256}).body;
    }
    const IndexFile& file = projects_.index().file(package);
    return (file.site_page.empty() ? index_fetcher_ : fetcher_)
        .open({.url = file.url(), .sha256 = package.sha256})
        .body;
  }

  FileList unpack(const LockedPackage& package, ByteStream& bytes, const Path& folder) override {
    if (!package.from_source) return unpack_wheel(package.file, bytes, folder, progress_);
    Unpacker unpacker(folder, package.file, bytes);
    unpacker.add_archive(unpacker.archive());
    return unpacker.finish();
  }

  Builder* builder() override { return &builder_; }

  void lay_out(const std::vector<const StoredPackage*>& packages, Layout& layout) override {
    require_one_provider(packages, layout);
    for (const StoredPackage* stored : packages)
      lay_out_wheel(*stored, direct_url(stored->package, layout), layout);
    python::place_kernel(layout);
  }

  /// A stack that has nvcc compiles for the target, even where that is not this machine.
  std::vector<EnvEdit> environment(const Solution& solution) override {
    const StackEntry* cuda = request_.manifest.entry("cuda");
    const auto is_nvcc = [](const Written& component) { return lower(component.text) == "nvcc"; };
    if (cuda == nullptr || std::ranges::none_of(cuda->components, is_nvcc) ||
        request_.target.gpus.empty())
      return {};
    std::vector<EnvEdit> edits =
        architecture_variables(build_facts(request_.catalog), capabilities_for(request_, solution));
    std::erase_if(edits, [&](const EnvEdit& edit) {
      return edit.name != "TORCH_CUDA_ARCH_LIST" ||
             request_.catalog.find("pytorch", solution.packages) == nullptr;
    });
    return edits;
  }

  std::vector<HandInstalled> installed_by_hand(const GenerationPaths& paths,
                                               const FileList& files) override {
    const std::string site = python::runtime().package_folder(paths.prefix) + "/";
    std::set<std::string> listed;  // The `.dist-info` and `.egg-info` entries that tfprov made.
    std::set<std::string> present;
    for (const FileRecord& file : files) {
      std::string_view path = file.path;
      if (!consume(path, site)) continue;
      if (const std::string_view entry = cut(path, "/").first;
          entry.ends_with("-info") || entry.ends_with(".egg-link"))
        listed.emplace(entry);
    }
    for (const Path& entry : glob(paths.prefix, site + "*"))
      present.insert(entry.filename().string());

    std::set<std::string> own_projects;
    for (const std::string& entry : listed) own_projects.insert(project_of_entry(entry));
    std::vector<HandInstalled> found;
    for (const std::string& entry : present) {
      const auto [name, version] = python::read_info_name(entry);
      if (!name.empty() && !listed.contains(entry))
        found.push_back({kSource, name, version, own_projects.contains(name)});
    }
    for (const FileRecord& file : files) {
      // An install script may have deleted it, and then it is disposable.
      if (file.disposable || !file.path.ends_with(".dist-info/METADATA") ||
          !file.path.starts_with(site))
        continue;
      const std::string entry(cut(std::string_view(file.path).substr(site.size()), "/").first);
      const auto [name, version] = python::read_info_name(entry);
      if (!name.empty() && !present.contains(entry) &&
          !std::ranges::contains(found, name, &HandInstalled::name))
        found.push_back({kSource, name, version, true, true});
    }
    return found;
  }

 private:
  /// With a digest of what is local, so that the lock is out of date when that changes.
  std::string describe(const Entry& entry, const Direct& direct) const {
    const Requirement& requirement = entry.requirement;
    const std::optional<Path> path =
        direct.kind == Direct::Kind::Git ? std::nullopt : local_path(direct.url);
    Strings parts{direct.editable ? "-e" : "",
                  requirement.name,
                  join(requirement.extras, ","),
                  direct.origin,
                  direct.subdirectory,
                  requirement.marker ? requirement.marker->text() : "",
                  !path ? direct.checksum.hex
                  : direct.kind == Direct::Kind::Folder
                      ? declaration_digest(*path / direct.subdirectory)
                      : fetcher_.local_sha256(*path)};
    std::erase(parts, "");
    return join(parts, " ");
  }

  std::string direct_url(const LockedPackage& package, const Layout& layout) const {
    if (package.origin.empty()) return "";
    const Direct direct = direct_of(request_.manifest, package);
    if (local_path(direct.url) && (layout.destination() == Layout::Destination::AnotherMachine ||
                                   package.details.has(kBundled)))
      return "";
    Json json;
    json["url"] = without_secrets(direct.url);
    if (!direct.subdirectory.empty()) json["subdirectory"] = direct.subdirectory;
    if (direct.kind == Direct::Kind::Git) {
      json["vcs_info"]["vcs"] = "git";
      json["vcs_info"]["commit_id"] = package.details.get(kCommit);
    } else if (direct.kind == Direct::Kind::Folder) {
      json["dir_info"]["editable"] = package.details.get(kEditable);
    } else {
      json["archive_info"]["hashes"]["sha256"] = package.sha256;
    }
    return to_text(json);
  }

  const Request& request_;
  const Fetcher& fetcher_;
  const Fetcher index_fetcher_;
  const Store& store_;
  Progress& progress_;
  Projects projects_;
  WheelBuilder builder_;
};

}  // namespace

void register_plugin(Registry& registry) {
  add_keys(registry.vocabulary);
  registry.packages.emplace_back([](const Request& request, const Services& services) {
    return std::make_unique<PypiPlugin>(request, services.fetcher, services.store,
                                        services.progress);
  });
}

}  // namespace tfprov::pypi
