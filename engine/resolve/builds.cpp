#include "engine/resolve/builds.hpp"

#include <fmt/core.h>

#include "engine/resolve/dates.hpp"
#include "engine/resolve/explain.hpp"
#include "engine/resolve/products.hpp"
#include "engine/resolve/solve.hpp"

namespace tfprov {
namespace {

/// From a name that a build may ask for to the stack's package that answers to it.
using Settled = std::map<PackageKey, PackageKey>;

PackageKey key_of(const LockedPackage& package) {
  return {package.source, package.name};
}

/// A source in which each settled name has one candidate, the stack's, with nothing more to ask.
class StackFirst final : public Source {
 public:
  StackFirst(std::string name, std::unique_ptr<Source> source, const Settled& settled,
             const Graph& stack)
      : name_(std::move(name)), source_(std::move(source)), settled_(settled), stack_(stack) {}

  std::vector<Want> wants() override { return source_->wants(); }

  Listing list(const std::string& name) override {
    if (!is_settled(name)) return source_->list(name);
    const Candidate& own = stack_.candidate(settled_.at({name_, name}));
    return {.candidates = {{own.version, own.build}},
            .priority = Priority::System,
            .note = "that is the stack's"};
  }

  std::vector<Rule> dependencies(const std::string& name, size_t candidate) override {
    return is_settled(name) ? std::vector<Rule>() : source_->dependencies(name, candidate);
  }

  void note_choice(const std::map<PackageKey, size_t>& chosen) override {
    source_->note_choice(chosen);
  }

  std::optional<LockedPackage> lock(const std::string& name, size_t candidate) override {
    return is_settled(name) ? std::nullopt : source_->lock(name, candidate);
  }

  std::optional<Selection> parse_override(const std::string& text) override {
    return source_->parse_override(text);
  }

  void prefetch_listing(const std::string& name) override {
    if (!is_settled(name)) source_->prefetch_listing(name);
  }

  void prefetch_dependencies(const std::string& name, size_t candidate) override {
    if (!is_settled(name)) source_->prefetch_dependencies(name, candidate);
  }

 private:
  bool is_settled(const std::string& name) const { return settled_.contains({name_, name}); }

  std::string name_;
  std::unique_ptr<Source> source_;
  const Settled& settled_;
  const Graph& stack_;
};

void add_toolchain(const Toolchain& toolchain, Universe& universe, Problem& problem,
                   BuildSpec& spec) {
  const auto exists = [&](const ToolPackage& tool) {
    return !universe.select(select_versions(tool.key, tool.versions)).empty();
  };
  const auto way = std::ranges::find_if(toolchain.ways, [&](const std::vector<ToolPackage>& tools) {
    for (const ToolPackage& tool : tools) universe.prefetch(tool.key);
    return std::ranges::all_of(
        tools, [&](const ToolPackage& tool) { return tool.is_optional || exists(tool); });
  });
  if (way == toolchain.ways.end()) {
    if (toolchain.refusal) throw Error(*toolchain.refusal);
    return spec.from_machine.push_back(toolchain.name);
  }
  for (const ToolPackage& tool : *way) {
    if (!exists(tool)) continue;
    problem.wants.push_back({select_versions(tool.key, tool.versions), {"its build"}});
    for (const VersionRange& versions : tool.preferred)
      problem.preferences[tool.key].push_back(select_versions(tool.key, versions));
  }
}

class BuildResolver {
 public:
  BuildResolver(const Request& request, const PackagePlugins& plugins, const Graph& graph,
                const std::vector<Lesson>& lessons, Solution& solution)
      : request_(request),
        plugins_(plugins),
        graph_(graph),
        lessons_(lessons),
        solution_(solution) {
    for (const LockedPackage& package : solution.packages)
      in_stack_.emplace(key_of(package), key_of(package));
    const std::string& source = request.catalog.release_source;
    for (const auto& [key, unused] : Settled(in_stack_)) {
      for (const std::string& name : graph.candidate(key).provides)
        in_stack_.emplace(PackageKey{source, name}, key);
    }
    for (const Product& product : request.catalog.products) {
      const LockedPackage* package = request.catalog.find(product.name, solution.packages);
      if (package == nullptr || product.role != Product::Role::Framework) continue;
      for (const Provider& provider : product.providers) {
        if (provider.source == source)
          in_stack_.emplace(PackageKey{source, provider.package}, key_of(*package));
      }
    }
  }

