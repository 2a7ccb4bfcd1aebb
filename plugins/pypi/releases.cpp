#include "plugins/pypi/releases.hpp"

#include <set>
#include <tuple>

#include <fmt/core.h>

#include "cache/url.hpp"

namespace tfprov::pypi {
namespace {

struct Ranked {
  Release release;
  uint64_t platform = 0;
  std::pair<uint64_t, std::string> build{};
};

std::optional<Ranked> rank_wheel(const WheelName& wheel, const IndexFile& file,
                                 const Target& target) {
  Ranked ranked{{wheel.name, wheel.version, file, python_fits(wheel, target)}};
  if (ranked.release.fits.empty()) return std::nullopt;
  for (const Tag& tag : wheel.tags)
    ranked.platform = std::max(ranked.platform, platform_rank(tag.platform, target).value_or(0));
  std::string_view build = wheel.build;
  ranked.build.first = parse_number(consume_while(build, is_digit)).value_or(0);
  ranked.build.second = build;
  return ranked;
}

void sort_releases(std::vector<Ranked>& ranked, bool compiled, const ReleaseFilter& filter) {
  // Compiling takes tools and headers that few machines have, so any wheel is the better bet.
  for (Ranked& entry : ranked) {
    Release& release = entry.release;
    release.needs_compiler = release.is_source() && compiled;
    release.tier = (release.file.yanked ? kYankedTier : 0) +
                   (release.version.is_prerelease() && !filter.prereleases ? 2 : 0) +
                   (release.needs_compiler || (release.is_source() && filter.sources_last) ? 1 : 0);
  }
  std::ranges::stable_sort(ranked, [&](const Ranked& a, const Ranked& b) {
    if (a.release.tier != b.release.tier) return a.release.tier < b.release.tier;
    if (a.release.version != b.release.version) return a.release.version > b.release.version;
    if (a.release.is_source() || b.release.is_source()) return !a.release.is_source();
    return std::tuple(a.release.fits[0].rank(), a.platform, a.build) >
           std::tuple(b.release.fits[0].rank(), b.platform, b.build);
  });
}

/// A version is as old as its first file. Wheels for later Pythons are often added years after.
void add_release_days(std::vector<Ranked>& ranked) {
  std::map<Version, Day> first_file;
  for (const Ranked& entry : ranked) {
    if (const std::optional<Day> day = parse_day(entry.release.file.uploaded)) {
      Day& first = first_file.try_emplace(entry.release.version, *day).first->second;
      first = std::min(first, *day);
    }
  }
  for (Ranked& entry : ranked) {
    if (const auto found = first_file.find(entry.release.version); found != first_file.end())
      entry.release.released = found->second;
  }
}

/// Many a release got its Linux wheels months after its source. They are the same library, and
/// serve where the release was out in time but had no wheel for the target.
void add_late_wheels(const std::string& project, const std::vector<IndexFile>& files,
                     const ReleaseFilter& filter, std::vector<Ranked> late,
                     std::vector<Ranked>& ranked) {
  if (late.empty()) return;
  std::set<Version> wanting;
  for (const IndexFile& file : files) {
    const std::optional<Version> version = file.version_of(project);
    if (version && !filter.is_too_new(file, *version)) wanting.insert(*version);
  }
  for (const Ranked& entry : ranked) {
    if (!entry.release.is_source()) wanting.erase(entry.release.version);
  }
  for (Ranked& entry : late) {
    if (wanting.contains(entry.release.version)) ranked.push_back(std::move(entry));
  }
}

}  // namespace

std::vector<PythonFit> python_fits(const WheelName& wheel, const Target& target) {
  std::vector<PythonFit> fits;
  for (const Tag& tag : wheel.tags) {
    const std::optional<PythonFit> fit =
        platform_rank(tag.platform, target) ? PythonFit::of(tag) : std::nullopt;
    if (fit && !std::ranges::contains(fits, fit->rank(), &PythonFit::rank)) fits.push_back(*fit);
  }
  std::ranges::sort(fits, std::greater(), &PythonFit::rank);
  return fits;
}

Releases choose_releases(const std::string& project, const std::vector<IndexFile>& files,
                         const Target& target, const ReleaseFilter& filter) {
  std::vector<Ranked> ranked;
  std::vector<Ranked> late_wheels;
  std::set<std::string> notes;
  bool compiled = false;
  for (const IndexFile& file : files) {
    std::optional<Ranked> found;
    if (const std::optional<WheelName> wheel = WheelName::parse(file.name);
        wheel && wheel->name == project) {
      compiled = compiled || wheel->tags[0].platform != "any";
      found = rank_wheel(*wheel, file, target);
    } else if (auto sdist = parse_sdist_name(file.name, project)) {
      found = Ranked{{project, std::move(sdist->second), file}};
    }
    if (!found) continue;
    if (filter.is_too_new(file, found->release.version)) {
      notes.insert("later releases are past `as_of`");
      if (!found->release.is_source()) late_wheels.push_back(std::move(*found));
    } else {
      ranked.push_back(std::move(*found));
    }
  }
  add_late_wheels(project, files, filter, std::move(late_wheels), ranked);
  if (ranked.empty() && notes.empty()) {
    notes.insert(files.empty() ? "in the Python index"
                               : "for CPython on " + platform_in_words(target));
  }
  add_release_days(ranked);
  sort_releases(ranked, compiled, filter);
  Releases releases{{}, join({notes.begin(), notes.end()}, "; ")};
  for (Ranked& entry : ranked) releases.list.push_back(std::move(entry.release));
  return releases;
}

}  // namespace tfprov::pypi
