// The test vectors of pypa/packaging and conda. They are not part of the project: these tests
// read them from ../shared/data/versions, and count as skipped without it.

#include <doctest/doctest.h>

#include "plugins/conda/spec.hpp"
#include "plugins/pypi/marker.hpp"
#include "plugins/pypi/releases.hpp"
#include "plugins/python/python.hpp"

namespace tfprov {
namespace {

Path vector_folder() {
  return Path(TFPROV_SHARED_DATA) / "versions";
}

void for_rows(const std::string& file, const std::function<bool(const Strings&)>& holds) {
  const std::string text = read_file(vector_folder() / (file + ".tsv"));
  const auto lines = words(text, "\n");
  REQUIRE(lines.size() > 1);
  for (size_t i = 1; i < lines.size(); ++i) {
    const auto fields = split(lines[i], '\t');
    CHECK_MESSAGE(holds({fields.begin(), fields.end()}), (file + ": " + std::string(lines[i])));
  }
}

pypi::Version pep440(std::string_view text) {
  return pypi::Version::parse(text).value();
}
conda::Version conda_version(std::string_view text) {
  return conda::Version::parse(text).value();
}

/// The versions that the solver would be offered before any fall-back on pre-releases.
std::string filter(const std::string& specifier, const std::string& mode,
                   const std::string& candidates) {
  const pypi::Specifiers versions = pypi::Specifiers::parse(specifier).value();
  std::vector<pypi::IndexFile> files;
  for (const std::string_view version : words(candidates)) {
    if (versions.contains(pep440(version)))
      files.push_back({.name = "a-" + std::string(version) + ".tar.gz"});
  }
  const pypi::ReleaseFilter filter{.prereleases = mode == "allow" ||
                                                  (mode == "auto" && versions.names_prerelease())};
  const std::vector<pypi::Release> ranked =
      pypi::choose_releases("a", files, {.platform = Platform::named("linux-64"), .glibc = "2.17"},
                            filter)
          .list;
  const bool finals_only = mode == "deny" || (!filter.prereleases && !ranked.empty() &&
                                              !ranked[0].version.is_prerelease());
  Strings kept;
  for (const pypi::Release& release : ranked) {
    if (finals_only && release.version.is_prerelease()) break;
    kept.insert(kept.begin(), release.version.str());
  }
  return join(kept, " ");
}

TEST_SUITE("outside vectors" * doctest::skip(!fs::exists(vector_folder()))) {
  TEST_CASE("PEP 440 versions") {
    std::vector<pypi::Version> earlier;
    for_rows("pep440_order", [&](const Strings& row) {
      const pypi::Version version = pep440(row[1]);
      const bool is_last = std::ranges::all_of(
          earlier, [&](const auto& other) { return other < version && version > other; });
      earlier.push_back(version);
      return is_last;
    });
    for_rows("pep440_normalize", [](const Strings& row) { return pep440(row[0]).str() == row[1]; });
    for_rows("pep440_invalid", [](const Strings& row) { return !pypi::Version::parse(row[0]); });
    for_rows("pep440_is_prerelease", [](const Strings& row) {
      return pep440(row[0]).is_prerelease() == (row[1] == "true");
    });
  }

  TEST_CASE("PEP 440 specifiers") {
    for_rows("pep440_specifier_match", [](const Strings& row) {
      return pypi::Specifiers::parse(row[0]).value().contains(pep440(row[1])) == (row[2] == "true");
    });
    for_rows("pep440_specifier_invalid",
             [](const Strings& row) { return !pypi::Specifiers::parse(row[0]); });
    for_rows("pep440_filter",
             [](const Strings& row) { return filter(row[0], row[1], row[2]) == row[3]; });
  }

  TEST_CASE("PEP 508 markers and PEP 503 names") {
    for_rows("pep508_marker_eval", [](const Strings& row) {
      pypi::MarkerValues values;
      for (const std::string_view pair : words(row[1], ";")) values.emplace(cut(pair, "="));
      return pypi::Marker::parse(row[0]).value().holds(values) == (row[2] == "true");
    });
    for_rows("pep508_marker_invalid",
             [](const Strings& row) { return !pypi::Marker::parse(row[0]); });
    for_rows("pep503_name_normalize",
             [](const Strings& row) { return fold_name(row[0]) == row[1]; });
  }

  TEST_CASE("wheel file names") {
    for_rows("wheel_filename", [](const Strings& row) {
      const pypi::WheelName wheel = pypi::WheelName::parse(row[0]).value();
      Strings tags;
      for (const pypi::Tag& tag : wheel.tags)
        tags.push_back(join({tag.python, tag.abi, tag.platform}, "-"));
      std::ranges::sort(tags);
      return Strings{row[0], wheel.name, wheel.version.str(), wheel.build, join(tags, " ")} == row;
    });
    for_rows("wheel_filename_invalid",
             [](const Strings& row) { return !pypi::WheelName::parse(row[0]); });
  }

  TEST_CASE("conda versions") {
    std::vector<Strings> earlier;
    for_rows("conda_order", [&](const Strings& row) {
      earlier.push_back(row);
      return std::ranges::all_of(earlier, [&](const Strings& other) {
        return other[0] != row[0] || (conda_version(other[2]) <=> conda_version(row[2])) ==
                                         (std::stoi(other[1]) <=> std::stoi(row[1]));
      });
    });
    for_rows("conda_version_invalid",
             [](const Strings& row) { return !conda::Version::parse(row[0]); });
  }

  TEST_CASE("conda specs") {
    for (const char* file : {"conda_spec_match", "conda_spec_match_regex"}) {
      for_rows(file, [](const Strings& row) {
        return conda::parse_version_spec(row[0]).value()(conda_version(row[1])) ==
               (row[2] == "true");
      });
    }
    for_rows("conda_spec_invalid",
             [](const Strings& row) { return !conda::parse_version_spec(row[0]); });
    for_rows("conda_matchspec", [](const Strings& row) {
      const conda::MatchSpec spec = conda::MatchSpec::parse(row[0]).value();
      return (spec.name == row[1] && spec.matches(conda_version(row[2]), row[3])) ==
             (row[4] == "true");
    });
  }
}

}  // namespace
}  // namespace tfprov
