#include "engine/supply/supply.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/link/lay_out.hpp"
#include "engine/link/link.hpp"

namespace tfprov {
namespace {

/// What there is to say of a build's tools is said when the stack itself is linked.
class SilentProgress final : public Progress {
 public:
  void say(const std::string& /*line*/) override {}
  void warn(const std::string& /*line*/) override {}
  void transferred(const std::string& /*name*/, uint64_t /*done*/, uint64_t /*total*/) override {}
  void transfer_ended(const std::string& /*name*/, bool /*complete*/) override {}
};

template <class Result>
std::optional<Lesson> lesson_in(const std::variant<Result, Lesson>& outcome) {
  const Lesson* lesson = std::get_if<Lesson>(&outcome);
  return lesson != nullptr ? std::optional(*lesson) : std::nullopt;
}

}  // namespace

std::optional<Lesson> Supplier::build(const LockedPackage& package, const std::string& key,
                                      std::vector<StoredPackage> inputs) const {
  std::optional<StoreEntry> source;
  if (!package.sha256.empty()) {
    source = std::move(inputs.back().entry);
    inputs.pop_back();
  }
  progress_.say(fmt::format("Building {} from source{}", package.label(),
                            package.incomplete ? " to learn its dependencies" : ""));
  const Store::Workspace workspace(store_);
  SilentProgress silent;
  Layout tools(workspace.path() / "tools", Platform::host());
  lay_out(plugins_, inputs, tools, silent);
  link_layout(tools, silent);

  Store::Batch batch(store_);
  std::optional<Lesson> lesson;
  batch.add(key, [&](const Path& folder) {
    std::variant<FileList, Lesson> outcome =
        plugins_.builder(package.source)
            .build({package, std::move(source), tools, workspace.path(), folder});
    lesson = lesson_in(outcome);
    return lesson ? FileList() : std::get<FileList>(std::move(outcome));
  });
  if (!lesson) batch.commit();
  return lesson;
}

std::variant<StoreEntry, Lesson> Supplier::built(const LockedPackage& package,
                                                 const Solution& solution,
                                                 Scrutiny scrutiny) const {
  const std::string key = store_key(plugins_, package, solution);
  std::optional<StoreEntry> entry = store_.open(key, scrutiny);
  std::optional<Lesson> lesson;
  if (!entry) {
    downloads_.gather(build_inputs(plugins_, package, solution), scrutiny,
                      [&](std::vector<StoredPackage> inputs) {
                        lesson = build(package, key, std::move(inputs));
                      });
  }
  if (lesson) return *lesson;
  StoredPackage result{package, entry ? std::move(*entry) : stored(store_, key)};
  lesson = plugins_.builder(package.source).review(result, solution);
  if (lesson) return *lesson;
  return std::move(result.entry);
}

std::optional<Lesson> Supplier::complete(const Solution& solution, const Platform& platform) const {
  const auto package = std::ranges::find_if(solution.packages, &LockedPackage::incomplete);
  if (package == solution.packages.end()) return std::nullopt;
  if (!package->from_source) {
    plugins_.downloader(package->source).learn_checksum(*package);
    return Lesson{package->name, "The lock pins " + package->file + " as it came now"};
  }
  require_host(platform, "build " + package->label() + " to learn its dependencies",
               "lock there, or choose a version of it that has a wheel");
  const FileLock in_use = store_.use();
  return lesson_in(built(*package, solution, Scrutiny::Stamps));
}

std::optional<Lesson> Supplier::build_all(const Solution& solution) const {
  for (const LockedPackage& package : solution.packages) {
    if (!package.from_source) continue;
    const FileLock in_use = store_.use();
    if (std::optional<Lesson> lesson = lesson_in(built(package, solution, Scrutiny::Stamps)))
      return lesson;
  }
  return std::nullopt;
}

void Supplier::supply(const Solution& solution, Scrutiny scrutiny, const UsePackages& use) const {
  const FileLock in_use = store_.use();
  // Builds come first: their tools are then in the store when the rest is asked for.
  std::vector<StoredPackage> from_source;
  Packages ready_made;
  for (const LockedPackage& package : solution.packages) {
    if (package.from_source) {
      std::variant<StoreEntry, Lesson> outcome = built(package, solution, scrutiny);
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
