#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/reports.hpp"
#include "engine/install/pack.hpp"
#include "plugins/oci/image.hpp"

namespace tfprov::cli {
namespace {

/// A manifest, a bundle or an applied stack, to be sent out.
struct Shipment {
  Request request;
  std::optional<Recipe> fixed;  // A manifest has none yet.

  Recipe recipe(const Stages& stages, bool locked) const {
    return fixed ? *fixed : stages.planner.make_recipe(lock_manifest(stages, {}, locked).solution);
  }
};

Shipment shipment_of(const Context& context) {
  const std::string& subject = context.arguments.subject;
  if (Bundle::is_one(subject)) {
    const Bundle bundle = Bundle::read(subject);
    return {context.request_for(bundle, subject, bundle.recipe.target), bundle.recipe};
  }
  if (fs::is_regular_file(subject))
    return {context.request_for(context.read_manifest(subject)), std::nullopt};
  const Stack stack = context.stack_to_use();
  const Recipe recipe = Generation::read(stack.paths(stack.active)).recipe;
  return {context.request_for(stack, recipe.target), recipe};
}

Json shipment_report(const Recipe& recipe) {
  Json report = packages_report(recipe.solution);
  report["target"] = recipe.target.kind();
  return report;
}

}  // namespace

void pack_command(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  const Shipment shipment = shipment_of(context);
  const Stages stages = context.stages_for(shipment.request);
  Bundle bundle{.name = stages.request.manifest.name,
                .recipe = shipment.recipe(stages, arguments.locked)};
  for (const Written& rule : stages.request.manifest.ignored_rules)
    bundle.ignored_rules.push_back(rule.text);
  Json report = shipment_report(bundle.recipe);
  pack(stages.supplier, context.store, context.progress, std::move(bundle), arguments.out);
  report["bundle"] = arguments.out;
  report["bytes"] = fs::file_size(arguments.out);
  context.print(report, render_pack);
}

void image_command(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  const Shipment shipment = shipment_of(context);
  const std::string tag = arguments.tag.empty() ? shipment.request.manifest.name : arguments.tag;
  const oci::ImageBuilder builder(context.fetcher, context.store, context.progress,
                                  shipment.request.target.platform, arguments.base, arguments.out,
                                  tag);
  const Stages stages = context.stages_for(builder.on_base(shipment.request));
  const Recipe recipe = shipment.recipe(stages, arguments.locked);
  if (const std::optional<std::string> reason = stages.planner.incompatibility(recipe.solution)) {
    throw Error({.code = ErrorCode::NoSolution,
                 .what = "the stack cannot run on this base",
                 .cause = *reason,
                 .remedy = "use a newer base, or give the stack's manifest"});
  }
  const oci::Built built = builder.build(stages.request, stages.generations, recipe);
  Json report = shipment_report(recipe);
  report["image"] = arguments.out + ":" + tag;
  report["digest"] = built.digest;
  report["base"] = built.base_digest;
  report["bytes"] = built.bytes;
  context.print(report, render_image);
}

}  // namespace tfprov::cli
