#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/reports.hpp"
#include "plugins/oci/image.hpp"

namespace tfprov::cli {
namespace {

/// A manifest, a bundle or an applied stack, to be sent out.
struct Cargo {
  std::unique_ptr<Session> session;
  std::optional<Recipe> fixed;  // A manifest has none yet.

  explicit Cargo(const Context& context) {
    const std::string& subject = context.arguments.subject;
    if (Bundle::is_one(subject)) {
      Bundle bundle = Bundle::read(subject);
      session = context.session_for(bundle, subject);
      fixed = std::move(bundle.recipe);
    } else if (fs::is_regular_file(subject)) {
      session = context.session_for(load_manifest(subject));
    } else {
      const Stack stack = context.stack_to_use();
      fixed = Generation::read(stack.paths(stack.active)).recipe;
      session = context.session_for(stack, fixed->target);
      session->manifest.name = stack.name;
    }
  }

  Recipe recipe(bool locked) const {
    return fixed ? *fixed : make_recipe(*session, lock_manifest(*session, {}, locked).solution);
  }
};

Json cargo_report(const Recipe& recipe) {
  Json report = packages_report(recipe.solution);
  report["target"] = recipe.target.kind();
  return report;
}

}  // namespace

void pack_command(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  const Cargo cargo(context);
  const Recipe recipe = cargo.recipe(arguments.locked);
  pack(*cargo.session, recipe, arguments.out);
  Json report = cargo_report(recipe);
  report["bundle"] = arguments.out;
  report["bytes"] = fs::file_size(arguments.out);
  context.print(report, render_pack);
}

void image_command(const ChangingContext& context) {
  const Arguments& arguments = context.arguments;
  const Cargo cargo(context);
  const std::string tag = arguments.tag.empty() ? cargo.session->manifest.name : arguments.tag;
  const oci::ImageBuilder builder(*cargo.session, arguments.base, arguments.out, tag);
  const Recipe recipe = cargo.recipe(arguments.locked);
  const oci::Built built = builder.build(recipe);
  Json report = cargo_report(recipe);
  report["image"] = arguments.out + ":" + tag;
  report["digest"] = built.digest;
  report["base"] = built.base_digest;
  report["bytes"] = built.bytes;
  context.print(report, render_image);
}

}  // namespace tfprov::cli
