#include "plugins/nvidia/source.hpp"

#include <set>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/threads.hpp"
#include "cache/hash.hpp"
#include "cache/url.hpp"
#include "engine/catalog/sites.hpp"
#include "engine/resolve/products.hpp"
#include "plugins/nvidia/fetch.hpp"
#include "plugins/nvidia/local.hpp"

namespace tfprov::nvidia {
namespace {

struct Offer {
  Artifact artifact;  // Of a redistributable release, only the version and CUDA.
  bool is_redistributable = false;
  std::optional<Local> local{};
};

class VendorSource final : public Source {
 public:
  VendorSource(const Request& request, const Fetcher& fetcher, const Facts& facts,
               const SourceQuery& query)
      : request_(request),
        fetcher_(fetcher),
        facts_(facts),
        pins_(query.pins),
        is_for_build_(query.build_requirements != nullptr) {}

  std::vector<Want> wants() override { return {}; }

  Listing list(const std::string& name) override {
    const std::vector<Offer>& offers = offers_[name] = offers_of(name);
    Listing listing{.priority = Priority::Last, .note = "among NVIDIA's files in the catalog"};
    for (size_t i = 0; i < offers.size(); ++i) {
      const Artifact& artifact = offers[i].artifact;
      listing.candidates.push_back(
          {artifact.version, artifact.cuda.empty() ? "" : "CUDA " + artifact.cuda});
      if (offers[i].local) listing.note = "in " + offers[i].local.value().path.string();
      if (name != kCudnn) continue;
      listing.rules.push_back(
          {.subject = CandidateSet::only(offers.size(), i),
           .then = own_candidates(select_versions(
               {kStackSource, kCuda}, VersionRange::parse(artifact.cuda).value_or(VersionRange()))),
           .reason = artifact.cuda.empty() ? "" : "it is built for that"});
    }
    return listing;
  }

  std::vector<Rule> dependencies(const std::string& name, size_t candidate) override {
    const Offer& offer = offers_.at(name)[candidate];
    const CandidateSet subject = CandidateSet::only(offers_.at(name).size(), candidate);
    const std::string& version = offer.artifact.version;
    std::vector<Rule> rules;
    const auto need = [&](const std::string& package) {
      rules.push_back(
          {.subject = subject,
           .then = select_versions({kSource, package},
                                   VersionRange::parse(version).value_or(VersionRange()))});
    };
    if (offer.is_redistributable && !redistributable(name, offer.artifact)) {
      rules.push_back({.subject = subject,
                       .kind = Rule::Kind::Unusable,
                       .reason = "NVIDIA's manifest has no such build"});
    } else if (name == kCuda && offer.is_redistributable) {
      for (const std::string& archive : archives()) {
        if (archive != own_archive(kCuda) && redistributable(archive, offer.artifact))
          need(archive);
      }
    } else if (name == kCuda && !offer.local) {
      const auto patches_it = [&](const Offer& patch) {
        const auto needs_it = [&](const Gpu& gpu) {
          return patch.artifact.gpu.contains(gpu.capability);
        };
        return patch.artifact.version.starts_with(version + ".") &&
               (patch.artifact.gpu.is_any() || std::ranges::any_of(request_.target.gpus, needs_it));
      };
      if (std::ranges::any_of(offers_of(kPatch), patches_it)) need(kPatch);
    }
    return rules;
  }

  std::optional<LockedPackage> lock(const std::string& name, size_t candidate) override {
    const Offer& offer = offers_.at(name)[candidate];
    const Artifact artifact = offer.is_redistributable
                                  ? redistributable(name, offer.artifact).value_or(Artifact{})
                                  : offer.artifact;
    LockedPackage package{
        .source = kSource,
        .name = name,
        .version = name == kCuda || name == kCudnn ? offer.artifact.version : artifact.version,
        .build = artifact.cuda.empty() ? "" : "CUDA " + artifact.cuda,
        .origin = artifact.path,
        .file = artifact.file,
        .size = artifact.size};
    if (name != kCudnn && !offer.is_redistributable) package.details.set(kParts, parts());
    if (const StackEntry* entry = request_.manifest.entry(name);
        entry != nullptr && !entry->layout.empty())
      package.details.set(kLayout, entry->layout);
    if (const std::optional<Local>& local = offer.local) {
      const StackEntry* entry = request_.manifest.entry(name);
      package.origin = (entry != nullptr && entry->place ? entry : request_.manifest.entry(kCuda))
                           ->place.value_or(Written{})
                           .text;
      package.details.set(kLocal, local->libraries);
      if (!local->libraries.empty()) return package;
      package.file = local->path.filename().string();
    }
    settle_checksum(artifact.checksum, package);
    return package;
  }

