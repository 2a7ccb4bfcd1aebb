#include <deque>
#include <set>

#include <fmt/core.h>

#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/reports.hpp"
#include "engine/target/gpu_names.hpp"

namespace tfprov::cli {
namespace {

Json build_report(const Compatibility& compatibility, const Build& build) {
  const std::vector<Objection> objections = compatibility.objections(build);
  Json report;
  report["release"] = build.versions.text();
  report["date"] = build.date;
  report["python"] = build.python;
  report["label"] = compatibility.is_standard(build) ? "" : build.label;
  report["package"] = build.package;
  report["cuda"] = build.cuda;
  report["cudnn"] = build.cudnn;
  report["kernels"] = build.kernels;
  report["ptx"] = build.ptx;
  report["fits"] = compatibility.target.gpus.empty() && compatibility.target.driver_cuda.empty()
                       ? ""
                   : objections.empty()    ? "yes"
                   : objections[0].refuses ? "no"
                                           : "warning";
  report["objection"] = objections.empty() ? "" : objections[0].str();
  return report;
}

/// `name`, or else the product or package that it is another name for.
std::string known_name(const Request& request, const Solution& solution, const std::string& name) {
  Strings names;
  for (const auto& reasons : solution.reasons) names.push_back(reasons.first);
  for (const std::string& known : names) {
    if (fold_name(known) == fold_name(name)) return known;
  }
  if (const LockedPackage* package = request.catalog.find(lower(name), solution.packages))
    return package->name;
  if (solution.stack.contains(lower(name))) return lower(name);
  const std::optional<std::string> near = nearest(name, names);
  throw Error({.code = ErrorCode::Usage,
               .what = fmt::format("{} has no `{}`", request.manifest.name, name),
               .remedy = near ? fmt::format("did you mean `{}`?", *near)
                              : "`tfprov plan --json` and `tfprov list` show what it has"});
}

Strings list_of(const std::map<std::string, Strings>& lists, const std::string& name,
                const Strings& otherwise = {}) {
  const auto found = lists.find(name);
  return found == lists.end() ? otherwise : found->second;
}

Json why_report(const Request& request, const Solution& solution, const std::string& name) {
  Json report;
  report["name"] = name;
  // Breadth first, so that the nearest causes come first and each package once.
  std::set<std::string> seen{name};
  for (std::deque<std::string> open{name}; !open.empty(); open.pop_front()) {
    const std::string& next = open.front();
    const LockedPackage* package = request.catalog.find(next, solution.packages);
    const auto own = std::ranges::find(solution.packages, next, &LockedPackage::name);
    if (own != solution.packages.end()) package = &*own;
    Json& entry = report["chain"].emplace_back();
    entry["name"] = next;
    entry["version"] = package != nullptr              ? package->version
                       : solution.stack.contains(next) ? solution.stack.at(next)
                                                       : "";
    entry["choice"] = solution.choices.contains(next) ? solution.choices.at(next) : "";
    entry["reasons"] = list_of(solution.reasons, next, {"it is inside the framework's wheel"});
    const Strings needers = list_of(solution.needed_by, next);
    if (next != name && has(needers, kTheManifest)) continue;
    for (const std::string& by : concatenated({needers, list_of(solution.limited_by, next)})) {
      if (solution.reasons.contains(by) && seen.insert(by).second) open.push_back(by);
    }
  }
  return report;
}

}  // namespace

void why_command(const Context& context) {
  const std::string& subject = context.arguments.subject;
  const auto explain = [&](const Request& request, const Solution& solution) {
    context.print(
        why_report(request, solution, known_name(request, solution, context.arguments.rest[0])),
        render_why);
  };
  if (fs::is_regular_file(subject)) {
    const Stages stages = context.stages_for(context.request_for(context.read_manifest(subject)));
    return explain(stages.request, reasoned_solution(stages));
  }
  const Stack stack = context.stack_to_use();
  const Recipe recipe = Generation::read(stack.paths(stack.active)).recipe;
  const Stages stages = context.stages_for(context.request_for(stack, recipe.target));
  explain(stages.request, recipe.solution.reasons.empty()
                              ? resolve(stages.request, stages.plugins, recipe.solution, {})
                              : recipe.solution);
}

void search_command(const Context& context) {
  const std::string& name = context.arguments.subject;
  const Catalog& catalog = context.catalog();
  Target target = context.target_of_options();
  target.gpu_builds = true;
  if (const std::optional<Gpu> gpu = find_gpu(name, catalog)) {
    target.gpus = {*gpu};
  } else if (!name.empty()) {
    catalog.product({lower(name), {}, "", {"search"}});
  }
  const Compatibility compatibility(catalog, target);
  Json report;
  report["platform"] = target.platform.name;
  report["driver_cuda"] = compatibility.target.driver_cuda;
  report["gpus"] = Json::array();
  for (const Gpu& gpu : compatibility.target.gpus)
    report["gpus"].push_back(fmt::format("{} (capability {})", gpu.name, gpu.capability));
  const Product* only = catalog.product(lower(name));
  for (const Product& product : catalog.products) {
    if (only != nullptr && only != &product) continue;
    Json& entry = report["components"].emplace_back();
    entry["name"] = product.name;
    entry["about"] = product.about;
    entry["parts"] = product.components;
    entry["builds"] = Json::array();
    for (const Build* build : compatibility.builds(product.name))
      entry["builds"].push_back(build_report(compatibility, *build));
  }
  context.print(report, only != nullptr ? render_builds : render_products);
}

}  // namespace tfprov::cli
