#include "engine/lock/lock.hpp"

#include <functional>
#include <set>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"

namespace tfprov {
namespace {

constexpr Format kLockFormat{"lock", 2,
                             "restore it from version control, or delete it and run `tfprov lock`"};

/// Calls `visit` for each member that is stored only when it is not empty.
template <class Package, class Visit>
void for_optional_members(Package& package, Visit visit) {
  visit("build", package.build);
  visit("origin", package.origin);
  visit("file", package.file);
  visit("sha256", package.sha256);
  visit("depends", package.depends);
  visit("constrains", package.constrains);
  visit("details", package.details.stored());
}

template <class Spec, class Visit>
void for_optional_spec_members(Spec& spec, Visit visit) {
  visit("variables", spec.variables);
  visit("manifest_variables", spec.manifest_variables);
  visit("toolchains", spec.toolchains);
  visit("from_machine", spec.from_machine);
  visit("gpus", spec.gpus);
  visit("day", spec.day);
  visit("downloads", spec.downloads);
}

/// Up to 0.2, a solution had only its sentences, each starting with the name of who is speaking.
void recover_edges(Solution& solution) {
  for (const auto& [name, sentences] : solution.reasons) {
    for (const std::string& sentence : sentences) {
      const auto [first, rest] = cut(sentence, " ");
      const std::string by(sentence.starts_with(kTheManifest) ? kTheManifest : first);
      Strings& edges =
          (rest.starts_with("allows only") ? solution.limited_by : solution.needed_by)[name];
      if (!has(edges, by)) edges.push_back(by);
    }
  }
}

Lock parse_lock(std::string_view text, const Path& path) {
  Lock lock;
  parse_document(kLockFormat, text, path,
                 [&](const Json& json) { json.at("solutions").get_to(lock.solutions); });
  return lock;
}

/// The text with only our side of each conflict, and with only theirs.
std::array<std::string, 2> sides_of(std::string_view text) {
  enum class Part { Common, Ours, Base, Theirs };
  constexpr std::array kMarkers{std::pair{"<<<<<<<", Part::Ours}, std::pair{"|||||||", Part::Base},
                                std::pair{"=======", Part::Theirs},
                                std::pair{">>>>>>>", Part::Common}};
  std::array<std::string, 2> sides;
  Part part = Part::Common;
  for (const std::string_view line : split(text, '\n')) {
    const auto* marker = std::ranges::find_if(
        kMarkers, [&](const auto& known) { return line.starts_with(known.first); });
    if (marker != kMarkers.end()) {
      part = marker->second;
      continue;
    }
    if (part == Part::Common || part == Part::Ours) sides[0].append(line).append("\n");
    if (part == Part::Common || part == Part::Theirs) sides[1].append(line).append("\n");
  }
  return sides;
}

Solution merge(const Solution& ours, const Solution& theirs) {
  if (Json(ours) == Json(theirs)) return ours;
  std::map<std::pair<std::string, std::string>, const LockedPackage*> pins;
  for (const Solution* side : {&ours, &theirs}) {
    for (const LockedPackage& package : side->packages) {
      const auto [known, is_new] = pins.try_emplace({package.source, package.name}, &package);
      if (is_new || known->second == nullptr) continue;
      if (known->second->version != package.version ||
          known->second->details.get(kCommit) != package.details.get(kCommit))
        known->second = nullptr;
    }
  }
  Solution merged{.requested = {kMerged}, .lessons = ours.lessons};
  std::ranges::copy_if(theirs.lessons, std::back_inserter(merged.lessons),
                       [&](const Lesson& lesson) { return !has(ours.lessons, lesson); });
  for (const auto& pin : pins) {
    if (pin.second != nullptr) merged.packages.push_back(*pin.second);
  }
  return merged;
}

Lock mend(std::string_view text, const Path& path) {
  std::array<std::string, 2> sides = sides_of(text);
  // git merges lines, so what it has put together for one side need not be JSON.
  if (!Json::accept(sides[0])) sides[0] = sides[1];
  if (!Json::accept(sides[1])) sides[1] = sides[0];
  Lock lock = parse_lock(sides[0], path);
  for (const auto& [kind, theirs] : parse_lock(sides[1], path).solutions) {
    Solution& ours = lock.solutions.try_emplace(kind, theirs).first->second;
    ours = merge(ours, theirs);
  }
  lock.was_mended = true;
  return lock;
}

}  // namespace

NLOHMANN_JSON_SERIALIZE_ENUM(Lesson::Kind, {{Lesson::Kind::Metadata, nullptr},
                                            {Lesson::Kind::Addition, "addition"},
                                            {Lesson::Kind::OfItsTime, "of its time"},
                                            {Lesson::Kind::AllOfItsTime, "all of its time"},
                                            {Lesson::Kind::Earlier, "earlier"},
                                            {Lesson::Kind::Replacement, "replacement"},
                                            {Lesson::Kind::FromSource, "from source"},
                                            {Lesson::Kind::BuildRequirement, "build requirement"},
                                            {Lesson::Kind::Toolchain, "toolchain"},
                                            {Lesson::Kind::ToolsOfDay, "tools of a day"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PackageRef, source, name, version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Lesson, package, reason, kind, source, cause,
                                                import, below, day)

const LockedPackage* Solution::find(const PackageRef& package) const {
  const auto found = std::ranges::find_if(packages, [&](const LockedPackage& own) {
    return own.name == package.name && own.source == package.source;
  });
  return found == packages.end() ? nullptr : &*found;
}

void Solution::require_an_order_of_builds() const {
  std::set<const LockedPackage*> ordered;
  std::vector<const LockedPackage*> chain;
  const std::function<void(const LockedPackage&)> visit = [&](const LockedPackage& package) {
    if (!package.from_source || ordered.contains(&package)) return;
    if (has(chain, &package)) {
      throw Error({.code = ErrorCode::NoSolution,
                   .what = fmt::format("cannot build {} from source", package.label()),
                   .cause = fmt::format("it needs {} to build, which needs it in turn",
                                        chain.back()->label()),
                   .remedy = "choose a version of one of them that has a wheel"});
    }
    chain.push_back(&package);
    for (const LockedPackage& tool : package.spec.tools) visit(tool);
    for (const PackageRef& seen : package.spec.from_stack.value_or(std::vector<PackageRef>())) {
      if (const LockedPackage* own = find(seen)) visit(*own);
    }
    chain.pop_back();
    ordered.insert(&package);
  };
  for (const LockedPackage& package : packages) visit(package);
}

bool Solution::is_named(const std::string& name) const {
  const auto users = needed_by.find(name);
  return users != needed_by.end() && has(users->second, kTheManifest);
}

void to_json(Json& json, const LockedPackage& package) {
  json["source"] = package.source;
  json["name"] = package.name;
  json["version"] = package.version;
  for_optional_members(package, [&](const char* key, const auto& value) {
    if (!value.empty()) json[key] = value;
  });
  if (package.size > 0) json["size"] = package.size;
  if (!package.from_source) return;
  json["build_with"] = package.spec.tools;
  if (!package.spec.from_stack) return;
  Json& spec = json["build_spec"];
  spec["from_stack"] = *package.spec.from_stack;
  for_optional_spec_members(package.spec, [&](const char* key, const auto& value) {
    if (!value.empty()) spec[key] = value;
  });
}

void from_json(const Json& json, LockedPackage& package) {
  json.at("source").get_to(package.source);
  json.at("name").get_to(package.name);
  json.at("version").get_to(package.version);
  for_optional_members(package, [&](const char* key, auto& value) {
    if (json.contains(key)) json[key].get_to(value);
  });
  package.size = number_at(json, "size");
  package.from_source = json.contains("build_with");
  if (package.from_source) json["build_with"].get_to(package.spec.tools);
  if (!json.contains("build_spec")) return;
  const Json& spec = json["build_spec"];
  spec.at("from_stack").get_to(package.spec.from_stack.emplace());
  for_optional_spec_members(package.spec, [&](const char* key, auto& value) {
    if (spec.contains(key)) spec[key].get_to(value);
  });
}

void to_json(Json& json, const Solution& solution) {
  json["requested"] = solution.requested;
  json["stack"] = solution.stack;
  json["packages"] = solution.packages;
  json["reasons"] = solution.reasons;
  json["choices"] = solution.choices;
  if (!solution.needed_by.empty()) json["needed_by"] = solution.needed_by;
  if (!solution.limited_by.empty()) json["limited_by"] = solution.limited_by;
  json["notes"] = solution.notes;
  if (!solution.lessons.empty()) json["lessons"] = solution.lessons;
}

void from_json(const Json& json, Solution& solution) {
  json.at("requested").get_to(solution.requested);
  json.at("stack").get_to(solution.stack);
  json.at("packages").get_to(solution.packages);
  if (json.contains("reasons")) json["reasons"].get_to(solution.reasons);
  if (json.contains("limited_by")) json["limited_by"].get_to(solution.limited_by);
  if (json.contains("needed_by")) {
    json["needed_by"].get_to(solution.needed_by);
  } else {
    recover_edges(solution);
  }
  if (json.contains("choices")) json["choices"].get_to(solution.choices);
  solution.notes = texts_at(json, "notes");
  if (json.contains("lessons")) json["lessons"].get_to(solution.lessons);
  solution.require_an_order_of_builds();
}

Lock read_lock(const Path& path, MergeConflict conflict) {
  const std::optional<std::string> text = read_file_if_present(path);
  if (!text) return {};
  const std::optional<int> marker = merge_marker_line(*text);
  if (!marker) return parse_lock(*text, path);
  if (conflict == MergeConflict::Mend) return mend(*text, path);
  fail_at({path.string(), *marker, 1}, "the lock has the markers of a merge conflict",
          "run `tfprov lock`, which keeps the pins that both sides agree on");
}

std::string lock_text(const Lock& lock) {
  Json json;
  json["solutions"] = lock.solutions;
  // Format 2 adds only `build_spec`, so a lock that has none stays readable for earlier releases.
  const auto has_spec = [](const auto& entry) {
    return std::ranges::any_of(entry.second.packages, [](const LockedPackage& p) {
      return p.spec.from_stack.has_value();
    });
  };
  Format format = kLockFormat;
  if (std::ranges::none_of(lock.solutions, has_spec)) format.version = 1;
  return document_text(format, std::move(json));
}

}  // namespace tfprov
