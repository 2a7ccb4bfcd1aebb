#include "engine/resolve/solve.hpp"

#include <fmt/core.h>

#include "engine/resolve/advice.hpp"
#include "engine/resolve/explain.hpp"

namespace tfprov {

void add_overrides(const Manifest& manifest, const Universe& universe, Problem& problem) {
  for (const Written& entry : manifest.overrides) {
    bool understood = false;
    for (const auto& source : universe.sources()) {
      if (const std::optional<Selection> selection = source.second->parse_override(entry.text)) {
        problem.overrides.insert_or_assign(selection->package, *selection);
        understood = true;
      }
    }
    if (!understood) {
      fail_at(entry.where, fmt::format("`{}` is not a requirement", entry.text),
              R"(write a name and versions, as in "protobuf<3.18")");
    }
  }
}

void add_wants_and_pins(const Universe& universe, const std::vector<LockedPackage>& pins,
                        Problem& problem) {
  for (const auto& source : universe.sources()) {
    problem.wants.append_range(source.second->wants());
  }
  for (const LockedPackage& package : pins) {
    if (package.origin.empty() || !package.build.empty())
      universe.source(package.source).prefetch_listing(package.name);
    problem.pins[{package.source, package.name}] = {
        package.version, package.build.empty() ? package.file : package.build};
  }
}

Answer solve(const Compatibility& compatibility, Universe& universe, const Problem& problem) {
  Answer answer = search(universe, problem);
  if (answer.conflict.empty()) return answer;
  throw Error(
      explain(universe, problem, answer.conflict, [&] { return nearest_stacks(compatibility); }));
}

std::vector<LockedPackage> packages_of(const Universe& universe, const Answer& answer) {
  for (const auto& source : universe.sources()) source.second->note_choice(answer.chosen);
  std::vector<LockedPackage> packages;
  for (const auto& [key, candidate] : answer.chosen) {
    if (auto package = universe.source(key.source).lock(key.name, candidate)) {
      packages.push_back(std::move(*package));
    }
  }
  return packages;
}

}  // namespace tfprov
