#include "engine/pipeline/learner.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace tfprov {
namespace {

constexpr size_t kMostSuspects = 3;

Strings labels_of(const Solution& solution) {
  Strings labels;
  for (const LockedPackage& package : solution.packages)
    labels.push_back(package.label() + (package.from_source ? " from source" : ""));
  return labels;
}

const LockedPackage* package_of(const Lesson& lesson, const Solution& solution) {
  return solution.find({lesson.source, lesson.package});
}

Lesson::Kind kind_for(const Fault& fault) {
  switch (fault.kind) {
    case Fault::Kind::Missing:
      return Lesson::Kind::Addition;
    case Fault::Kind::Duplicate:
      return Lesson::Kind::Replacement;
    case Fault::Kind::Prebuilt:
      return Lesson::Kind::FromSource;
    case Fault::Kind::NoKernels:
    case Fault::Kind::TooNew:
      break;
  }
  return Lesson::Kind::OfItsTime;
}

/// What follows "Trying".
std::string trial_in_words(const Lesson& lesson, const Solution& solution) {
  const LockedPackage* package = package_of(lesson, solution);
  const std::string label = package != nullptr ? package->label() : lesson.package;
  switch (lesson.kind) {
    case Lesson::Kind::Addition:
      return fmt::format("{} as well, which {} needs", label,
                         lesson.import.empty() ? lesson.cause.label() : "`" + lesson.import + "`");
    case Lesson::Kind::OfItsTime:
      return fmt::format("{}, the newest when {} was current", label, lesson.cause.label());
    case Lesson::Kind::AllOfItsTime:
      return fmt::format("every package as it was when {} was current", lesson.cause.label());
    case Lesson::Kind::Replacement:
      return fmt::format("{} in place of {}", lesson.cause.name, lesson.package);
    case Lesson::Kind::FromSource:
      return label + " from source, in place of its maker's build";
    default:
      return label + ", an earlier release";
  }
}

}  // namespace

/// First to the minor release before, then to the major one before, and then ever further.
std::optional<Learner::Idea> Learner::step_back(Lesson lesson, const std::string& version,
                                                size_t steps) const {
  std::vector<uint64_t> numbers = release_numbers(version);
  if (numbers.empty()) return std::nullopt;
  numbers.resize(2);
  const Product* interpreter = request_.catalog.interpreter();
  const bool is_interpreter = interpreter != nullptr && interpreter->name == lesson.package;
  const uint64_t skipped = is_interpreter ? 0 : (uint64_t{1} << steps) - 1;
  const bool leaves_major = !is_interpreter && numbers[0] > 0 && steps > 0;
  lesson.kind = Lesson::Kind::Earlier;
  lesson.below =
      leaves_major || numbers[1] == 0
          ? std::to_string(numbers[0])
          : fmt::format("{}.{}", numbers[0], numbers[1] - std::min(skipped, numbers[1] - 1));
  return Idea{std::move(lesson), steps, version};
}

std::deque<Learner::Idea> Learner::ideas_for(const std::vector<Fault>& faults,
                                             const std::string& reason) const {
  std::deque<Idea> ideas;
  std::vector<Idea> last_resorts;
  for (const Fault& fault : std::span(faults).first(std::min(faults.size(), kMostSuspects))) {
    const Lesson lesson{fault.package.name,   reason,          kind_for(fault),
                        fault.package.source, fault.dependent, fault.import};
    if (fault.kind == Fault::Kind::NoKernels) {
      if (std::optional<Idea> idea = step_back(lesson, fault.package.version, 0))
        ideas.push_back(std::move(*idea));
      continue;
    }
    ideas.push_back({lesson});
    if (fault.kind != Fault::Kind::TooNew) continue;
    if (last_resorts.empty())
      last_resorts.emplace_back(Idea{lesson}).lesson.kind = Lesson::Kind::AllOfItsTime;
    if (std::optional<Idea> idea = step_back(lesson, fault.package.version, 0))
      last_resorts.push_back(std::move(*idea));
  }
  std::ranges::move(last_resorts, std::back_inserter(ideas));
  return ideas;
}

/// If the latest idea was a step back, the next one goes on from where that led.
void Learner::plan_step_further(size_t steps) {
  const LockedPackage* package = package_of(latest_.lesson, solutions_.current());
  if (latest_.lesson.kind != Lesson::Kind::Earlier || package == nullptr) return;
  if (std::optional<Idea> idea = step_back(latest_.lesson, package->version, steps))
    obstacles_.back().ideas.push_front(std::move(*idea));
}

