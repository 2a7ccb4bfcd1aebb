#pragma once

namespace tfprov {

#ifdef _WIN32
constexpr bool kOnWindows = true;
#else
constexpr bool kOnWindows = false;
#endif

constexpr char kPathListSeparator = kOnWindows ? ';' : ':';

}  // namespace tfprov
