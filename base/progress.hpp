#pragma once

#include <cstdint>
#include <string>

namespace tfprov {

/// Where the layers below the command line say what they are doing. Called from any thread.
class Progress {
 public:
  virtual ~Progress() = default;

  virtual void say(const std::string& line) = 0;
  virtual void warn(const std::string& line) = 0;
  /// `total` is 0 when the size is unknown.
  virtual void transferred(const std::string& name, uint64_t done, uint64_t total) = 0;
  virtual void transfer_ended(const std::string& name, bool complete) = 0;
};

}  // namespace tfprov
