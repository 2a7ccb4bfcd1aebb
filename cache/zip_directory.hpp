#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tfprov {

/// A row of a zip's central directory. libarchive reads that only from a seekable file and then
/// visits every member, which suits neither a download in flight nor a read by ranges.
struct ZipMember {
  std::string name;
  uint64_t begin;  // Of its local header.
  uint64_t end;    // Where the next member or the directory begins.
  bool executable;
  bool symlink;
};

/// Gives the bytes of a zip from an offset on; it may give fewer only at the file's end.
using ReadRange = std::function<std::string(uint64_t offset, uint64_t size)>;

/// The end record lies within this many bytes of a zip's end.
constexpr uint64_t kZipTailSize = 65536 + 128;

/// The members in file order. `tail` is the end of the file: kZipTailSize bytes, or at least
/// all that follows the last member.
std::vector<ZipMember> read_zip_directory(std::string_view tail, uint64_t file_size,
                                          const ReadRange& read, std::string_view name);

std::string read_zip_member(const ZipMember& member, const ReadRange& read, std::string_view name);

}  // namespace tfprov
