#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "engine/interfaces/check.hpp"
#include "plugins/binaries/binary.hpp"

namespace tfprov::loader {

struct Module {
  Path path;
  std::unique_ptr<MappedFile> file;
  Binary binary;
  const Module* loader;  // That asked for it first.
};

/// A library that nothing answers to.
struct Miss {
  std::string name;
  const Module* asker;  // Empty for one that is opened by name from no file in particular.
  bool is_import;       // Its absence stops `asker` from loading.
};

/// A library, and another of its name that the loader passes over.
struct Shadow {
  const Module* winner;
  Path loser;
};

/// The libraries of one process, found as glibc's loader or that of Windows would find them.
/// Nothing is run.
class Image {
 public:
  /// `system` has patterns for the DLLs that Windows itself supplies.
  Image(const Subject& subject, const Platform& platform, Strings system);

  /// Loads a file and all that it needs. `more` are folders that its package's code adds.
  /// Empty if it is not a library for this machine.
  const Module* load(const Path& file, const std::vector<Path>& more = {});
  /// As `dlopen` from `asker` would. A `*` in `name` stands for any text.
  const Module* open(const std::string& name, const Module* asker,
                     const std::vector<Path>& more = {});

  const Module* find(std::string_view name) const;
  /// Whether the search path or the system has a library of this name. It is not loaded.
  bool can_find(const std::string& name) const;
  const std::deque<Module>& modules() const { return modules_; }
  const std::vector<Miss>& misses() const { return misses_; }
  const std::vector<Shadow>& shadows() const { return shadows_; }
  const std::vector<Path>& search_path() const { return search_path_; }
  /// Whether a file is the subject's, or in a folder that its activation names.
  bool is_own(const Path& file) const;

 private:
  const Module* add(const Path& file, const Module* loader);
  const Module* search(const std::string& name, const Module* asker, const std::vector<Path>& more);
  std::vector<Path> folders_for(const Module* asker, const std::vector<Path>& more) const;
  void load_imports(const std::vector<Path>& more);

  const Subject& subject_;
  bool is_windows_;
  uint64_t machine_;
  Strings system_;
  std::vector<Path> search_path_;
  std::vector<Path> own_folders_;
  std::deque<Module> modules_;
  size_t imported_ = 0;  // Modules whose imports are loaded.
  std::map<std::string, const Module*, std::less<>> by_name_;
  std::vector<Miss> misses_;
  std::vector<Shadow> shadows_;
};

}  // namespace tfprov::loader
