#include "base/process.hpp"

#include <cstdlib>

#include <fmt/core.h>

namespace tfprov {

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string Outcome::describe() const {
  if (end == End::NotStarted) return err;
  const std::string ending = end == End::TimedOut    ? "stopped at the time limit"
                             : end == End::Signalled ? fmt::format("killed by signal {}", code)
                                                     : fmt::format("exit status {}", code);
  const std::string tail = last_lines(trim(err).empty() ? out : err, 12);
  return tail.empty() ? ending : ending + "\n" + tail;
}

}  // namespace tfprov
