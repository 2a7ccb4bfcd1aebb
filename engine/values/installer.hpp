#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"

namespace tfprov {

/// Software that only a program of its own can put on a machine.
struct Installer {
  std::string name{};
  std::string platform{};
  std::string place{};  // A URL, or a path relative to the manifest,
  std::string site{};   // or else a path on one of the catalog's sites.
  std::string file{};
  std::string sha256{};
  Strings arguments{};
  // It is installed if this file exists, or this key, or this value of it with this version.
  std::string test_file{};
  std::string test_key{};
  std::string test_value{};
  std::string at_least{};
  std::vector<uint64_t> accepted{};  // Exit statuses, as are
  std::vector<uint64_t> restart{};   // those that ask for a restart.
  Strings uninstall{};
  bool elevated = false;
};

}  // namespace tfprov
