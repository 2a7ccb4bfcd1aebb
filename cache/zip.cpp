#include "cache/zip.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "base/text.hpp"
#include "cache/archive.hpp"

namespace tfprov {
namespace {

uint64_t header_offset(const ZipRecord& row, const ZipRecord& extra) {
  const std::optional<ZipRecord> zip64 = extra.zip64_field();
  if (row.number(42, 4) != kSeeZip64 || !zip64) return row.number(42, 4);
  // The zip64 field holds only the values that overflowed, sizes first.
  return zip64->number(
      (row.number(20, 4) == kSeeZip64 ? 8U : 0U) + (row.number(24, 4) == kSeeZip64 ? 8U : 0U), 8);
}

}  // namespace

std::string_view ZipRecord::slice(uint64_t offset, uint64_t size) const {
  if (offset > bytes.size() || size > bytes.size() - offset)
    fail_archive(archive, "it is a damaged zip");
  return bytes.substr(offset, size);
}

uint64_t ZipRecord::number(uint64_t offset, uint64_t size) const {
  return Fields{slice(offset, size)}.number(0, size);
}

std::optional<ZipRecord> ZipRecord::zip64_field() const {
  for (uint64_t at = 0; at + 4 <= bytes.size(); at += 4 + number(at + 2, 2)) {
    if (number(at, 2) == 1) return ZipRecord{slice(at + 4, number(at + 2, 2)), archive};
  }
  return std::nullopt;
}

std::string zip_member_name(std::string_view stored) {
  return has(stored, '/') ? std::string(stored) : replace_all(stored, "\\", "/");
}

std::vector<ZipMember> read_zip_directory(std::string_view tail, uint64_t file_size,
                                          const ReadRange& read, std::string_view name) {
  const uint64_t tail_begin = file_size - tail.size();
  const ZipRecord whole_tail{tail, name};
  const size_t end_at = tail.rfind("PK\5\6");
  const ZipRecord end = whole_tail.from(end_at);
  uint64_t size = end.number(12, 4);
  uint64_t begin = end.number(16, 4);
  if (end_at >= 20 && whole_tail.slice(end_at - 20, 4) == "PK\6\7") {
    const ZipRecord end64 = whole_tail.from(whole_tail.number(end_at - 12, 8) - tail_begin);
    size = end64.number(40, 8);
    begin = end64.number(48, 8);
  }
  const std::string rows = begin >= tail_begin
                               ? std::string(whole_tail.slice(begin - tail_begin, size))
                               : read(begin, size);

  std::vector<ZipMember> members;
  for (ZipRecord row{rows, name}; !row.bytes.empty();) {
    if (row.slice(0, 4) != "PK\1\2") fail_archive(name, "it is a damaged zip");
    const uint64_t name_size = row.number(28, 2);
    const uint64_t extra_size = row.number(30, 2);
    const uint64_t mode = row.number(40, 2);
    members.push_back({.name = zip_member_name(row.slice(46, name_size)),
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
  // The reader looks a little ahead, as it may in a whole zip.
  const std::string bytes = read(member.begin, member.end - member.begin) + std::string(16, 'P');
  MemoryStream stream(bytes);
  const std::unique_ptr<ArchiveReader> reader = read_archive(stream, std::string(name));
  reader->next_entry();
  return reader->rest();
}

}  // namespace tfprov
