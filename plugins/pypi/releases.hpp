#pragma once

#include "engine/values/day.hpp"
#include "plugins/pypi/direct.hpp"
#include "plugins/pypi/file_name.hpp"
#include "plugins/pypi/metadata.hpp"

namespace tfprov::pypi {

/// A wheel or a source that could be installed on the target.
struct Release {
  std::string project;
  Version version;
  IndexFile file{};               // Nameless for a folder or a commit.
  std::vector<PythonFit> fits{};  // Best first; empty for a source.
  std::optional<Direct> direct{};
  std::string commit{};

  // These are as a Candidate has them.
  std::optional<Day> released{};
  int tier = 0;
  bool needs_compiler = false;

  bool is_source() const { return fits.empty(); }
};

/// The first tier of each kind of candidate. Within a kind, pre-releases and sources come later.
constexpr int kChosenGpuBuildTier = 4;
constexpr int kYankedTier = 8;
constexpr int kCondaTier = 12;
constexpr int kOversizedTier = 13;

/// What may be chosen of a project beyond the ordinary.
struct ReleaseFilter {
  bool prereleases = false;   // They rank by version, not after every final release.
  bool sources_last = false;  // Any wheel ranks before any source.
  std::function<bool(const IndexFile&, const Version&)> is_too_new =
      [](const IndexFile&, const Version&) { return false; };
};

struct Releases {
  std::vector<Release> list;  // Best first.
  std::string note;           // What was left out, and why.
};

/// Picks and orders an index's files.
Releases choose_releases(const std::string& project, const std::vector<IndexFile>& files,
                         const Target& target, const ReleaseFilter& filter);

/// The Pythons that a wheel runs on on the target, best first.
std::vector<PythonFit> python_fits(const WheelName& wheel, const Target& target);

}  // namespace tfprov::pypi
