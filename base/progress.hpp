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
  /// How far a long task has come. It may be called often, and an empty text ends it.
  virtual void working(const std::string& text) = 0;
  /// A line of another program's output, for those who have asked to see everything.
  virtual void relay(const std::string& line) = 0;
};

}  // namespace tfprov
