#pragma once

#include "base/process.hpp"
#include "engine/stack/generation.hpp"

namespace tfprov {

/// What the caller's search path for modules does to a generation. Checks and `run` both honour it.
struct Shadows {
  std::string variable{};
  Strings folders{};  // Absolute. Empty if the variable is unset, or the manifest replaces it.
  Strings modules{};  // The files and folders there that are imported in place of the stack's.

  /// Gives a check the caller's search path.
  void add_to(Environment& environment) const;
  /// Changes whenever a check might come out differently.
  std::string identity() const;
  /// Empty if nothing is shadowed.
  std::string warning() const;
};

/// What the engine must know of the language that a stack's libraries are written for. One plugin
/// provides it.
class Runtime {
 public:
  virtual ~Runtime() = default;

  /// Of its interpreter, both on PATH and under `stack`.
  virtual std::string name() const = 0;
  /// Empty if the prefix has none.
  virtual Path interpreter(const Path& prefix) const = 0;
  /// The folders of a prefix that hold its libraries.
  virtual std::vector<Path> package_folders(const Path& prefix) const = 0;
  /// Whether a file is part of the record that says a library is installed.
  virtual bool is_package_record(std::string_view path) const = 0;
  virtual Shadows shadows(const GenerationPaths& paths) const = 0;
  /// Sets the variables for a built-in check. An environment that is foreign, meaning that tfprov
  /// did not make it, must not be written to.
  virtual void prepare_check(Command& command, bool is_foreign) const = 0;

  /// Compiles all that a prefix has, for users who will not be able to keep what they compile.
  virtual void precompile(const Path& prefix) const = 0;

  /// The first of `package_folders`, relative to the prefix. Empty if there is none.
  std::string package_folder(const Path& prefix) const;
};

}  // namespace tfprov
