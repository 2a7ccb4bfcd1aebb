#pragma once

#include "plugins/pypi/projects.hpp"

namespace tfprov::pypi {

/// Builds wheels through each project's PEP 517 backend. What a build shows goes into `findings`,
/// where the next solve finds it.
class WheelBuilder final : public Builder {
 public:
  WheelBuilder(const Request& request, const Fetcher& fetcher, Progress& progress,
               BuildFindings& findings)
      : request_(request), fetcher_(fetcher), progress_(progress), findings_(findings) {}

  std::string fingerprint(const LockedPackage& package) override;
  std::variant<FileList, Lesson> build(const BuildJob& job) override;
  std::optional<Lesson> review(const StoredPackage& built, const Solution& solution) override;

 private:
  Path prepare_tree(const BuildJob& job) const;
  std::optional<Lesson> review_tools(const BuildJob& job, const Strings& asked);

  const Request& request_;
  const Fetcher& fetcher_;
  Progress& progress_;
  BuildFindings& findings_;
  Memo<std::string> trees_;
};

}  // namespace tfprov::pypi
