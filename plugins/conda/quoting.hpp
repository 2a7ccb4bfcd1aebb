#pragma once

#include <string>
#include <string_view>

namespace tfprov::conda {

/// `prefix` as it must be written after `before`, the front of the text file `path`, to be read
/// back as it is. A home such as /home/o'brien would otherwise end a string in Python, Perl, JSON
/// or a shell. Files in other languages get the prefix as it is.
std::string quoted_prefix(std::string_view prefix, std::string_view path, std::string_view before);

}  // namespace tfprov::conda
