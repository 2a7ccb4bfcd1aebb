#include "engine/resolve/lessons.hpp"

#include <fmt/core.h>

#include "engine/resolve/dates.hpp"

namespace tfprov {
namespace {

Selection release_of(const PackageRef& package) {
  return {{package.source, package.name},
          package.label(),
          [version = package.version](const Candidate& c) { return c.version == version; },
          "release"};
}

/// A lesson is not worth a build that needs a compiler.
Selection held(const Lesson& lesson, const std::string& words,
               std::function<bool(const Candidate&)> test) {
  const auto accepts = [test = std::move(test)](const Candidate& c) {
    return c.form != Candidate::Form::SourceToCompile && test(c);
  };
  return {{lesson.source, lesson.package}, lesson.package + " " + words, accepts, "lesson"};
}

}  // namespace

void add_lesson(const Lesson& lesson, bool is_being_tried, Universe& universe, Problem& problem) {
  const Selection any{{lesson.source, lesson.package}, lesson.package};
  if (!lesson.import.empty()) return problem.wants.push_back({any, {"`imports`"}});

  // One with no cause is about the target, and holds for every release.
  const Selection cause = lesson.cause.name.empty() ? any : release_of(lesson.cause);
  if (is_being_tried && !lesson.cause.name.empty())
    problem.rules.push_back(
        {.when = {{cause.package, lesson.cause.name}}, .then = cause, .structural = true});
  const auto add = [&](Rule::Kind kind, Selection then) {
    problem.rules.push_back({.when = {cause},
                             .kind = kind,
                             .then = std::move(then),
                             .reason = "learned when " + lesson.reason});
  };
  if (lesson.kind == Lesson::Kind::Addition) add(Rule::Kind::Needs, any);
  if (lesson.kind == Lesson::Kind::Earlier) {
    add(Rule::Kind::Limits, held(lesson, "<" + lesson.below,
                                 [below = release_numbers(lesson.below)](const Candidate& c) {
                                   return release_numbers(c.version) < below;
                                 }));
  }
  if (lesson.kind != Lesson::Kind::OfItsTime) return;
  if (const std::optional<Day> day = time_of(universe.listing(cause.package), lesson.cause.version))
    add(Rule::Kind::Limits, held(lesson, "up to " + day_text(*day),
                                 [day](const Candidate& c) { return c.released <= day; }));
}

bool still_applies(const Lesson& lesson, const Graph& graph, const Problem& problem) {
  const PackageKey package{lesson.source, lesson.package};
  if (!lesson.import.empty()) return true;
  if (lesson.kind == Lesson::Kind::Replacement) return problem.stand_ins.contains(package);
  return (lesson.cause.name.empty() || graph.meets(release_of(lesson.cause))) &&
         graph.chosen().contains(package);
}

}  // namespace tfprov
