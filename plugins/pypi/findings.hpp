#pragma once

#include <map>
#include <string>

#include "engine/values/platform.hpp"
#include "plugins/pypi/metadata.hpp"

namespace tfprov::pypi {

/// By the minor version of Python, such as 3.11.
using MetadataByPython = std::map<std::string, Metadata>;

std::string minor_version(std::string_view python);

/// What builds have shown of sources: their dependencies, and further tools that they need. A
/// setup.py may answer differently for each Python and platform, so a finding holds only for the
/// one that it was made with. A source is named by its `source_id`.
class BuildFindings {
 public:
  BuildFindings(const Fetcher& fetcher, const Platform& platform)
      : folder_(fetcher.cache_folder("built-metadata") / platform.name) {}

  MetadataByPython of_this_command(const std::string& source) const;
  /// Those of earlier commands too. Use them only in place of a build that would be needed anyway,
  /// or the lock would depend on what is in the cache.
  MetadataByPython remembered(const std::string& source) const;
  /// The latest that has the source's name and version.
  std::optional<Metadata> identity(const std::string& source) const;

  void add_wheel(const std::string& source, const std::string& python, Metadata wheel);
  void add_tools(const std::string& source, const std::string& python, const Strings& requirements);

 private:
  void put(const std::string& source, const std::string& python, const Metadata& metadata);

  Path folder_;
  std::map<std::string, MetadataByPython> found_;
  std::map<std::string, Metadata> latest_wheels_;
};

}  // namespace tfprov::pypi
