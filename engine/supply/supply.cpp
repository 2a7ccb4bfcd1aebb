#include "engine/supply/supply.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/link/lay_out.hpp"
#include "engine/link/link.hpp"
#include "engine/supply/build_folder.hpp"

namespace tfprov {
namespace {

/// What there is to say of a build's tools is said when the stack itself is linked.
class SilentProgress final : public Progress {
 public:
  void say(const std::string& /*line*/) override {}
  void warn(const std::string& /*line*/) override {}
  void transferred(const std::string& /*name*/, uint64_t /*done*/, uint64_t /*total*/) override {}
  void transfer_ended(const std::string& /*name*/, bool /*complete*/) override {}
  void working(const std::string& /*text*/) override {}
  void relay(const std::string& /*line*/) override {}
};

/// Among those that are from source, or among the others. A build's tools come before it.
const LockedPackage* first_incomplete(const std::vector<LockedPackage>& packages,
                                      bool from_source) {
  for (const LockedPackage& package : packages) {
    if (const LockedPackage* tool = first_incomplete(package.spec.tools, from_source)) return tool;
    if (package.incomplete && package.from_source == from_source) return &package;
  }
  return nullptr;
}

template <class Result>
std::optional<Lesson> lesson_in(const std::variant<Result, Lesson>& outcome) {
  const Lesson* lesson = std::get_if<Lesson>(&outcome);
  return lesson != nullptr ? std::optional(*lesson) : std::nullopt;
}

}  // namespace

void Supplier::fetch(const Packages& archives, Scrutiny scrutiny) const {
  downloads_.gather(archives, scrutiny, [](const std::vector<StoredPackage>&) {});
}

const LockedPackage* Supplier::find_in_stack(
    const Solution& solution, const std::function<bool(const StoreEntry&)>& test) const {
  Packages ready_made;
  for (const LockedPackage& package : solution.packages) {
    if (!package.from_source && !package.content_key().empty()) ready_made.push_back(&package);
  }
  fetch(ready_made, Scrutiny::Stamps);
  const auto found = std::ranges::find_if(ready_made, [&](const LockedPackage* package) {
    return test(stored(store_, package->content_key()));
  });
  return found == ready_made.end() ? nullptr : *found;
}

std::optional<Lesson> Supplier::build(const LockedPackage& package, const Solution& solution,
                                      const std::vector<StoredPackage>& inputs,
                                      bool replaces) const {
  progress_.say(fmt::format("Building {} from source{}", package.label(),
                            package.incomplete ? " to learn its dependencies" : ""));
  const BuildFolder folder(store_);
  Solution contents;
  for (const StoredPackage& input : inputs) contents.packages.push_back(input.package);
  for (const LockedPackage* input : build_inputs(plugins_, package, solution)) {
    if (input->is_in_place()) contents.packages.push_back(*input);
  }
  SilentProgress silent;
  Layout tools(folder.path() / "tools", Platform::host());
  lay_out(compatibility_.catalog, plugins_, inputs,
          environment_of(compatibility_, plugins_, contents), tools, silent);
  link_layout(tools, silent);

  const std::string key = store_key(plugins_, package, solution);
  Store::Batch batch(store_);
  std::optional<Lesson> lesson;
  batch.add(key, [&](const Path& result) {
    std::variant<FileList, Lesson> outcome =
        plugins_.builder(package.source)
            .build(
                {.package = package,
                 .source = package.sha256.empty() ? std::nullopt
                                                  : std::optional(stored(store_, package.sha256)),
                 .inputs = inputs,
                 .tools = tools,
                 .find_in_stack = [&](const auto& test) { return find_in_stack(solution, test); },
                 .stack = solution,
                 .scratch = folder.path(),
                 .result = result});
    lesson = lesson_in(outcome);
    return lesson ? FileList() : std::get<FileList>(std::move(outcome));
  });
  if (lesson) return lesson;
  // Otherwise an entry that another process has built meanwhile stays, since that may be linking
  // it.
  if (replaces && store_.contains(key)) store_.discard(key);
  batch.commit();
  return std::nullopt;
}

std::variant<StoreEntry, Lesson> Supplier::built(const LockedPackage& package,
                                                 const Solution& solution, Scrutiny scrutiny,
                                                 Rebuilds& rebuilds) const {
  const std::string key = store_key(plugins_, package, solution);
  const bool is_forced = is_among(rebuilds.names, package) && !rebuilds.keys_done.contains(key);
  std::optional<StoreEntry> entry = is_forced ? std::nullopt : store_.open(key, scrutiny);
  if (!entry) {
    Packages needed = build_inputs(plugins_, package, solution);
    std::erase_if(needed, [](const LockedPackage* input) { return input->is_in_place(); });
    Packages archives = needed;
    std::erase_if(archives, [](const LockedPackage* input) { return input->from_source; });
    if (!package.sha256.empty()) archives.push_back(&package);
    // They are in the store before a build that may take hours, fail or be interrupted.
    fetch(archives, scrutiny);
    std::vector<StoredPackage> inputs;
    for (const LockedPackage* input : needed) {
      std::variant<StoreEntry, Lesson> outcome = input->from_source
                                                     ? built(*input, solution, scrutiny, rebuilds)
                                                     : stored(store_, input->content_key());
      if (lesson_in(outcome)) return outcome;
      inputs.push_back({*input, std::get<StoreEntry>(std::move(outcome))});
    }
    if (std::optional<Lesson> lesson = build(package, solution, inputs, is_forced)) return *lesson;
    rebuilds.keys_done.insert(key);
    entry = stored(store_, key);
  }
  StoredPackage result{package, std::move(*entry)};
  if (std::optional<Lesson> lesson = plugins_.builder(package.source).review(result, solution))
    return *lesson;
  return std::move(result.entry);
}

std::optional<Lesson> Supplier::complete(const Solution& solution, const Platform& platform) const {
  const LockedPackage* package = first_incomplete(solution.packages, false);
  if (package == nullptr) package = first_incomplete(solution.packages, true);
  if (package == nullptr) return std::nullopt;
  if (!package->from_source) {
    plugins_.downloader(package->source).learn_checksum(*package);
    return Lesson{package->name, "The lock pins " + package->file + " as it came now"};
  }
  require_host(platform, "build " + package->label() + " to learn its dependencies",
               "lock there, or choose a version of it that has a wheel");
  const FileLock in_use = store_.use();
  Rebuilds none;
  return lesson_in(built(*package, solution, Scrutiny::Stamps, none));
}

std::optional<Lesson> Supplier::build_all(const Solution& solution, Rebuilds& rebuilds) const {
  for (const LockedPackage& package : solution.packages) {
    if (!package.from_source) continue;
    const FileLock in_use = store_.use();
    if (std::optional<Lesson> lesson =
            lesson_in(built(package, solution, Scrutiny::Stamps, rebuilds)))
      return lesson;
  }
  return std::nullopt;
}

void Supplier::supply(const Solution& solution, Scrutiny scrutiny, const UsePackages& use) const {
  const FileLock in_use = store_.use();
  // Builds come first: their tools are then in the store when the rest is asked for.
  std::vector<StoredPackage> from_source;
  Packages ready_made;
  Rebuilds none;
  for (const LockedPackage& package : solution.packages) {
    if (package.from_source) {
      std::variant<StoreEntry, Lesson> outcome = built(package, solution, scrutiny, none);
      if (const std::optional<Lesson> lesson = lesson_in(outcome)) fail_with_lesson(*lesson);
      from_source.push_back({package, std::get<StoreEntry>(std::move(outcome))});
    } else if (!package.is_in_place()) {
      ready_made.push_back(&package);
    }
  }
  downloads_.gather(ready_made, scrutiny, [&](std::vector<StoredPackage> packages) {
    std::ranges::move(from_source, std::back_inserter(packages));
    use(packages);
  });
}

void fail_with_lesson(const Lesson& lesson) {
  if (std::optional<Diagnostic> failure = lesson.failure) {
    failure->remedy =
        "run `tfprov apply` on the manifest, without --locked. It tries again, so that " +
        lesson.demand();
    throw Error(std::move(*failure));
  }
  throw Error({.what = "the solution rests on incomplete metadata of " + lesson.package,
               .cause = lesson.reason,
               .remedy = "run `tfprov apply` on the manifest, which corrects the lock"});
}

void require_host(const Platform& platform, const std::string& action, std::string remedy) {
  if (platform.is_host()) return;
  throw Error({.code = ErrorCode::Usage,
               .what = fmt::format("cannot {} on this machine", action),
               .cause = fmt::format("the target is {}, and this is {}", platform.name,
                                    Platform::host().name),
               .remedy = std::move(remedy)});
}

}  // namespace tfprov