  void resolve(LockedPackage& package, const std::vector<LockedPackage>& pins) {
    const auto pin = std::ranges::find(pins, key_of(package), key_of);
    std::set<std::string> names;
    for (const auto& [key, own] : in_stack_) {
      if (key.source == package.source && own != key_of(package)) names.insert(key.name);
    }
    const bool is_tool = !chain_.empty();
    const BuildQuery query{
        package,
        solution_,
        names,
        is_tool ? std::nullopt : time_of(graph_.listing(key_of(package)), package.version),
        pin == pins.end() ? nullptr : &*pin,
        take_lessons(package)};
    Builder& builder = plugins_.builder(package.source);
    if (std::optional<LockedPackage> ready =
            is_tool ? std::nullopt : builder.prebuilt(query, solution_.notes)) {
      package = std::move(*ready);
      return;
    }
    const BuildNeeds needs = builder.needs(query);
    const bool keeps_tools =
        pin != pins.end() && pin->version == package.version && pin->spec.day == needs.spec.day;
    const std::vector<LockedPackage> tool_pins =
        keeps_tools ? pin->spec.tools : std::vector<LockedPackage>();
    package.spec = solve_build(package, needs, tool_pins);
    if (!needs.toolchains.empty()) package.details.set(kCompiled, true);
    if (!package.spec.gpus.empty()) package.details.set(kCompiledForGpu, true);
    chain_.push_back(key_of(package));
    for (LockedPackage& tool : package.spec.tools) {
      if (tool.from_source && has(chain_, key_of(tool)))
        fail(package, fmt::format("it needs {} to build, which needs it in turn", tool.label()));
      if (tool.from_source) resolve(tool, tool_pins);
    }
    chain_.pop_back();
  }

 private:
  [[noreturn]] static void fail(const LockedPackage& package, std::string cause) {
    throw Error(
        {.code = ErrorCode::NoSolution,
         .what = fmt::format("no set of packages can build {}", package.label()),
         .cause = std::move(cause),
         .remedy = fmt::format("take {} from conda, choose a version with a wheel, or replace a "
                               "requirement under `overrides`",
                               package.name)});
  }

  std::vector<Lesson> take_lessons(const LockedPackage& package) {
    std::vector<Lesson> own;
    for (const Lesson& lesson : lessons_) {
      if (lesson.cause != package.build_ref()) continue;
      if (lesson.kind == Lesson::Kind::ToolsOfDay)
        std::erase_if(own,
                      [](const Lesson& other) { return other.kind == Lesson::Kind::ToolsOfDay; });
      own.push_back(lesson);
    }
    std::ranges::copy_if(own, std::back_inserter(solution_.lessons),
                         [&](const Lesson& lesson) { return !has(solution_.lessons, lesson); });
    return own;
  }

  /// The stack's packages among `open`, with all that they need but `left_out`.
  std::set<PackageKey> with_dependencies(std::vector<PackageKey> open,
                                         const std::set<PackageKey>& left_out) const {
    std::set<PackageKey> found;
    while (!open.empty()) {
      const PackageKey key = open.back();
      open.pop_back();
      if (left_out.contains(key) || !graph_.chosen().contains(key) || !found.insert(key).second)
        continue;
      std::ranges::copy_if(graph_.needs(key), std::back_inserter(open),
                           [](const PackageKey& needed) { return needed.source != kStackSource; });
    }
    return found;
  }

  bool serves_builds(const PackageKey& key) const {
    const LockedPackage* package = solution_.find({key.source, key.name});
    return package != nullptr && plugins_.placer(key.source).serves_builds(*package);
  }

  /// Everything in the stack, or else only what no other version can stand in for.
  Settled settled_for(const LockedPackage& package, const BuildNeeds& needs,
                      bool everything) const {
    std::vector<PackageKey> bound;
    for (const auto& [key, own] : in_stack_) {
      if (key.source == package.source && has(needs.binding, key.name)) bound.push_back(own);
    }
    const std::set<PackageKey> fixed = with_dependencies(std::move(bound), {});
    Settled settled = in_stack_;
    std::erase_if(settled, [&](const auto& entry) {
      const auto& [key, own] = entry;
      // The stack may have only some parts of a toolkit, where a build needs others.
      if (own == key_of(package) || key.source == request_.catalog.place_source) return true;
      const bool is_independent = glob_match_any(needs.independent, key.source + ":" + key.name);
      if (key.source != package.source) return is_independent;
      const bool is_users_own =
          key == own && !solution_.find({key.source, key.name})->origin.empty();
      return !is_users_own && (is_independent || (!everything && !fixed.contains(own)));
    });
    return settled;
  }

