#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tfprov {

/// A 32-bit size or offset with this value is in the zip64 field.
constexpr uint64_t kSeeZip64 = 0xFFFFFFFF;

/// `Fields` that refuse a read outside the bytes, since that means a damaged zip.
struct ZipRecord {
  std::string_view bytes;
  std::string_view archive;  // For messages.

  std::string_view slice(uint64_t offset, uint64_t size) const;
  ZipRecord from(uint64_t offset) const { return {slice(offset, bytes.size() - offset), archive}; }
  uint64_t number(uint64_t offset, uint64_t size) const;
  /// Of a member's extra fields.
  std::optional<ZipRecord> zip64_field() const;
};

/// With forward slashes, whatever Windows tool wrote it.
std::string zip_member_name(std::string_view stored);

/// A row of a zip's central directory.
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
