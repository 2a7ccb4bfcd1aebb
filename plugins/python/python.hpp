#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"

// What conda packages and wheels have in common.

namespace tfprov::python {

/// The `provides` of a manifest or of the catalog.
struct Provides {
  std::map<std::string, Strings> projects;  // By the name of a conda package.
};

/// The catalog's `modules`.
struct ModuleFacts {
  std::map<std::string, std::string> projects;  // The well-known project that has a module.
  /// By pattern: the module that must be imported before one that links to such a library.
  std::map<std::string, std::string> loaders;
  Strings not_projects;   // Names of modules that people mistake for their projects' names.
  Strings assumed;        // Modules that libraries import as if every Python had them.
  Strings not_libraries;  // Top-level folders that come with a wheel by accident.
  // What a failed import shows when the machine lacks one of these.
  Strings no_display;
  Strings no_driver;
  Strings no_network;
};

/// The project that the catalog knows for a module, or for a package above it.
std::optional<std::string> well_known_project(const ModuleFacts& facts, std::string module);

/// The manifest's table, then the catalog's.
std::array<const std::map<std::string, Strings>*, 2> provides_tables(const Request& request);

/// The PyPI projects that a conda package installs, where the manifest or else the catalog says.
std::optional<Strings> provided_projects(const Request& request, const std::string& conda_name);

/// `script`, with a first line that the kernel can run. It cuts that line at 127 bytes, and the
/// interpreter's path at the first space. `prefix` is the part of the path that may have spaces.
std::string with_working_shebang(std::string script, std::string_view prefix);

/// Adds `body` as a program that the layout's Python runs: under a first line that names it, or on
/// Windows beside a launcher.
std::vector<const Placement*> place_script(Layout& layout, const std::string& owner,
                                           std::string_view name, std::string_view options,
                                           std::string_view body, bool has_console = true);

/// Adds the program for an entry point such as `keras = keras.cli:main`.
std::vector<const Placement*> place_entry_point(Layout& layout, const std::string& owner,
                                                std::string_view entry, bool has_console = true);

/// From 3.8 on, Python on Windows does not look for an extension's DLLs on PATH. This has it look
/// in the folders that activation puts there.
void place_dll_folders(Layout& layout);

/// If the layout has ipykernel, adds a Jupyter kernel that starts through the stack's launcher, and
/// so is activated whichever Jupyter starts it.
void place_kernel(Layout& layout);

/// The layout's Python. Throws if it has none.
const Interpreter& interpreter(const Layout& layout, const std::string& needed_by);

inline bool is_binary(std::string_view path) {
  return path.ends_with(".so") || path.contains(".so.") || path.ends_with(".pyd") ||
         path.ends_with(".dll");
}

/// Ends the name of the folder, among the installed packages, that has the binaries of an editable
/// project. They lie there as they do in the project's packages.
constexpr std::string_view kBuiltSuffix = ".built";

/// Python may rewrite or delete these.
inline bool is_bytecode(std::string_view path) {
  return path.ends_with(".pyc");
}

}  // namespace tfprov::python
