#pragma once

#include <map>
#include <optional>

#include "base/error.hpp"
#include "cache/fetcher.hpp"
#include "plugins/pypi/version.hpp"

namespace tfprov::pypi {

constexpr const char* kSimpleApiTypes =
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, "
    "text/html;q=0.1";

/// A file as an index lists it.
struct IndexFile {
  std::string name{};
  std::string link{};
  std::string page_url{};
  Checksum checksum{};
  uint64_t size = 0;
  std::string requires_python{};
  std::string uploaded{};  // ISO 8601, if the index says.
  bool yanked = false;
  std::optional<std::string> metadata_sha256{};  // Set, if only to "", when `.metadata` is served.
  std::string site_page{};  // Set if it is from a maker's index, not an ordinary one.

  std::string url() const;
  /// Empty unless it is a wheel or a source archive of that project.
  std::optional<Version> version_of(const std::string& project) const;
};

using IndexFiles = std::vector<IndexFile>;

struct ProjectFiles {
  IndexFiles files;
  std::string note;  // Why a release that a user expects may be missing.
  /// The maker's pages that could have added to them and did not answer, each with its error.
  std::map<std::string, Diagnostic> unanswered;
};

/// The checksum in a URL's `#sha256=...`, if any.
Checksum read_fragment_checksum(std::string_view fragment);

/// A project's page of the simple API, in JSON or HTML.
IndexFiles parse_project_page(std::string_view text, const std::string& url);

}  // namespace tfprov::pypi
