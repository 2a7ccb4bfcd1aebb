#pragma once

#include <string>
#include <vector>

#include "engine/stack/recipe.hpp"

namespace tfprov {

enum class CheckKind {
  Libraries,  // It reads binaries, and runs nothing.
  Import,     // It runs with the GPUs hidden.
  Gpu,        // It needs a GPU.
  Custom      // The manifest's own.
};

/// What can be read from a failure.
struct Clues {
  std::string symptom{};        // In one line that names no path of this machine.
  std::vector<Fault> faults{};  // The likeliest first.
};

struct CheckResult {
  enum class Status { Passed, Failed, Skipped };

  std::string name{};
  Status status = Status::Failed;
  std::string detail{};
  std::string identity{};  // What was checked and on what; see `Check`.
  std::string remedy{};
  std::string machine{};   // The driver and GPUs, if the result depends on them.
  Strings waiting_gpus{};  // The ids of those that were busy. It runs again until there are none.
  // These are not stored, so only a fresh result has them.
  std::optional<CheckKind> kind{};
  Clues clues{};
};

std::string_view status_name(CheckResult::Status status);

/// The folder inside a generation that holds tfprov's own files.
constexpr std::string_view kOwnFolder = ".tfprov";

/// Activation sets it to the generation's folder.
constexpr const char* kPrefixVariable = "TFPROV_PREFIX";

/// Where a generation keeps things. The folder is the prefix that its files have embedded.
struct GenerationPaths {
  Path prefix;

  Path stack_folder() const { return prefix.parent_path().parent_path(); }
  Path own() const { return prefix / kOwnFolder; }
  Path record() const { return own() / "generation.json"; }
  Path activation() const { return own() / "activation.json"; }
  Path files() const { return own() / "files"; }
  Path pin() const { return own() / "pin"; }  // See usage.hpp.
  Path launchers() const { return own() / "bin"; }
  Path prefix_file() const { return own() / "prefix"; }  // Holds the path that it was made at.

  /// False if it was deleted, or moved or copied away from the path that its files name.
  bool is_in_place() const;
  /// Throws if it is not.
  const GenerationPaths& in_place() const;
};

struct Generation {
  GenerationPaths paths{};
  int64_t created = 0;  // Seconds since 1970.
  Recipe recipe{};
  std::vector<CheckResult> results{};  // The latest of each check.
  bool lists_every_file = true;        // Format 1 does not list what install scripts made.

  static Generation read(const GenerationPaths& paths);
  /// The content of its record.
  std::string text() const;
};

}  // namespace tfprov
