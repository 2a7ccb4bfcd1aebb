#include "engine/plan/saved_plan.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "cache/hash.hpp"

namespace tfprov {
namespace {

constexpr Format kPlanFormat{"plan", 3, "make it again with `tfprov plan MANIFEST --out FILE`"};

std::string lock_digest(const Manifest& manifest) {
  return sha256(read_file_if_present(manifest.lock_path()).value_or(""));
}

std::string state_of(const Stack& stack) {
  if (stack.active == 0) return "";
  return fmt::format("{} of {}: {}", stack.active, stack.generations.back(),
                     stack.generation(stack.active).recipe.digest);
}

}  // namespace

SavedPlan SavedPlan::of(const Plan& plan, const Manifest& manifest) {
  for (const LockedPackage& package : plan.recipe.solution.packages) {
    if (!package.incomplete) continue;
    throw Error({.what = "cannot save an incomplete plan",
                 .cause = package.from_source
                              ? fmt::format("the dependencies of {} are unknown until it is built",
                                            package.label())
                              : fmt::format("the checksum of {} is unknown until it is fetched",
                                            package.file),
                 .remedy = "run `tfprov lock` first"});
  }
  return {.manifest = manifest.path,
          .manifest_sha256 = sha256(manifest.text),
          .lock_sha256 = lock_digest(manifest),
          .stack_folder = plan.stack.folder,
          .stack_state = state_of(plan.stack),
          .recipe = plan.recipe};
}

bool SavedPlan::is_one(const Path& path) {
  return fs::is_regular_file(path) && is_document(kPlanFormat, stream_file(path, 0, 4096)->rest());
}

SavedPlan SavedPlan::read(const Path& path) {
  SavedPlan plan;
  read_document(kPlanFormat, path, [&](const Json& json) {
    plan.manifest = json.at("manifest").get<std::string>();
    json.at("manifest_sha256").get_to(plan.manifest_sha256);
    json.at("lock_sha256").get_to(plan.lock_sha256);
    plan.stack_folder = json.at("stack_folder").get<std::string>();
    json.at("stack_state").get_to(plan.stack_state);
    json.at("recipe").get_to(plan.recipe);
  });
  return plan;
}

void SavedPlan::write(const Path& path) const {
  if (fs::exists(path) && !is_one(path) &&
      !(fs::is_regular_file(path) && fs::file_size(path) == 0)) {
    fail_at({path.string()}, "this file exists and is not a plan", "give --out another name");
  }
  Json json;
  json["manifest"] = manifest.string();
  json["manifest_sha256"] = manifest_sha256;
  json["lock_sha256"] = lock_sha256;
  json["stack_folder"] = stack_folder.string();
  json["stack_state"] = stack_state;
  json["recipe"] = recipe;
  replace_file(path, document_text(kPlanFormat, std::move(json)), Durability::Synced);
}

void SavedPlan::require_current(const Manifest& current, const Planner& planner,
                                const Stack& stack) const {
  const auto require = [&](bool holds, const std::string& cause) {
    if (holds) return;
    throw Error({.what = "the saved plan is stale",
                 .cause = cause,
                 .remedy = std::string(kPlanFormat.remedy)});
  };
  require(sha256(current.text) == manifest_sha256, manifest.string() + " has changed");
  require(state_of(stack) == stack_state, "the stack has changed");
  require(lock_digest(current) == lock_sha256, current.lock_path().string() + " has changed");
  const std::optional<std::string> reason = planner.incompatibility(recipe.solution);
  require(!reason, reason.value_or(""));
  require(planner.digest_of(recipe) == recipe.digest, "a local package has changed");
}

}  // namespace tfprov
