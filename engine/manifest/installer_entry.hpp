#pragma once

#include <optional>

#include "base/yaml.hpp"
#include "engine/values/installer.hpp"

namespace tfprov {

/// An installer as a manifest or the catalog writes it. A manifest may leave out what the catalog
/// says of that name.
struct InstallerEntry {
  /// Where its file comes from. The members are those of `Installer`.
  struct Origin {
    std::string place{};
    std::string site{};
    std::string file{};
    bool is_path = false;
  };
  /// How to tell that it is installed.
  struct Test {
    std::string file{};
    std::string key{};
    std::string value{};
    std::string at_least{};
  };

  std::string name{};
  Location where{};
  bool is_only_a_name = false;
  std::optional<std::string> platform{};
  std::optional<Origin> origin{};
  std::optional<std::string> sha256{};
  std::optional<Strings> arguments{};
  std::optional<Test> test{};
  std::optional<std::vector<uint64_t>> accepted{};
  std::optional<std::vector<uint64_t>> restart{};
  std::optional<Strings> uninstall{};
  std::optional<bool> elevated{};

  static InstallerEntry read(const Yaml& entry, std::string name);

  /// With what it leaves out taken from `known`. Throws a Usage error if something is still
  /// missing.
  Installer completed_by(const InstallerEntry& known) const;
};

/// The name of an entry of a manifest's `installers`.
std::string installer_name(const Yaml& entry);

}  // namespace tfprov
