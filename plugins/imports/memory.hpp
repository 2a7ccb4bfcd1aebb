#pragma once

#include <memory>

#include "engine/interfaces/check.hpp"

namespace tfprov::imports {

/// Remembers the Python programs that checks have run, each as a file in `folder`. A pass counts
/// for another generation if all of these hold:
/// - The machine, tfprov and every variable that the program would get are the same.
/// - Every file that it loaded from outside the stack is unchanged.
/// - The generation has every package that the program had.
/// - It never asked for any package that the generation has besides.
///
/// Null where a program cannot be traced.
std::unique_ptr<CheckMemory> make_memory(const CheckContext& context, const Path& folder);

}  // namespace tfprov::imports
