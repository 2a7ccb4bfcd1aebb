#include "plugins/pypi/dates.hpp"

#include <fmt/core.h>

namespace tfprov::pypi {

bool Dates::is_too_new(const std::string& project, const IndexFile& file, const Version& version) {
  const std::optional<Written>& as_of = request_.manifest.as_of;
  if (!as_of) return false;
  if (!file.uploaded.empty()) return file.uploaded.substr(0, as_of->text.size()) > as_of->text;
  undated_.insert(project);
  return request_.catalog.month_of(project, version.str()) > as_of->text;
}

void Dates::note_choice(const Release& release) {
  if (!undated_.contains(release.project) || !release.file.uploaded.empty()) return;
  const bool is_known = !request_.catalog.month_of(release.project, "9999").empty();
  (is_known ? by_catalog_ : unheld_).insert(release.project);
}

std::optional<std::string> Dates::note() const {
  if (by_catalog_.empty() && unheld_.empty()) return std::nullopt;
  const auto names = [](const std::set<std::string>& projects) {
    return join({projects.begin(), projects.end()}, ", ");
  };
  Strings parts{"the index gives no upload dates"};
  if (!by_catalog_.empty())
    parts.push_back("`as_of` goes by the catalog's release months for " + names(by_catalog_));
  if (!unheld_.empty()) parts.push_back("`as_of` does not hold back " + names(unheld_));
  return join(parts, "; ");
}

}  // namespace tfprov::pypi
