#pragma once

#include <set>

#include "engine/supply/downloads.hpp"
#include "engine/target/compatibility.hpp"

namespace tfprov {

/// Packages to build again although the store has them. One command builds each once.
struct Rebuilds {
  Strings names{};
  std::set<std::string> keys_done{};
};

/// Brings the packages of a solution into the store: downloaded, checked, unpacked and built.
class Supplier {
 public:
  using UsePackages = std::function<void(const std::vector<StoredPackage>&)>;

  Supplier(Compatibility compatibility, const PackagePlugins& plugins, Downloads downloads,
           const Store& store, Progress& progress)
      : compatibility_(compatibility),
        plugins_(plugins),
        downloads_(std::move(downloads)),
        store_(store),
        progress_(progress) {}

  /// Fetches or builds the first package whose checksum or dependencies the solver could not know.
  /// Empty if there is none.
  std::optional<Lesson> complete(const Solution& solution, const Platform& platform) const;

  /// Builds what comes as source, and stops at the first build that shows the solution to be wrong.
  std::optional<Lesson> build_all(const Solution& solution, Rebuilds& rebuilds) const;

  /// For a solution that is settled, so that a lesson is an error. Store entries that fail
  /// `scrutiny` are made again. New ones get their names only after `use`, so that one sync covers
  /// both them and what was linked from them.
  void supply(const Solution& solution, Scrutiny scrutiny, const UsePackages& use) const;

 private:
  std::variant<StoreEntry, Lesson> built(const LockedPackage& package, const Solution& solution,
                                         Scrutiny scrutiny, Rebuilds& rebuilds) const;
  std::optional<Lesson> build(const LockedPackage& package, const Solution& solution,
                              const std::vector<StoredPackage>& inputs, bool replaces) const;
  const LockedPackage* find_in_stack(const Solution& solution,
                                     const std::function<bool(const StoreEntry&)>& test) const;
  void fetch(const Packages& archives, Scrutiny scrutiny) const;

  Compatibility compatibility_;
  const PackagePlugins& plugins_;
  Downloads downloads_;
  const Store& store_;
  Progress& progress_;
};

/// The error for a lesson that comes when nothing can be solved again.
[[noreturn]] void fail_with_lesson(const Lesson& lesson);

/// Throws a Usage error unless `platform` is this machine's. `action` is what needs that.
void require_host(const Platform& platform, const std::string& action, std::string remedy);

}  // namespace tfprov
