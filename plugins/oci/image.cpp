#include "plugins/oci/image.hpp"

#include <set>

#include <fmt/core.h>

#include "base/threads.hpp"
#include "engine/bundle/bundle.hpp"
#include "engine/install/elsewhere.hpp"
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
Recipe for_image(const Session& session, Recipe recipe) {
  Target target{.platform = recipe.target.platform,
                .gpu_builds = recipe.target.gpu_builds,
                .without_gpu = recipe.target.without_gpu,
                .glibc = session.target.glibc,
                .reason = "its image was built so"};
  std::set<std::string> capabilities;
  for (const Gpu& gpu : recipe.target.gpus) capabilities.insert(gpu.capability);
  for (const std::string& capability : capabilities)
    target.gpus.push_back({"sm_" + replace_all(capability, ".", ""), capability});
  std::erase_if(recipe.checks, [&](const CommandCheck& check) {
    const bool is_left_behind = std::ranges::any_of(check.run, [&](const std::string& word) {
      std::error_code not_a_name;
      return Path(word).is_relative() && fs::exists(session.manifest.folder() / word, not_a_name) &&
             fs::is_regular_file(session.manifest.folder() / word);
    });
    if (is_left_behind)
      session.progress.warn(fmt::format(
          "the image lacks the check `{}`, which uses a file beside the manifest", check.name));
    return is_left_behind;
  });
  // As a lock has it, whether it came from one or was solved just now.
  Solution solution = Json(recipe.solution);
  return {
      .target = std::move(target),
      .solution = {.stack = std::move(solution.stack), .packages = std::move(solution.packages)},
      .env = std::move(recipe.env),
      .checks = std::move(recipe.checks)};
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
std::vector<LayerPlan> plan_layers(const Session& session, const Recipe& recipe,
                                   const Layout& layout, const Elsewhere& elsewhere,
                                   const OwnProgram& program) {
  std::vector<LayerPlan> layers;
  std::map<std::string, size_t> layer_of_owner;
  std::vector<Licence> licences = licences_of(session.catalog, recipe.solution);
  std::ranges::reverse(licences);
  for (const Licence& licence : licences) {
    for (const LockedPackage& package : recipe.solution.packages) {
      if (has(licence.packages, package.name)) layer_of_owner[package.label()] = layers.size();
    }
    layers.push_back({join(licence.packages, ", ")});
  }
  layers.push_back({"tfprov"});
  for (const auto& [place, file] : program.files)
    layers.back().add(elsewhere.root, {place.relative_path().string(), file, kTime});
  layers.push_back({"the stack"});

  const GenerationPaths paths{elsewhere.here(layout.prefix())};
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
        elsewhere.root, {(layout.prefix().relative_path() / file.path).string(), source, time});
  }
  write_file_list(paths.files(), files);
  walk(elsewhere.root, [&](const FolderEntry& entry) {
    const bool is_listed = entry.path.parent_path() == paths.prefix && entry.path != paths.own();
    if (!is_listed)
      layers.back().add(elsewhere.root, {entry.path.lexically_relative(elsewhere.root).string(),
                                         entry.path, kTime});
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
  start["Cmd"] = Json::array({layout.python ? "python" : "sh"});
  config["created"] = kTimeText;
}

}  // namespace

ImageBuilder::ImageBuilder(Session& session, const std::string& base, const Path& out,
                           std::string tag)
    : session_(session), out_(out), tag_(std::move(tag)) {
  if (session.target.platform != "linux-64" || this_machine().platform != "linux-64")
    fail_at({"image"}, "an image is built on linux-64, for linux-64",
            "use `tfprov pack` for other platforms");
  if (!is_word(tag_, "._-") || !is_alnum(tag_[0]))
    fail_at({"--tag"}, fmt::format("`{}` cannot be a tag", tag_),
            "use letters, digits, dots, dashes and underscores");
  base_ = Base::load(session.fetcher, base);
  program_ = OwnProgram::find();
  const std::string glibc = base_.glibc();
  if (glibc.empty())
    fail_at({"--base"}, "it has no glibc, which the packages need",
            "use an image of Debian, Ubuntu or Rocky Linux, not of Alpine");
  if (release_numbers(glibc) < release_numbers(program_.least_glibc))
    fail_at({"--base"},
            fmt::format("it has glibc {}, and this tfprov, which goes into the image, needs {}",
                        glibc, program_.least_glibc),
            "use a newer base, or the self-contained tfprov");
  if (!session.manifest.target.glibc ||
      release_numbers(glibc) < release_numbers(session.target.glibc))
    session.target.glibc = glibc;
  session.for_elsewhere = true;
}

Built ImageBuilder::build(Recipe recipe) const {
  require_portable(recipe);
  if (const std::optional<std::string> reason = misfit(session_, recipe.solution))
    throw Error({.code = ErrorCode::NoSolution,
                 .what = "the stack cannot run on this base",
                 .cause = *reason,
                 .remedy = "use a newer base, or give the stack's manifest"});
  recipe = for_image(session_, without_secrets(std::move(recipe), session_.progress));

  Json config = base_.config;
  std::vector<Blob> layers;
  const Store::Workspace scratch(session_.store);
  const Elsewhere elsewhere{scratch.path() / "root", kStackFolder, OwnProgram::kPlace};
  install_elsewhere(session_, recipe, elsewhere, [&](const Layout& layout) {
    session_.progress.say("Writing the layers");
    out_.begin();
    for (const Base::Layer& layer : base_.layers) {
      out_.add_copy(layer);
      layers.push_back(layer.blob);
    }
    const std::vector<LayerPlan> plans = plan_layers(session_, recipe, layout, elsewhere, program_);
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
