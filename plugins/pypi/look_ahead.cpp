#include "plugins/pypi/look_ahead.hpp"

#include "plugins/pypi/releases.hpp"
#include "plugins/pypi/requirement.hpp"

namespace tfprov::pypi {

bool LookAhead::is_first_call(const std::string& project) {
  const std::lock_guard guard(mutex_);
  return seen_.insert(project).second;
}

void LookAhead::page(const std::string& project) {
  if (is_first_call(project)) workers_.start([this, project] { index_.files(project); });
}

void LookAhead::project(const std::string& name, const Specifiers& versions) {
  if (is_first_call(name)) workers_.start([this, name, versions] { follow(name, versions); });
}

void LookAhead::metadata(const IndexFile& file) {
  if (reader_.is_cheap(file)) workers_.start([this, file] { reader_.read(file); });
}

void LookAhead::follow(const std::string& project, const Specifiers& versions) {
  // Indexes list the newest last.
  const IndexFiles& files = index_.files(project).files;
  const auto likely = std::find_if(files.rbegin(), files.rend(), [&](const IndexFile& file) {
    const std::optional<WheelName> wheel = WheelName::parse(file.name);
    return wheel && !file.yanked && !wheel->version.is_prerelease() &&
           versions.contains(wheel->version) && !python_fits(*wheel, target_).empty();
  });
  if (likely == files.rend() || !reader_.is_cheap(*likely)) return;
  for (const std::string& line : reader_.read(*likely).dependencies.value_or(Strings())) {
    const std::optional<Requirement> need =
        Requirement::parse(line, Requirement::Author::Publisher);
    if (need && !need->marker && need->url.empty()) this->project(need->name, need->versions);
  }
}

}  // namespace tfprov::pypi
