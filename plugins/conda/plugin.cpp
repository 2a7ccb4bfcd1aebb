#include "plugins/conda/plugin.hpp"

#include <fmt/core.h>

#include "plugins/clients/routes.hpp"
#include "plugins/conda/package.hpp"
#include "plugins/conda/source.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::conda {
namespace {

class CondaPlugin final : public PackagePlugin {
 public:
  CondaPlugin(const Request& request, const Fetcher& fetcher, Progress& progress)
      : request_(request),
        fetcher_(fetcher.through(clients::conda_route)),
        progress_(progress),
        index_(request, fetcher_) {}

  std::string name() const override { return kSource; }

  Strings requested() override {
    const Manifest& manifest = request_.manifest;
    Strings channels;
    for (const std::string& entry : channel_entries(manifest)) {
      if (has(channels, channel_name(entry))) {
        fail_at({manifest.path.string()},
                fmt::format("two conda channels are named `{}`", channel_name(entry)),
                "keep one: a lock tells channels apart by the last part of their address");
      }
      channels.push_back(channel_name(entry));
    }
    Strings lines{"channels: " + join(channels, ", ")};
    for (const Written& entry : settings_of(manifest).entries) {
      const std::string channel = read_spec(entry).channel;
      if (!channel.empty() && !has(channels, channel)) {
        fail_at(entry.where, fmt::format("`{}` is not one of the channels", channel),
                "add it to `sources.conda`");
      }
      lines.push_back("conda: " + entry.text);
    }
    for (const auto& [package, projects] : manifest.sections.get<python::Provides>().projects) {
      lines.push_back(fmt::format("provides: {}: {}", package, join(projects, ", ")));
    }
    return lines;
  }

  std::unique_ptr<Source> source(const SourceQuery& query) override {
    return make_source(request_, fetcher_, progress_, index_, query);
  }

  std::vector<Written> entries() override { return settings_of(request_.manifest).entries; }

  std::string name_of(const Written& entry) override { return read_spec(entry).name; }

  std::optional<std::string> incompatibility(const LockedPackage& package) override {
    return machine_incompatibility(request_.target, package);
  }

  std::string address(const LockedPackage& package) override {
    return index_.url(package.origin, package.file);
  }

  std::unique_ptr<ByteStream> open(const LockedPackage& package) override {
    return index_.open(package.origin, package.file, package.sha256);
  }

  FileList unpack(const LockedPackage& package, ByteStream& bytes, const Path& folder) override {
    return unpack_package(package, bytes, folder);
  }

  /// Python, compilers and C libraries, but no Python library: builds lock their own.
  bool serves_builds(const LockedPackage& package) override {
    return !needs_python(package.depends);
  }

  std::optional<Strings> scripts(const LockedPackage& package, const Store& store) override {
    const std::optional<StoreEntry> entry = store.peek(package.sha256);
    if (!entry) return std::nullopt;
    const std::optional<std::string> script =
        post_link_script(package, *entry, request_.target.platform);
    return script ? Strings{*script} : Strings{};
  }

  void lay_out(const std::vector<const StoredPackage*>& packages, Layout& layout) override {
    lay_out_packages(packages, layout);
  }

  void finish(Layout& layout) override { python::place_dll_folders(layout); }

 private:
  const Request& request_;
  const Fetcher fetcher_;
  Progress& progress_;
  Index index_;
};

}  // namespace

void register_plugin(Registry& registry) {
  Vocabulary& vocabulary = registry.vocabulary;
  vocabulary.sources.push_back({"conda", kSource});
  vocabulary.package_keys.emplace_back("conda");
  vocabulary.source_keys.emplace_back("conda");
  vocabulary.manifest_readers.emplace_back([](const Yaml& root, Sections& sections) {
    sections.edit<Settings>() = {read_entries(root["conda"]), root["sources"]["conda"].texts()};
  });
  registry.variables.emplace_back("CONDA_OVERRIDE_*");
  registry.packages.emplace_back([](const Request& request, const Services& services) {
    return std::make_unique<CondaPlugin>(request, services.fetcher, services.progress);
  });
}

}  // namespace tfprov::conda
