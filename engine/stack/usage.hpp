#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/running.hpp"
#include "engine/stack/generation.hpp"

namespace tfprov {

// A generation's pin tells of its use in two ways. `run` holds a lock on it, which other hosts see
// too. And its time is that of the last use, for jobs that wait in a queue with its environment.

/// Makes the pin of a generation that has never been used.
void write_pin(const GenerationPaths& paths);
/// Does nothing where this user may not write to the stack.
void record_use(const GenerationPaths& paths);
uint64_t days_since_use(const GenerationPaths& paths);

/// Finds the programs that are using a generation now.
class Usage {
 public:
  enum class Evidence {
    /// It has a file of the generation open, names one, or was started with it activated.
    Certain,
    /// Or any of its variables names the generation, as `persist` does for a whole login.
    Likely
  };

  /// Words for one such program. If there is none, the generation's pin is added to `pins`, which
  /// keeps `run` from starting one.
  std::optional<std::string> running_in(const GenerationPaths& paths, Evidence evidence,
                                        std::vector<FileLock>& pins);

 private:
  std::optional<std::vector<RunningProcess>> processes_;  // Read once, when first needed.
};

}  // namespace tfprov
