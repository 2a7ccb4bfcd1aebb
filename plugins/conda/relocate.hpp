#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/layout/layout.hpp"

namespace tfprov::conda {

struct Relocation {
  std::string_view placeholder;       // The build prefix in the package; not empty.
  std::span<const uint64_t> offsets;  // Of every placeholder in the file.
  std::string_view prefix;            // Where the package will run.
  bool has_shebangs = true;           // The platform runs a script by its first line.
};

std::vector<uint64_t> find_placeholders(ByteStream& content, std::string_view placeholder);

/// `path` is the file's, which tells how to quote the prefix.
std::string relocate_text(std::string_view content, const Relocation& relocation,
                          std::string_view path);

/// On Windows a binary is left alone, unless it is a launcher: a program, a `#!` line and a zip.
std::string relocate_launcher(std::string_view content, const Relocation& relocation);

/// Nothing moves: each string that shrinks is padded with NULs at its end.
/// Throws if the prefix is longer than the placeholder. `origin` names the file in that message.
std::vector<Patch> relocate_binary(std::string_view content, const Relocation& relocation,
                                   std::string_view origin);

}  // namespace tfprov::conda
