#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/text.hpp"

namespace tfprov::cli {

/// The command line. Each command fills only what it has.
struct Arguments {
  std::string command{};
  std::string subject{};  // The manifest, plan or stack.
  Strings rest{};         // Specs, names, or the program to run.
  bool json = false;
  bool verbose = false;
  Strings rebuild{};
  bool site = false;
  std::string proxy{};

  std::string prefix{};
  std::string platform{};
  Strings gpus{};
  std::string driver{};
  bool replace = false;
  bool locked = false;
  bool offline = false;
  bool no_verify = false;
  bool require_gpu = false;
  bool allow_system = false;

  bool dry_run = false;
  std::string out{};
  std::string from{};
  std::string base{};
  std::string tag{};
  std::string as_of{};
  std::string format{};
  uint64_t keep = 1;
  uint64_t keep_days = 30;
  bool secrets = false;
  uint64_t most_bytes = 0;
  bool update = false;
  bool conda = false;
  bool pip = false;
  std::string shell{};
  bool files = false;
  bool verify = false;
  bool repair = false;
  std::optional<uint64_t> bench{};
  std::string python{};
  bool manifest = false;
  std::optional<uint64_t> generation{};
};

struct CommandHelp {
  struct Option {
    std::string name;   // As in `--prefix`, or `STACK`.
    std::string value;  // What it takes, if anything.
    std::string about;
  };

  std::string name;  // Empty for the program itself.
  std::string about;
  std::vector<Option> options;
};

/// The program, then its commands.
std::vector<CommandHelp> describe_commands();

/// Empty when it has printed the help or the version. Throws a Usage error.
std::optional<Arguments> parse_arguments(Strings words);

}  // namespace tfprov::cli
