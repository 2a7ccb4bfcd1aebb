#include "base/error.hpp"

#include <fmt/core.h>

namespace tfprov {

std::string Location::str() const {
  return line > 0 ? fmt::format("{}:{}:{}", file, line, column) : file;
}

void fail_at(const Location& where, const std::string& what, std::string remedy) {
  throw Error({.code = ErrorCode::Usage,
               .what = fmt::format("{}: {}", where.str(), what),
               .remedy = std::move(remedy)});
}

}  // namespace tfprov