  BuildSpec solve_build(const LockedPackage& package, const BuildNeeds& needs,
                        const std::vector<LockedPackage>& pins) const {
    std::string cause;
    const Strings all = concatenated({needs.requirements, needs.likely_requirements});
    for (const auto& [requirements, everything] : {std::pair{&all, true},
                                                   {&all, false},
                                                   {&needs.requirements, true},
                                                   {&needs.requirements, false}}) {
      const Settled settled = settled_for(package, needs, everything);
      const Strings none;
      Universe universe;
      for (const std::string& name : plugins_.sources()) {
        const SourceQuery query{universe, pins, pins,
                                name == package.source ? requirements : &none};
        universe.add(name, std::make_unique<StackFirst>(name, plugins_.finder(name).source(query),
                                                        settled, graph_));
      }
      BuildSpec spec = needs.spec;
      Problem problem{.usual_day = parse_day(spec.day)};
      add_overrides(request_.manifest, universe, problem);
      add_wants_and_pins(universe, pins, problem);
      release_bounds(package, needs, settled, problem);
      for (const Toolchain& toolchain : needs.toolchains)
        add_toolchain(toolchain, universe, problem, spec);
      const Answer answer = search(universe, problem);
      if (answer.conflict.empty()) {
        spec.tools = packages_of(universe, answer);
        spec.from_stack = seen_by(package, needs, settled, answer, spec.tools);
        return spec;
      }
      cause = explain(universe, problem, answer.conflict, [] { return std::string(); }).cause;
    }
    fail(package, std::move(cause));
  }

  /// Whatever a build asks of a binding package, it gets the stack's. The manifest's overrides
  /// hold for a build's own requirements too.
  static void release_bounds(const LockedPackage& package, const BuildNeeds& needs,
                             const Settled& settled, Problem& problem) {
    for (const std::string& name : needs.binding) {
      const PackageKey key{package.source, name};
      if (settled.contains(key)) problem.overrides.insert_or_assign(key, Selection{key, name});
    }
    for (Want& want : problem.wants) {
      if (const auto other = problem.overrides.find(want.selection.package);
          other != problem.overrides.end())
        want.selection = other->second;
    }
  }

  std::vector<PackageRef> seen_by(const LockedPackage& package, const BuildNeeds& needs,
                                  const Settled& settled, const Answer& answer,
                                  const std::vector<LockedPackage>& tools) const {
    std::vector<PackageKey> roots;
    for (const auto& [key, own] : settled) {
      if (answer.chosen.contains(key) || serves_builds(key)) roots.push_back(own);
    }
    for (const std::string& product : needs.products) roots.push_back({kStackSource, product});
    std::set<PackageKey> left_out{key_of(package)};
    for (const LockedPackage& tool : tools) {
      const auto rival = in_stack_.find(key_of(tool));
      if (rival != in_stack_.end()) left_out.insert(rival->second);
    }
    const std::set<PackageKey> keys = with_dependencies(std::move(roots), left_out);
    std::vector<PackageRef> seen;
    for (const LockedPackage& other : solution_.packages) {
      if (keys.contains(key_of(other))) seen.push_back(other.ref());
    }
    return seen;
  }

  const Request& request_;
  const PackagePlugins& plugins_;
  const Graph& graph_;
  const std::vector<Lesson>& lessons_;
  Solution& solution_;
  Settled in_stack_;
  std::vector<PackageKey> chain_;  // Each of these needs the next to build.
};

}  // namespace

void resolve_builds(const Request& request, const PackagePlugins& plugins, const Graph& graph,
                    const std::vector<LockedPackage>& pins, const std::vector<Lesson>& lessons,
                    Solution& solution) {
  if (std::ranges::none_of(solution.packages, &LockedPackage::from_source)) return;
  BuildResolver resolver(request, plugins, graph, lessons, solution);
  for (LockedPackage& package : solution.packages) {
    if (package.from_source) resolver.resolve(package, pins);
  }
  solution.require_an_order_of_builds();
}

}  // namespace tfprov
