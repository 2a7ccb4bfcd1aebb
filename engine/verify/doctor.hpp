#pragma once

#include <string>
#include <vector>

#include "engine/verify/verify.hpp"

namespace tfprov {

struct Cause {
  std::string cause;
  std::string fix;
};

struct Diagnosis {
  std::vector<Cause> causes;    // The deepest first.
  std::vector<Cause> cautions;  // What may go wrong, though nothing was seen to.
  std::vector<CheckResult> results;
  std::string manifest;  // For the same frameworks, or the nearest that would work on this machine.
};

/// Holds the machine, and an environment with these packages, against the catalog and its checks.
Diagnosis diagnose(const Compatibility& compatibility, const Checker& checker,
                   const GpuReport& machine, const Subject& subject,
                   const std::vector<LockedPackage>& packages, const ImportSpec& imports);

}  // namespace tfprov
