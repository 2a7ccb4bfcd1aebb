#pragma once

#include "cache/archive.hpp"

namespace tfprov {

/// Reads a zip as it arrives, with stored or deflated members. Inflating is most of the time that
/// a GPU stack's wheels take, and ISA-L does it twice as fast as the zlib inside libarchive.
/// CRCs are not checked: the archive's SHA-256 covers every byte.
std::unique_ptr<ArchiveReader> read_zip(BufferedStream source, const std::string& name);

}  // namespace tfprov
