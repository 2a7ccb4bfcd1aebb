#include "engine/pipeline/solutions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/supply/supply.hpp"

namespace tfprov {
namespace {

constexpr size_t kMostLessons = 50;

bool could_use_a_gpu(const Request& request, const Solution& solution) {
  return std::ranges::any_of(request.catalog.builds, [&](const Build& build) {
    return solution.stack.contains(build.product);
  });
}

std::optional<std::string> first_lacking(const Strings& lines, Strings others) {
  std::ranges::sort(others);
  const auto line = std::ranges::find_if(
      lines, [&](const std::string& text) { return !std::ranges::binary_search(others, text); });
  return line == lines.end() ? std::nullopt : std::optional(*line);
}

}  // namespace

Solutions::Solutions(const Request& request, const PackagePlugins& plugins, const Planner& planner,
                     Progress& progress, bool locked, Update update)
    : request_(request),
      plugins_(plugins),
      planner_(planner),
      progress_(progress),
      locked_(locked),
      update_(std::move(update)),
      lock_(read_lock(request.manifest.lock_path(), update_.conflict)),
      staleness_(find_staleness()) {}

std::optional<std::string> Solutions::find_staleness() const {
  const Strings requested = requested_by(request_, plugins_);
  const auto found = lock_.solutions.find(request_.target.kind());
  if (found == lock_.solutions.end()) return "it has no solution for " + request_.target.kind();
  if (found->second.requested == Strings{kMerged}) return "it has not been solved since a merge";
  if (const auto line = first_lacking(requested, found->second.requested))
    return "it was not made for `" + *line + "`";
  if (const auto line = first_lacking(found->second.requested, requested))
    return "the manifest no longer has `" + *line + "`";
  for (const Lesson& lesson : found->second.lessons) {
    if (!lesson.import.empty() && !has(request_.manifest.imports, lesson.import))
      return "the manifest no longer imports `" + lesson.import + "`";
  }
  for (const LockedPackage& package : found->second.packages) {
    // A lock of format 1 was current when it was made, and so stays good for --locked.
    if (!package.from_source || (locked_ && !package.spec.from_stack)) continue;
    if (std::optional<std::string> why = plugins_.builder(package.source).staleness(package))
      return why;
  }
  return planner_.incompatibility(found->second);
}

const Solution& Solutions::current() {
  const bool updates = update_.everything || !update_.names.empty() || lock_.was_mended;
  if (!solved_ && (staleness_ || updates)) solve(staleness_.value_or(""));
  const Solution& solution = solved_ ? *solved_ : lock_.solutions.at(request_.target.kind());
  if (request_.target.broken_driver && could_use_a_gpu(request_, solution))
    throw Error(*request_.target.broken_driver);
  return solution;
}

void Solutions::learn(const Lesson& lesson) {
  if (++lessons_ == kMostLessons || (locked_ && lesson.failure)) fail_with_lesson(lesson);
  const bool is_kept = lesson.kind != Lesson::Kind::Metadata;
  progress_.say(is_kept ? fmt::format("Trying again, since {}: {}", lesson.reason, lesson.demand())
                        : lesson.reason);
  if (is_kept) from_builds_.emplace_back(lesson).failure.reset();
  try {
    solve(lesson.reason);
  } catch (const Error& error) {
    if (!lesson.failure || error.code() != ErrorCode::NoSolution) throw;
    throw Error(*lesson.failure);
  }
}

bool Solutions::try_lessons(std::vector<Lesson> lessons) {
  try {
    solved_ = resolve_with(lessons);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::NoSolution) throw;
    return false;
  }
  trial_ = std::move(lessons);
  return true;
}

bool Solutions::save() const {
  if (!solved_) EditLock::clear(request_.manifest.lock_path());
  return solved_ && save_solution(request_, *solved_, progress_, update_.conflict);
}

void Solutions::solve(const std::string& why) {
  if (locked_) {
    const Path path = request_.manifest.lock_path();
    throw Error(
        {.code = ErrorCode::Usage,
         .what = fmt::format("{} is out of date, and --locked forbids changing it", path.string()),
         .cause = fs::exists(path) ? why : "there is no such file",
         .remedy = "run `tfprov lock` for this target, or apply without --locked"});
  }
  progress_.say("Resolving " + request_.manifest.name);
  solved_ = resolve_with(trial_);
}

/// Every round starts from the lock, so the result does not depend on how many it takes.
Solution Solutions::resolve_with(std::vector<Lesson> trial) {
  trial.insert(trial.end(), from_builds_.begin(), from_builds_.end());
  return resolve(request_, plugins_, lock_.solutions[request_.target.kind()], update_, trial);
}

bool save_solution(const Request& request, const Solution& solution, Progress& progress,
                   MergeConflict conflict) {
  // Read again, in turn: another target's solution may have been written meanwhile.
  const Path path = request.manifest.lock_path();
  const EditLock turn(path);
  Lock lock = read_lock(path, conflict);
  lock.solutions[request.target.kind()] = solution;
  const std::string text = lock_text(lock);
  if (read_file_if_present(path) == text) return false;
  replace_file(path, text, Durability::Synced);
  for (const auto& [kind, other] : lock.solutions) {
    if (other.requested == Strings{kMerged})
      progress.warn(fmt::format("{} must be locked again too, since the merge changed it", kind));
  }
  return true;
}

}  // namespace tfprov
