#include "plugins/nvidia/plugin.hpp"

#include <fmt/core.h>

#include "plugins/nvidia/fetch.hpp"
#include "plugins/nvidia/layout.hpp"
#include "plugins/nvidia/local.hpp"
#include "plugins/nvidia/source.hpp"
#include "plugins/nvidia/toolkit.hpp"
#include "plugins/nvidia/unpack.hpp"

namespace tfprov::nvidia {
namespace {

class VendorPlugin final : public PackagePlugin {
 public:
  VendorPlugin(const Request& request, const Fetcher& fetcher, const Store& store)
      : request_(request), fetcher_(fetcher), store_(store) {}

  std::string name() const override { return kSource; }

  Strings requested() override {
    Strings lines;
    for (const char* package : {kCuda, kCudnn}) {
      const StackEntry* entry = request_.manifest.entry(package);
      if (const std::optional<Local> local = find_local(request_.manifest, package)) {
        lines.push_back(fmt::format(
            "local: {} {} {}", package, entry != nullptr && entry->place ? entry->place->text : "",
            local->libraries.empty() ? fetcher_.local_sha256(local->path) : local->version));
      }
    }
    return lines;
  }

  bool reads_local_files() override {
    return std::ranges::any_of(request_.manifest.stack,
                               [](const StackEntry& entry) { return entry.place.has_value(); });
  }

  std::unique_ptr<Source> source(const SourceQuery& query) override {
    return make_source(request_, fetcher_, facts(), query);
  }

  Strings notes(const LockedPackage& package) override {
    Strings lines;
    if (package.is_in_place())
      return {fmt::format("{} is used in place, in {}", package.label(), package.origin)};
    if (package.details.has(kUnlisted)) {
      lines.push_back(fmt::format(
          "the catalog has no SHA-256 for {}, so the lock pins the first one seen", package.file));
    }
    const bool is_here = (!package.incomplete && store_.contains(package.sha256)) ||
                         find_copy(request_.manifest, fetcher_, package);
    if (!is_here && (package.origin.empty() ||
                     (package.name == kCudnn && !package.file.ends_with("archive.tar.xz") &&
                      !package.file.ends_with("archive.zip")))) {
      lines.push_back(
          (package.origin.empty() ? "before `apply`, " : "if NVIDIA asks for a login, ") +
          replace_all(fetch_by_hand(request_.manifest, facts(), package), "\n", " "));
    }
    return lines;
  }

  std::vector<EnvEdit> environment(const Solution& solution) override {
    if (!std::ranges::contains(solution.packages, kSource, &LockedPackage::source)) return {};
    return toolkit_environment(request_, facts(), solution);
  }

  void learn_checksum(const LockedPackage& package) override {
    const std::string md5 = package.details.get(kUnlisted);
    const Download download = fetcher_.keep(*open(package), package.file,
                                            md5.empty() ? Checksum{} : Checksum{"md5", md5});
    replace_file(first_checksum_file(fetcher_, package), download.sha256, Durability::Cached);
  }

  std::unique_ptr<ByteStream> open(const LockedPackage& package) override {
    return open_download(request_, fetcher_, facts(), package);
  }

  FileList unpack(const LockedPackage& package, ByteStream& bytes, const Path& folder) override {
    return unpack_download(package.file, bytes, folder, facts().never);
  }

  /// Files of different releases and builds share names, so a wrong one is often a known one.
  std::string identify(const std::string& sha256) override {
    for (const Artifact& known : facts().downloads) {
      if (known.checksum.hex != sha256) continue;
      return fmt::format("{} {}{}", known.package, known.version,
                         known.cuda.empty() ? "" : " for CUDA " + known.cuda);
    }
    return "";
  }

  void lay_out(const std::vector<const StoredPackage*>& packages, Layout& layout) override {
    lay_out_toolkit(facts(), packages, layout);
  }

  void finish(Layout& layout) override { complete_toolkit(layout); }

 private:
  const Facts& facts() const { return request_.catalog.sections.get<Facts>(); }

  const Request& request_;
  const Fetcher& fetcher_;
  const Store& store_;
};

}  // namespace

void register_plugin(Registry& registry) {
  Vocabulary& vocabulary = registry.vocabulary;
  vocabulary.sources.push_back({kSource, kSource});
  vocabulary.place_source = kSource;
  vocabulary.catalog_keys.emplace_back("nvidia");
  vocabulary.catalog_readers.emplace_back([](const Yaml& root, Sections& sections) {
    if (root["nvidia"]) sections.edit<Facts>().add(root["nvidia"]);
  });
  registry.packages.emplace_back([](const Request& request, const Services& services) {
    return std::make_unique<VendorPlugin>(request, services.fetcher, services.store);
  });
}

}  // namespace tfprov::nvidia
