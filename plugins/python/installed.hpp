#pragma once

#include "engine/interfaces/check.hpp"

namespace tfprov::python {

/// What one project has put into a folder of Python packages, by its installer's own records.
struct Installed {
  struct File {
    std::string path;  // Relative to `site`.
    std::string digest{};
    uint64_t size = 0;
  };

  PackageRef package;
  Path site;
  Path info;  // Its `.dist-info` or `.egg-info`, if it has one.
  std::vector<File> files;
  bool is_editable = false;  // Its modules are elsewhere, so `files` may not tell them.
};

/// Reads the records of an environment, each when it is first needed.
class Inventory {
 public:
  Inventory(const Subject& subject, const std::vector<LockedPackage>& packages);

  /// By the name of a project or of a conda package. Null if it has nothing there.
  const Installed* find(const std::string& name);
  std::vector<const Installed*> all();

  /// The project that has this file. Null for any other file.
  const Installed* owner_of_file(const Path& file);
  /// The one project that has this module, or the nearest package above it.
  const Installed* owner_of_module(std::string_view module);

 private:
  std::optional<Installed> read_project(const std::string& name) const;
  std::optional<Installed> read_conda_package(const std::string& name) const;
  const std::map<std::string_view, const Installed*>& owners();

  const Subject& subject_;
  const std::vector<LockedPackage>& packages_;
  std::map<std::string, Path> infos_;  // By project.
  std::map<std::string, std::optional<Installed>> known_;
  std::map<std::string_view, const Installed*> owners_;
};

/// The dotted name of the module in a file; empty for a file that is none.
std::string module_of(std::string_view path);

/// Its extension modules and shared libraries.
std::vector<Path> binaries_of(const Installed& installed);

/// The modules by which a project is imported: the highest ones below any namespace packages,
/// without tests, examples and the like. Those with the project's own name come first.
Strings top_modules(const Installed& installed, const Strings& not_libraries);

/// The fault of a shared library that `asker` needs and does not find, if the catalog knows a
/// package that has it.
std::optional<Fault> missing_library(const Catalog& catalog, const std::string& library,
                                     const Installed* asker);

}  // namespace tfprov::python
