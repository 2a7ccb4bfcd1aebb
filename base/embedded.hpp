#pragma once

#include <span>
#include <string_view>

namespace tfprov {

struct EmbeddedFile {
  std::string_view path;  // In the source tree.
  std::string_view text;
};

/// The data files that the build puts into the program (cmake/embed.cmake), in path order.
std::span<const EmbeddedFile> embedded_files();

}  // namespace tfprov
