#include "cache/zip_directory.hpp"

#include <algorithm>

#include "cache/archive.hpp"

namespace tfprov {
namespace {

constexpr uint64_t kSeeZip64 = 0xFFFFFFFF;

/// Little-endian fields, with every read checked.
struct Record {
  std::string_view bytes;
  std::string_view archive;

  std::string_view slice(uint64_t offset, uint64_t size) const {
    if (offset > bytes.size() || size > bytes.size() - offset) {
      fail_archive(archive, "its zip directory is damaged");
    }
    return bytes.substr(offset, size);
  }

  Record from(uint64_t offset) const { return {slice(offset, bytes.size() - offset), archive}; }

  uint64_t number(uint64_t offset, uint64_t size) const {
    const std::string_view field = slice(offset, size);
    uint64_t value = 0;
    for (size_t i = 0; i < size; ++i)
      value |= uint64_t{static_cast<unsigned char>(field[i])} << (8 * i);
    return value;
  }
};

uint64_t header_offset(const Record& row, Record extra) {
  const uint64_t offset = row.number(42, 4);
  if (offset != kSeeZip64) return offset;
  while (extra.number(0, 2) != 1) extra = extra.from(4 + extra.number(2, 2));
  // The zip64 field holds only the values that overflowed, sizes first.
  const uint64_t sizes =
      (row.number(20, 4) == kSeeZip64 ? 8U : 0U) + (row.number(24, 4) == kSeeZip64 ? 8U : 0U);
  return extra.number(4 + sizes, 8);
}

}  // namespace

std::vector<ZipMember> read_zip_directory(std::string_view tail, uint64_t file_size,
                                          const ReadRange& read, std::string_view name) {
  const uint64_t tail_begin = file_size - tail.size();
  const Record whole_tail{tail, name};
  const size_t end_at = tail.rfind("PK\5\6");
  const Record end = whole_tail.from(end_at);
  uint64_t size = end.number(12, 4);
  uint64_t begin = end.number(16, 4);
  if (end_at >= 20 && whole_tail.slice(end_at - 20, 4) == "PK\6\7") {
    const Record end64 = whole_tail.from(whole_tail.number(end_at - 12, 8) - tail_begin);
    size = end64.number(40, 8);
    begin = end64.number(48, 8);
  }
  const std::string rows = begin >= tail_begin
                               ? std::string(whole_tail.slice(begin - tail_begin, size))
                               : read(begin, size);

  std::vector<ZipMember> members;
  for (Record row{rows, name}; !row.bytes.empty();) {
    if (row.slice(0, 4) != "PK\1\2") fail_archive(name, "its zip directory is damaged");
    const uint64_t name_size = row.number(28, 2);
    const uint64_t extra_size = row.number(30, 2);
    const uint64_t mode = row.number(40, 2);
    members.push_back({.name = std::string(row.slice(46, name_size)),
                       .begin = header_offset(row, {row.slice(46 + name_size, extra_size), name}),
                       .end = begin,
                       .executable = (mode & 0111U) != 0,
                       .symlink = (mode & 0170000U) == 0120000U});
    row = row.from(46 + name_size + extra_size + row.number(32, 2));
  }
  std::ranges::sort(members, {}, &ZipMember::begin);
  for (size_t i = 1; i < members.size(); ++i) members[i - 1].end = members[i].begin;
  return members;
}

std::string read_zip_member(const ZipMember& member, const ReadRange& read, std::string_view name) {
  // libarchive looks a little past a member for its data descriptor.
  const std::string bytes = read(member.begin, member.end - member.begin) + std::string(32, '\0');
  MemoryStream stream(bytes);
  ArchiveReader reader(stream, ArchiveReader::Kind::Archive, std::string(name));
  reader.next_entry();
  return reader.rest();
}

}  // namespace tfprov
