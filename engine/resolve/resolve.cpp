#include "engine/resolve/resolve.hpp"

#include <fmt/core.h>

#include "engine/resolve/advice.hpp"
#include "engine/resolve/builds.hpp"
#include "engine/resolve/knowledge.hpp"
#include "engine/resolve/lessons.hpp"
#include "engine/resolve/preferences.hpp"
#include "engine/resolve/products.hpp"
#include "engine/resolve/reasons.hpp"
#include "engine/resolve/solve.hpp"

namespace tfprov {
namespace {

/// The packages of `earlier` that keep their pins; the others go into `problem.fresh`.
std::vector<LockedPackage> keep_pins(const Catalog& catalog, const Solution& earlier,
                                     const Update& update, Problem& problem) {
  if (update.everything) return {};
  const std::map<std::string, Pin> products = find_products(catalog, earlier.packages);
  std::vector<LockedPackage> kept = earlier.packages;
  for (const std::string& name : update.names) {
    const auto is_named = [&](const LockedPackage& package) {
      const auto product = products.find(lower(name));
      return fold_name(package.name) == fold_name(name) ||
             (product != products.end() &&
              product->second.build == package.source + ":" + package.name);
    };
    if (std::ranges::none_of(earlier.packages, is_named)) {
      fail_at({"--update"}, fmt::format("the lock has no `{}`", name),
              "name a locked package, or none to update them all");
    }
    problem.fresh.insert({kStackSource, lower(name)});
    for (const LockedPackage& package : earlier.packages) {
      if (is_named(package)) problem.fresh.insert({package.source, package.name});
    }
    std::erase_if(kept, is_named);
  }
  for (auto& [name, pin] : find_products(catalog, kept)) {
    problem.pins[{kStackSource, name}] = std::move(pin);
  }
  return kept;
}

/// The lessons of an earlier solution that the manifest can still have, and then those in `trial`.
/// They are added to `problem`, and the first answer is returned with them.
std::pair<Answer, std::vector<Lesson>> solve_with_lessons(const Request& request,
                                                          Universe& universe,
                                                          const Solution& earlier,
                                                          const std::vector<Lesson>& trial,
                                                          Problem& problem) {
  std::vector<Lesson> lessons = earlier.lessons;
  std::erase_if(lessons, [&](const Lesson& lesson) {
    // An update gives a later release the chance to suit the target again.
    const bool is_renewed = lesson.kind == Lesson::Kind::Earlier && lesson.cause.name.empty() &&
                            !problem.pins.contains({lesson.source, lesson.package});
    return is_renewed || lesson.is_about_a_build() ||
           (!lesson.import.empty() && !has(request.manifest.imports, lesson.import));
  });
  for (const Lesson& lesson : trial) {
    if (lesson.kind == Lesson::Kind::AllOfItsTime) problem.pins.clear();
  }
  // A pin in the manifest beats a lesson, so they are let go one by one, the latest first.
  for (; !lessons.empty(); lessons.pop_back()) {
    Problem taught = problem;
    for (const Lesson& lesson : lessons) add_lesson(lesson, false, universe, taught);
    if (!search(universe, taught).conflict.empty()) continue;
    problem = std::move(taught);
    break;
  }
  for (const Lesson& lesson : trial)
    add_lesson(lessons.emplace_back(lesson), true, universe, problem);
  if (trial.empty()) return {solve(request.compatibility(), universe, problem), std::move(lessons)};
  Answer answer = search(universe, problem);
  if (!answer.conflict.empty())
    throw Error({.code = ErrorCode::NoSolution, .what = "the manifest rules this lesson out"});
  return {std::move(answer), std::move(lessons)};
}

/// The version of each product, whether it is a package or lies inside one.
std::map<std::string, std::string> stack_of(const Compatibility& compatibility,
                                            const std::vector<LockedPackage>& packages) {
  std::map<std::string, std::string> stack;
  for (const auto& [name, pin] : find_products(compatibility.catalog, packages))
    stack[name] = pin.version;
  for (const auto& product : std::map(stack)) {
    const Build* build =
        compatibility.catalog.build_of(product.first, packages, compatibility.target.platform);
    if (build == nullptr || !compatibility.is_bundled(*build) || !compatibility.target.gpu_builds)
      continue;
    stack.emplace("cuda", build->cuda);
    stack.emplace("cudnn", build->cudnn);
  }
  return stack;
}

}  // namespace

Strings requested_by(const Request& request, const PackagePlugins& plugins) {
  check_names(request.compatibility(), request.manifest);
  const Manifest& manifest = request.manifest;
  Strings lines;
  for (const StackEntry& entry : manifest.stack) {
    std::string line = fmt::format("stack: {} {}", entry.name, entry.versions.text());
    if (!entry.from.empty()) line += " from " + entry.from;
    if (!entry.layout.empty()) line += " " + entry.layout;
    for (const Written& part : entry.components) line += " +" + lower(part.text);
    lines.push_back(std::move(line));
  }
  for (const Written& rule : manifest.ignored_rules) lines.push_back("ignore: " + lower(rule.text));
  for (const Written& entry : manifest.overrides) lines.push_back("override: " + entry.text);
  if (manifest.prefers_newest) lines.emplace_back("prefer: newest");
  if (manifest.as_of) lines.push_back("as_of: " + manifest.as_of->text);
  for (const std::string& source : plugins.sources()) {
    lines.append_range(plugins.finder(source).requested());
  }
  for (std::string& line : lines) line = without_credentials(line);
  std::ranges::sort(lines);
  return lines;
}

Solution resolve(const Request& request, const PackagePlugins& plugins, const Solution& earlier,
                 const Update& update, const std::vector<Lesson>& trial) {
  constexpr int kMostRevisions = 6;
  const Compatibility compatibility = request.compatibility();
  refuse_what_cannot_work(compatibility);
  Problem problem;
  const std::vector<LockedPackage> pins = keep_pins(request.catalog, earlier, update, problem);
  Universe universe;
  universe.add(kStackSource, make_product_source(compatibility, universe));
  for (const std::string& source : plugins.sources()) {
    universe.add(source,
                 plugins.finder(source).source({universe, pins, earlier.packages, nullptr}));
  }
  add_catalog_knowledge(compatibility, universe, problem);
  add_overrides(request.manifest, universe, problem);

  add_wants_and_pins(universe, pins, problem);

  std::vector<Lesson> of_builds;
  std::vector<Lesson> of_stack;
  std::ranges::copy_if(earlier.lessons, std::back_inserter(of_builds), &Lesson::is_about_a_build);
  for (const Lesson& lesson : trial)
    (lesson.is_about_a_build() ? of_builds : of_stack).push_back(lesson);
  auto [answer, lessons] = solve_with_lessons(request, universe, earlier, of_stack, problem);
  Preferences preferences(request, universe, lessons, problem);
  for (int round = 0; round < kMostRevisions && preferences.revise({universe, answer}, problem);
       ++round)
    answer = solve(compatibility, universe, problem);
  Solution solution{.requested = requested_by(request, plugins),
                    .packages = packages_of(universe, answer)};
  solution.stack = stack_of(compatibility, solution.packages);
  record_reasons(compatibility, universe, answer, solution);
  const Graph graph(universe, answer);
  preferences.explain(graph, problem, solution);
  std::ranges::copy_if(lessons, std::back_inserter(solution.lessons),
                       [&](const Lesson& lesson) { return still_applies(lesson, graph, problem); });
  for (const auto& source : universe.sources()) solution.notes.append_range(source.second->notes());
  resolve_builds(request, plugins, graph, pins, of_builds, solution);
  return solution;
}

}  // namespace tfprov
