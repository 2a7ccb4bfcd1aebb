#pragma once

#include <mutex>
#include <set>
#include <string>

#include "base/threads.hpp"
#include "plugins/pypi/index.hpp"
#include "plugins/pypi/metadata.hpp"
#include "plugins/pypi/specifier.hpp"

namespace tfprov::pypi {

/// Asks the index for what the solver is likely to want, before it does. The answers only wait in
/// the index's and the reader's memory, so a wrong guess changes no solution.
class LookAhead {
 public:
  LookAhead(const Target& target, Index& index, MetadataReader& reader)
      : target_(target), index_(index), reader_(reader) {}

  void leave_out(const std::string& project) { is_first_call(project); }
  void page(const std::string& project);
  /// Its page, then the metadata of its newest release among `versions`, then the same for what
  /// that release always needs. Only the first call for a project counts.
  void project(const std::string& name, const Specifiers& versions);
  /// Only where that costs little.
  void metadata(const IndexFile& file);

 private:
  bool is_first_call(const std::string& project);
  void follow(const std::string& project, const Specifiers& versions);

  const Target& target_;
  Index& index_;
  MetadataReader& reader_;
  std::mutex mutex_;
  std::set<std::string> seen_;
  Workers workers_{kThreadsForRequests};  // Last, so that its threads end first.
};

}  // namespace tfprov::pypi
