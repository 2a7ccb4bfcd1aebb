#pragma once

#include "plugins/pypi/build_failure.hpp"
#include "plugins/pypi/projects.hpp"

namespace tfprov::pypi {

/// Builds wheels through each project's PEP 517 backend. What a build shows of a source's metadata
/// goes into the findings of `projects`, where the next solve finds it.
class WheelBuilder final : public Builder {
 public:
  WheelBuilder(const Request& request, const Fetcher& fetcher, Progress& progress,
               Projects& projects)
      : request_(request),
        fetcher_(fetcher),
        progress_(progress),
        projects_(projects),
        doctor_(request) {}

  std::optional<LockedPackage> prebuilt(const BuildQuery& query, Strings& notes) override;
  BuildNeeds needs(const BuildQuery& query) override;
  std::optional<std::string> staleness(const LockedPackage& package) override;
  std::string describe(const LockedPackage& package) override;
  std::string fingerprint(const LockedPackage& package) override;
  std::variant<FileList, Lesson> build(const BuildJob& job) override;
  std::optional<Lesson> review(const StoredPackage& built, const Solution& solution) override;

 private:
  Path folder_of(const LockedPackage& package) const;
  std::string source_fingerprint(const LockedPackage& package);
  Path prepare_tree(const BuildJob& job) const;
  std::optional<Lesson> ask_before_building(const BuildJob& job, Backend& backend);

  const Request& request_;
  const Fetcher& fetcher_;
  Progress& progress_;
  Projects& projects_;
  BuildDoctor doctor_;
  Memo<std::string> trees_;
};

}  // namespace tfprov::pypi