 private:
  std::vector<Offer> offers_of(const std::string& name) const {
    const std::optional<Local> local =
        name == kCuda || name == kCudnn ? find_local(request_.manifest, name) : std::nullopt;
    std::vector<Offer> offers;
    if (local) offers.push_back({{.version = local->version, .cuda = local->cuda}, false, local});
    if (const StackEntry* entry = request_.manifest.entry(name); entry != nullptr && entry->place)
      return offers;
    std::vector<Offer> listed;
    for (const Artifact& artifact : facts_.downloads) {
      if (artifact.package == name && artifact.platform == request_.target.platform.name)
        listed.push_back({artifact});
    }
    // Only on request, since each takes a question to NVIDIA's server.
    const auto is_asked = [](const StackEntry& entry) {
      return entry.from == kSource || !entry.layout.empty() || !entry.components.empty();
    };
    const auto known = facts_.redistributables.find(name == kCudnn ? kCudnn : kCuda);
    if (name != kPatch && known != facts_.redistributables.end() &&
        (is_for_build_ || std::ranges::any_of(request_.manifest.stack, is_asked))) {
      const Strings& variants = known->second.cuda_variants;
      for (const std::string& release : known->second.releases) {
        for (const std::string& cuda : variants.empty() ? Strings{""} : variants)
          listed.push_back({{.version = release, .cuda = cuda}, true});
      }
    }
    std::ranges::stable_sort(listed, std::greater(), [](const Offer& offer) {
      return std::pair(release_numbers(offer.artifact.version),
                       release_numbers(offer.artifact.cuda));
    });
    std::ranges::move(listed, std::back_inserter(offers));
    return offers;
  }

  Strings parts() const {
    std::set<std::string> names{"cudart"};
    if (is_for_build_) names.insert("nvcc");
    for (const auto& [name, part] : facts_.parts) {
      if (part.usual && (is_for_build_ || request_.compatibility().wants_usual_components(kCuda)))
        names.insert(name);
    }
    if (const StackEntry* entry = request_.manifest.entry(kCuda)) {
      for (const Written& part : entry->components) names.insert(lower(part.text));
    }
    return {names.begin(), names.end()};
  }

  std::set<std::string> archives() const {
    std::set<std::string> names;
    for (const std::string& name : parts()) {
      if (const auto part = facts_.parts.find(name); part != facts_.parts.end())
        names.insert(part->second.archives.begin(), part->second.archives.end());
    }
    return names;
  }

  static std::string own_archive(const std::string& name) {
    return name == kCuda ? "cuda_cudart" : name;
  }

  const Json& release_manifest(const std::string& path) {
    return manifests_.get(path, [&] {
      Strings urls = file_source_urls(request_.manifest, url_file_name(path));
      if (const auto url = site_url(request_.catalog, request_.manifest, path))
        urls.push_back(*url);
      for (const std::string& url : urls) {
        const std::optional<Page> page =
            fetcher_.page({.url = url, .kind = PageRequest::Kind::Immutable, .optional = true});
        Json json = Json::parse(page ? read_file(page->file) : "", nullptr, false);
        if (json.is_object()) return json;
      }
      return Json::object();
    });
  }

  /// The archive of one component in a release.
  std::optional<Artifact> redistributable(const std::string& name, const Artifact& release) {
    const std::string& folder = facts_.redistributables.at(name == kCudnn ? kCudnn : kCuda).folder;
    const auto member = [](const Json& json, const std::string& key) {
      return json.is_object() ? json.value(key, Json()) : Json();
    };
    const Json component =
        member(release_manifest(fmt::format("{}/redistrib_{}.json", folder, release.version)),
               own_archive(name));
    Json file = member(component, request_.target.platform.cuda_archives);
    if (!release.cuda.empty()) file = member(file, "cuda" + release.cuda);
    const std::optional<std::string> path =
        file.is_object() ? contained_path(text_at(file, "relative_path")) : std::nullopt;
    if (!path || !is_sha256(text_at(file, "sha256"))) return std::nullopt;
    return Artifact{.version = text_at(component, "version"),
                    .cuda = release.cuda,
                    .path = folder + "/" + *path,
                    .file = url_file_name(*path),
                    .checksum = {"sha256", text_at(file, "sha256")},
                    .size = parse_number(text_at(file, "size")).value_or(0)};
  }

  /// The catalog's, else the lock's, else that of a copy at hand. Failing all, it is left open.
  void settle_checksum(const Checksum& known, LockedPackage& package) const {
    if (known.algorithm == "sha256") {
      package.sha256 = known.hex;
      return;
    }
    const auto pin = std::ranges::find(pins_, package.origin, &LockedPackage::origin);
    const bool is_local = package.details.has(kLocal);
    if (!is_local) package.details.set(kUnlisted, known.hex);
    const std::optional<Path> copy =
        local_path(find_copy(request_.manifest, fetcher_, package).value_or(""));
    if (pin != pins_.end() && !pin->sha256.empty() && !is_local) {
      package.sha256 = pin->sha256;
    } else if (copy && known.hex.empty()) {
      package.sha256 = fetcher_.local_sha256(*copy);
    } else {
      package.sha256 = read_file_if_present(first_checksum_file(fetcher_, package)).value_or("");
    }
    package.incomplete = package.sha256.empty();
  }

  const Request& request_;
  const Fetcher& fetcher_;
  const Facts& facts_;
  const std::vector<LockedPackage>& pins_;
  bool is_for_build_;
  std::map<std::string, std::vector<Offer>> offers_;
  Memo<Json> manifests_;
};

}  // namespace

Path first_checksum_file(const Fetcher& fetcher, const LockedPackage& package) {
  return fetcher.cache_folder("first-seen") / sha256(package.origin + package.file);
}

std::unique_ptr<Source> make_source(const Request& request, const Fetcher& fetcher,
                                    const Facts& facts, const SourceQuery& query) {
  return std::make_unique<VendorSource>(request, fetcher, facts, query);
}

}  // namespace tfprov::nvidia
