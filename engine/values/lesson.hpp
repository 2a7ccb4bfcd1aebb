#pragma once

#include <string>

namespace tfprov {

/// Something that trying a solution has shown, and that the next solve takes into account.
struct Lesson {
  std::string package;
  std::string reason;  // A whole sentence, without its full stop.
};

}  // namespace tfprov