bool Learner::start_next_trial() {
  while (!obstacles_.empty() && tried_.size() < kMostAttempts) {
    Obstacle& obstacle = obstacles_.back();
    if (obstacle.ideas.empty()) {
      obstacles_.pop_back();
      continue;
    }
    latest_ = std::move(obstacle.ideas.front());
    obstacle.ideas.pop_front();
    lessons_ = obstacle.lessons;
    lessons_.push_back(latest_.lesson);
    if (!solutions_.try_lessons(lessons_)) {
      // Where a long step leads nowhere, a short one still may.
      if (auto shorter =
              latest_.steps_back > 0 ? step_back(latest_.lesson, latest_.from, 0) : std::nullopt)
        obstacle.ideas.push_front(std::move(*shorter));
      continue;
    }
    if (!package_sets_.insert(labels_of(solutions_.current())).second) {
      plan_step_further(0);
      continue;
    }

    const std::string words = trial_in_words(latest_.lesson, solutions_.current());
    const uint64_t bytes = planner_.bytes_to_download(solutions_.current());
    if (bytes_ + bytes > kMostDownloadBytes) {
      too_large_.push_back(words);
      continue;
    }
    bytes_ += bytes;
    progress_.say("Trying " + tried_.emplace_back(words));
    return true;
  }
  return false;
}

/// The entry of the manifest that brings `package`, and where it stands.
std::string Learner::line_to_change(const Solution& solution, const std::string& package) const {
  std::map<std::string, Location> entries;
  for (const StackEntry& entry : request_.manifest.stack) entries.emplace(entry.name, entry.where);
  for (const std::string& source : plugins_.sources()) {
    Finder& finder = plugins_.finder(source);
    for (const Written& entry : finder.entries())
      entries.emplace(finder.name_of(entry), entry.where);
  }
  Strings names{package};
  for (size_t i = 0; i < names.size(); ++i) {
    if (const auto entry = entries.find(names[i]); entry != entries.end())
      return fmt::format("{} ({}:{})", names[i], entry->second.file, entry->second.line);
    const auto users = solution.needed_by.find(names[i]);
    for (const std::string& user : users == solution.needed_by.end() ? Strings() : users->second) {
      if (!has(names, user)) names.push_back(user);
    }
  }
  return package;
}

void Learner::try_another(const CheckResult& failure, const std::string& otherwise) {
  const std::vector<Fault>& faults = failure.clues.faults;
  const std::string symptom =
      failure.clues.symptom.empty() ? last_lines(failure.detail, 1) : failure.clues.symptom;
  const std::string reason = fmt::format("`{}` failed: {}", failure.name, symptom);
  if (!is_trying()) {
    first_ = {ErrorCode::Verification, fmt::format("the check `{}` failed", failure.name),
              failure.detail, failure.remedy};
    if (first_.remedy.empty() && !faults.empty() && faults[0].import.empty() &&
        faults[0].kind != Fault::Kind::Prebuilt) {
      const Fault& fault = faults[0];
      const Solution& solution = solutions_.current();
      first_.remedy = fmt::format(
          "choose another version of {}, or {}\n{}", line_to_change(solution, fault.dependent.name),
          fault.kind == Fault::Kind::Missing
              ? "add " + fault.package.name
              : fmt::format("an earlier one of {}",
                            solution.is_named(fault.package.name)
                                ? line_to_change(solution, fault.package.name)
                                : fault.package.name),
          otherwise);
    }
    if (first_.remedy.empty()) first_.remedy = otherwise;
    package_sets_.insert(labels_of(solutions_.current()));
  }
  if (is_trying() || !faults.empty())
    progress_.say(fmt::format("Checking {} ... failed: {}", failure.name, symptom));

  // A package that was added may lack the module too, and then it is a suspect.
  const bool lacks_a_package = !faults.empty() && faults[0].kind == Fault::Kind::Missing;
  if (reasons_.emplace(reason, lacks_a_package).second) {
    obstacles_.push_back({reason, lessons_, ideas_for(faults, reason)});
  } else if (latest_.lesson.reason == reason) {
    plan_step_further(latest_.steps_back + 1);
  }
  if (start_next_trial()) return;

  for (const std::string& words : tried_) first_.cause += "\nit did not help to try " + words;
  for (const std::string& words : too_large_)
    first_.cause += fmt::format("\nit would take more than {} of downloads to try {}",
                                human_size(kMostDownloadBytes), words);
  throw Error(first_);
}

}  // namespace tfprov
