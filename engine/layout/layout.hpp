#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/progress.hpp"
#include "cache/file_list.hpp"
#include "engine/stack/activation.hpp"

namespace tfprov {

/// Bytes that replace as many of a file.
struct Patch {
  uint64_t offset;
  std::string bytes;

  bool operator==(const Patch&) const = default;
};

/// One path of a prefix, and where its content comes from.
struct Placement {
  std::string owner{};
  FileRecord file{};                        // With its path in the prefix.
  std::string source{};                     // A store file to share or copy,
  std::function<std::string()> generate{};  // or else this, called on any thread.
  std::function<std::vector<Patch>()>
      patches{};  // If set, a copy of `source` gets these, in order.
  /// What is generated gets a time that follows from its content, for caches that go by time.
  bool is_dated_by_content = false;
};

/// The interpreter of a prefix, for the plugins that come after the one that brought it.
struct Interpreter {
  std::string version;
  std::string program;  // Relative to the prefix, as is
  std::string site_packages;
  /// It compiles files that end so, and keeps the results in a folder of this name beside them.
  /// Empty if it has no such folder.
  std::string source_suffix{};
  std::string cache_folder{};
};

struct InstallScript {
  std::string owner;
  Command command;
  Path messages;  // What it writes there is shown to the user.
};

/// Everything that a prefix will hold, worked out before anything is written.
class Layout {
 public:
  /// What is laid out for another machine must name nothing of this one.
  enum class Destination { ThisMachine, AnotherMachine };

  Layout(Path prefix, Platform platform, Destination destination = Destination::ThisMachine)
      : prefix_(std::move(prefix)), platform_(std::move(platform)), destination_(destination) {}
  Layout(Layout&&) = default;

  const Path& prefix() const { return prefix_; }
  const Platform& platform() const { return platform_; }
  Destination destination() const { return destination_; }
  const std::map<std::string, Placement>& placements() const { return placements_; }
  void date_by_content(const std::string& path) { placements_.at(path).is_dated_by_content = true; }

  /// `path` in the case that each of its parts was first given in, where the system ignores case.
  std::string spelled(std::string path);

  /// A later placement replaces an earlier one of its path.
  const Placement& place(Placement placement);
  /// Shares the store file `root / file.path` at `path`.
  const Placement& place(const std::string& owner, const Path& root, FileRecord file,
                         std::string path);
  const Placement& place_text(const std::string& owner, std::string path, std::string text,
                              bool executable = false);

  /// Takes out all that lies below `folder`.
  std::vector<Placement> take_folder(const std::string& folder);

  /// Follows links among the placements, so that nothing is written through one. Throws if a
  /// path or link leads out of the prefix, or a file stands where a folder must be. On Windows,
  /// where links need a privilege, each becomes a copy of what it leads to.
  void settle(Progress& progress);

  /// With this prefix's folders in place of `${prefix}` and `${site_packages}`.
  EnvEdit expanded(const EnvEdit& edit) const {
    return tfprov::expanded(edit, prefix_, interpreter ? interpreter->site_packages : "");
  }

  std::optional<Interpreter> interpreter;
  std::vector<InstallScript> scripts;  // Run in this order once the files are there.
  Activation activation;

 private:
  /// The real place of `path`, whose last part is followed only if `whole`.
  std::optional<std::string> follow(std::string_view path, bool whole) const;

  void copy_links();

  Path prefix_;
  Platform platform_;
  Destination destination_;
  std::map<std::string, std::string> spellings_;  // By their folded form.
  std::map<std::string, Placement> placements_;
  std::optional<std::map<std::string, Placement>::iterator> last_;
  std::map<std::pair<std::string, std::string>, Strings> overwritten_;  // By winner and loser.
};

/// Throws the error for a package whose content cannot go into a stack.
[[noreturn]] void refuse_package(const std::string& owner, std::string cause);

}  // namespace tfprov
