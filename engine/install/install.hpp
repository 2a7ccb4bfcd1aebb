#pragma once

#include "engine/catalog/catalog.hpp"
#include "engine/stack/generation.hpp"
#include "engine/stack/rescue.hpp"
#include "engine/supply/supply.hpp"

namespace tfprov {

/// A root file system that is put together in a folder of this machine, for use on another.
struct StagedRoot {
  Path root;    // On this machine.
  Path stack;   // On the other.
  Path tfprov;  // The program, on the other.
  std::string name;

  Path here(const Path& there) const { return root / there.relative_path(); }
};

/// Writes the files of generations from their recipes.
class GenerationBuilder {
 public:
  GenerationBuilder(const Catalog& catalog, const PackagePlugins& plugins, const Supplier& supplier,
                    const Store& store, Progress& progress)
      : catalog_(catalog),
        plugins_(plugins),
        supplier_(supplier),
        store_(store),
        progress_(progress) {}

  /// Makes a generation in a folder that does not exist yet. It is neither checked nor synced.
  Generation install_generation(const Recipe& recipe, const GenerationPaths& paths) const;

  /// Deletes the bytecode that the store has for these packages, which nothing else can vouch for.
  void forget_bytecode(const Solution& solution) const;

  /// Restores the files of a generation that differ from what was installed; returns their paths.
  /// What stood there goes to `rescue`. Uses the network only for a file whose copy in the store
  /// was damaged with it.
  /// If there is anything to restore, it calls `first`.
  Strings repair_generation(
      const Generation& generation, Scrutiny scrutiny, Rescue& rescue,
      const std::function<void()>& first = [] {}) const;

  /// Makes a stack of one generation, with no check run, and then calls `use` with its layout. Its
  /// files are shared with the store, and must not be changed.
  ///
  /// Install scripts can run only where their files say they are. So they run in a second copy, and
  /// what they do there is carried over.
  void install_staged(const Recipe& recipe, const StagedRoot& staged,
                      const std::function<void(const Layout&)>& use) const;

 private:
  /// All that a generation at `prefix` will hold, with its activation.
  Layout plan_layout(const Recipe& recipe, const std::vector<StoredPackage>& packages,
                     const Path& prefix,
                     Layout::Destination destination = Layout::Destination::ThisMachine) const;

  const Catalog& catalog_;
  const PackagePlugins& plugins_;
  const Supplier& supplier_;
  const Store& store_;
  Progress& progress_;
};

/// All under `kOwnFolder` but the record. `tfprov` is the program that its launchers start.
void write_own_files(const GenerationPaths& paths, const Layout& layout, const FileList& files,
                     const Path& tfprov);

}  // namespace tfprov
