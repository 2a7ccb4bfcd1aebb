#pragma once

#include <deque>
#include <mutex>

#include "plugins/python/installed.hpp"

namespace tfprov::imports {

/// Imports for a row of checks, in one interpreter for as long as that goes well. The first check
/// that asks starts it for itself and all after it.
class Importer {
 public:
  /// `packages` are names of packages, and `modules` are entries of the manifest's `imports`.
  Importer(Strings packages, Strings modules)
      : packages_(std::move(packages)), modules_(std::move(modules)) {}

  /// `check` counts through the packages, and then the modules.
  Verdict verdict(size_t check, const CheckContext& context);

 private:
  enum class Need {
    Required,
    Secondary,   // It lies beside the project's main module, and may need an optional dependency.
    Integration  // It joins two packages that the manifest names, and may need much else.
  };
  struct Import {
    size_t check;
    std::string module;
    Need need = Need::Required;
    std::string first{};  // A module that loads the libraries which this one links to.
    std::optional<Outcome> outcome{};

    std::string entry() const { return (first.empty() ? "" : first + ",") + module; }
  };

  void list_imports(const CheckContext& context);
  void run_from(size_t first, const CheckContext& context);

  std::mutex mutex_;
  Strings packages_;
  Strings modules_;
  std::optional<std::vector<Import>> imports_;
};

}  // namespace tfprov::imports
