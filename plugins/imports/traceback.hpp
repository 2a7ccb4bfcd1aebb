#pragma once

#include "plugins/python/installed.hpp"

namespace tfprov::imports {

/// What Python has printed of an exception.
struct Traceback {
  std::vector<Path> files;      // Of its frames, the outermost first.
  std::string error;            // The exception's own lines, and those of any that it came from.
  std::string preamble;         // What was printed before the first frame.
  std::string last_line;        // The first line of the last exception.
  std::string missing_module;   // If that was what it could not find.
  std::string missing_library;  // The same for a shared library.

  static Traceback parse(std::string_view output);

  /// `last_line`, short and without paths.
  std::string symptom() const;
};

/// What was being imported, if a check knows.
struct Attempted {
  const python::Installed* project = nullptr;
  std::string entry{};  // Or else this entry of the manifest's `imports`.
};

/// The packages that the failure points to. It names a project that is not installed only if the
/// catalog knows it for the module, or if the importer lists it in an extra.
Clues read_clues(const Traceback& traceback, const CheckContext& context,
                 python::Inventory& inventory, const Attempted& attempted);

/// For a missing module that has no such project. Otherwise it is empty.
std::string suggestion_for(const Traceback& traceback, const Clues& clues);

}  // namespace tfprov::imports
