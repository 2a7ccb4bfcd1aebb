#include "plugins/oci/image.hpp"

#include <set>

#include <fmt/core.h>

#include "base/threads.hpp"
#include "engine/bundle/bundle.hpp"
#include "engine/plan/plan.hpp"

namespace tfprov::oci {
namespace {

constexpr const char* kStackFolder = "/opt/stack";
// The time of every file. Not 1970, since zip cannot hold that, and pip makes zips of files.
constexpr int64_t kTime = 315'619'200;
constexpr const char* kTimeText = "1980-01-02T00:00:00Z";
constexpr int64_t kNanoseconds = 1'000'000'000;

struct LayerPlan {
  std::string about;
  std::map<std::string, Member> members{};

  /// With the folders above it.
  void add(const Path& root, Member member) {
    for (Path parent = Path(member.name).parent_path(); !parent.empty();
         parent = parent.parent_path()) {
      if (!members.try_emplace(parent.string(), Member{parent.string(), root, kTime}).second) break;
    }
    members.try_emplace(member.name, member);
  }
};

/// Without what tells of the machine that builds the image.
Recipe for_image(const Request& request, Progress& progress, Recipe recipe) {
  Target target{.platform = recipe.target.platform,
                .gpu_builds = recipe.target.gpu_builds,
                .without_gpu = recipe.target.without_gpu,
                .glibc = request.target.glibc,
                .reason = "its image was built so"};
  std::set<std::string> capabilities;
  for (const Gpu& gpu : recipe.target.gpus) capabilities.insert(gpu.capability);
  for (const std::string& capability : capabilities)
    target.gpus.push_back({"sm_" + replace_all(capability, ".", ""), capability});
  std::erase_if(recipe.checks, [&](const CommandCheck& check) {
    const bool is_left_behind = std::ranges::any_of(check.run, [&](const std::string& word) {
      std::error_code not_a_name;
      return Path(word).is_relative() && fs::exists(request.manifest.folder() / word, not_a_name) &&
             fs::is_regular_file(request.manifest.folder() / word);
    });
    if (is_left_behind)
      progress.warn(fmt::format(
          "the image lacks the check `{}`, which uses a file beside the manifest", check.name));
    return is_left_behind;
  });
  // As a lock has it, whether it came from one or was solved just now.
  Solution solution = Json(recipe.solution);
  return {
      .target = std::move(target),
      .solution = {.stack = std::move(solution.stack), .packages = std::move(solution.packages)},
      .env = std::move(recipe.env),
      .checks = std::move(recipe.checks),
      .imports = std::move(recipe.imports)};
}

/// Python uses a package's bytecode only while the source has the time that the bytecode names.
bool must_keep_its_time(const Layout& layout, const FileRecord& file) {
  const Path path = file.path;
  if (path.extension() != ".py") return false;
  const std::string front = (path.parent_path() / "__pycache__" / path.stem()).string() + ".";
  const auto bytecode = layout.placements().lower_bound(front);
  if (bytecode == layout.placements().end() || !bytecode->first.starts_with(front) ||
      bytecode->second.source.empty())
    return false;
  const auto seconds = static_cast<uint32_t>(file.stamp.modified_ns / kNanoseconds);
  return contains(stream_file(bytecode->second.source, 4, 8)->rest(),
                  {reinterpret_cast<const char*>(&seconds), sizeof seconds});
}

/// What has a licence of its own in the catalog is NVIDIA's. Those packages are large and many
/// stacks have them, so they go first, in a layer for each licence.
std::vector<LayerPlan> plan_layers(const Catalog& catalog, const Recipe& recipe,
                                   const Layout& layout, const StagedRoot& staged,
                                   const OwnProgram& program) {
  std::vector<LayerPlan> layers;
  std::map<std::string, size_t> layer_of_owner;
  std::vector<Licence> licences = licences_of(catalog, recipe.solution);
  std::ranges::reverse(licences);
  for (const Licence& licence : licences) {
    for (const LockedPackage& package : recipe.solution.packages) {
      if (has(licence.packages, package.name)) layer_of_owner[package.label()] = layers.size();
    }
    layers.push_back({join(licence.packages, ", ")});
  }
  layers.push_back({"tfprov"});
  for (const auto& [place, file] : program.files)
    layers.back().add(staged.root, {place.relative_path().string(), file, kTime});
  layers.push_back({"the stack"});

  const GenerationPaths paths{staged.here(layout.prefix())};
  FileList files = read_file_list(paths.files());
  for (FileRecord& file : files) {
    const int64_t time =
        must_keep_its_time(layout, file) ? file.stamp.modified_ns / kNanoseconds : kTime;
    file.stamp.modified_ns = time * kNanoseconds;
    const Path source = paths.prefix / file.path;
    if (!fs::is_symlink(source) && !fs::exists(source)) continue;  // A script deleted it.
    const auto placement = layout.placements().find(file.path);
    const auto own = placement == layout.placements().end()
                         ? layer_of_owner.end()
                         : layer_of_owner.find(placement->second.owner);
    layers[own == layer_of_owner.end() ? layers.size() - 1 : own->second].add(
        staged.root, {(layout.prefix().relative_path() / file.path).string(), source, time});
  }
  write_file_list(paths.files(), files);
  walk(staged.root, [&](const FolderEntry& entry) {
    const bool is_listed = entry.path.parent_path() == paths.prefix && entry.path != paths.own();
    if (!is_listed)
      layers.back().add(staged.root,
                        {entry.path.lexically_relative(staged.root).string(), entry.path, kTime});
    return !is_listed;
  });
  return layers;
}

void configure(Json& config, const Recipe& recipe, const Layout& layout) {
  if (!config["config"].is_object()) config["config"] = Json::object();
  Json& start = config["config"];
  Environment environment;
  for (const std::string& entry : texts_at(start, "Env")) environment.emplace(cut(entry, "="));
  environment.emplace("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
  if (recipe.target.gpu_builds) {
    environment.emplace("NVIDIA_VISIBLE_DEVICES", "all");
    environment.emplace("NVIDIA_DRIVER_CAPABILITIES", "compute,utility");
    // Where some Kubernetes clusters mount the driver.
    apply_edits({{"LD_LIBRARY_PATH", EnvEdit::Action::Append, "/usr/local/nvidia/lib64"}},
                environment);
  }
  apply_edits(layout.activation.edits, environment);
  apply_edits(layout.activation.last_edits, environment);
  start["Env"] = Json::array();
  for (const auto& [name, value] : environment)
    start["Env"].push_back(fmt::format("{}={}", name, value));
  start["Entrypoint"] = {OwnProgram::kPlace, "run", "--verify", kStackFolder, "--"};
  start["Cmd"] = Json::array({layout.interpreter ? "python" : "sh"});
  config["created"] = kTimeText;
}

}  // namespace

ImageBuilder::ImageBuilder(const Fetcher& fetcher, const Store& store, Progress& progress,
                           const Platform& platform, const std::string& base, const Path& out,
                           std::string tag)
    : store_(store), progress_(progress), out_(out), tag_(std::move(tag)) {
  // This very program goes into the image.
  if (platform.is_windows() || !platform.is_host())
    fail_at({"image"}, "an image is built on Linux, for the platform of the machine that builds it",
            "use `tfprov pack` for other platforms");
  if (!is_word(tag_, "._-") || !is_alnum(tag_[0]))
    fail_at({"--tag"}, fmt::format("`{}` cannot be a tag", tag_),
            "use letters, digits, dots, dashes and underscores");
  base_ = Base::load(fetcher, base, platform);
  program_ = OwnProgram::find();
  glibc_ = base_.glibc();
  if (glibc_.empty())
    fail_at({"--base"}, "it has no glibc, which the packages need",
            "use an image of Debian, Ubuntu or Rocky Linux, not of Alpine");
  if (release_numbers(glibc_) < release_numbers(program_.least_glibc))
    fail_at({"--base"},
            fmt::format("it has glibc {}, and this tfprov, which goes into the image, needs {}",
                        glibc_, program_.least_glibc),
            "use a newer base, or the self-contained tfprov");
}

Request ImageBuilder::on_base(const Request& request) const {
  Target target = request.target;
  if (!request.manifest.target.glibc || release_numbers(glibc_) < release_numbers(target.glibc))
    target.glibc = glibc_;
  return {request.manifest, std::move(target), request.catalog};
}

Built ImageBuilder::build(const Request& request, const GenerationBuilder& generations,
                          Recipe recipe) const {
  require_portable(recipe);
  recipe = for_image(request, progress_, without_secrets(std::move(recipe), progress_));

  Json config = base_.config;
  std::vector<Blob> layers;
  const Store::Workspace scratch(store_);
  const StagedRoot staged{scratch.path() / "root", kStackFolder, OwnProgram::kPlace,
                          request.manifest.name};
  generations.install_staged(recipe, staged, [&](const Layout& layout) {
    progress_.say("Writing the layers");
    out_.begin();
    for (const Base::Layer& layer : base_.layers) {
      out_.add_copy(layer);
      layers.push_back(layer.blob);
    }
    const std::vector<LayerPlan> plans =
        plan_layers(request.catalog, recipe, layout, staged, program_);
    std::vector<Blob> added(plans.size());
    parallel_for(plans.size(), core_count(), [&](size_t i) {
      std::vector<Member> members;
      for (const auto& member : plans[i].members) members.push_back(member.second);
      added[i] = out_.add_layer(members);
    });
    for (size_t i = 0; i < plans.size(); ++i) {
      layers.push_back(added[i]);
      config["rootfs"]["diff_ids"].push_back("sha256:" + added[i].sha256);
      // It has an entry for every layer, or none at all.
      if (config.contains("history"))
        config["history"].push_back(
            {{"created", kTimeText}, {"created_by", "tfprov image: " + plans[i].about}});
    }
    configure(config, recipe, layout);
  });

  const Blob config_blob = out_.add_text("application/vnd.oci.image.config.v1+json", config.dump());
  Json manifest{
      {"schemaVersion", 2}, {"mediaType", kManifestType}, {"config", config_blob.descriptor()}};
  uint64_t bytes = 0;
  for (const Blob& layer : layers) {
    manifest["layers"].push_back(layer.descriptor());
    bytes += layer.size;
  }
  const Blob manifest_blob = out_.add_text(kManifestType, manifest.dump());
  out_.name_image(tag_, manifest_blob, config_blob, layers);
  return {"sha256:" + manifest_blob.sha256, "sha256:" + base_.sha256, bytes};
}

}  // namespace tfprov::oci
