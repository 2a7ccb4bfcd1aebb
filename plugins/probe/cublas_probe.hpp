#pragma once

#include <string>

namespace tfprov::probe {

/// On every visible GPU, multiplies matrices through these two libraries and compares with the
/// CPU. Returns what it found; throws a Verification error for a failed call or a wrong number.
/// A bad library can crash or hang, so this belongs in a process of its own.
std::string probe_cublas(const std::string& cudart, const std::string& cublas);

}  // namespace tfprov::probe
