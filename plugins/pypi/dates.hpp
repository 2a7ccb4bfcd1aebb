#pragma once

#include <optional>
#include <set>
#include <string>

#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"
#include "plugins/pypi/releases.hpp"

namespace tfprov::pypi {

/// Holds files to the manifest's `as_of`: by their upload time, else by the catalog's month.
class Dates {
 public:
  explicit Dates(const Request& request) : request_(request) {}

  bool is_too_new(const std::string& project, const IndexFile& file, const Version& version);
  void note_choice(const Release& release);
  /// Says how far `as_of` has held for the choices, unless the index had dates for them all.
  std::optional<std::string> note() const;

 private:
  const Request& request_;
  std::set<std::string> undated_;  // Projects whose index gives no dates.
  std::set<std::string> by_catalog_;
  std::set<std::string> unheld_;
};

}  // namespace tfprov::pypi
