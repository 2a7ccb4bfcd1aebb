#include "base/error.hpp"

#include <fmt/core.h>

namespace tfprov {

std::string Location::str() const {
  if (line == 0) return file;
  return column > 0 ? fmt::format("{}:{}:{}", file, line, column)
                    : fmt::format("{}:{}", file, line);
}

void fail_at(const Location& where, const std::string& what, std::string remedy) {
  throw Error({.code = ErrorCode::Usage,
               .what = fmt::format("{}: {}", where.str(), what),
               .remedy = std::move(remedy)});
}

bool is_shortage(std::error_code code) {
  return code == std::errc::too_many_files_open ||
         code == std::errc::too_many_files_open_in_system || code == std::errc::not_enough_memory ||
         code == std::errc::resource_unavailable_try_again;
}

}  // namespace tfprov
