#include "cache/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include "base/error.hpp"

namespace tfprov {
namespace {

std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

ArchiveEntry::Type type_of(archive_entry* entry) {
  using Type = ArchiveEntry::Type;
  if (archive_entry_hardlink(entry) != nullptr) return Type::HardLink;
  switch (archive_entry_filetype(entry)) {
    case AE_IFREG:
      return Type::File;
    case AE_IFDIR:
      return Type::Folder;
    case AE_IFLNK:
      return Type::Symlink;
    default:
      return Type::Special;
  }
}

}  // namespace

void fail_archive(std::string_view name, std::string cause) {
  throw Error({.what = fmt::format("cannot unpack {}", name),
               .cause = std::move(cause),
               .remedy = "use another version or build of it, and tell its publisher"});
}

ArchiveReader::ArchiveReader(ByteStream& source, Kind kind, std::string name)
    : source_(source),
      kind_(kind),
      name_(std::move(name)),
      handle_(archive_read_new(), archive_read_free),
      buffer_(256 << 10, '\0') {
  archive* handle = handle_.get();
  // Not `filter_all`: some of those run other programs.
  archive_read_support_filter_gzip(handle);
  archive_read_support_filter_bzip2(handle);
  archive_read_support_filter_xz(handle);
  archive_read_support_filter_zstd(handle);
  if (kind == Kind::SingleFile) {
    archive_read_support_format_raw(handle);
  } else {
    archive_read_support_format_tar(handle);
    archive_read_support_format_zip_streamable(handle);
    // The archive's SHA-256 covers every byte already.
    archive_read_set_format_option(handle, "zip", "ignorecrc32", "1");
  }
  const auto read = [](archive*, void* context, const void** block) -> la_ssize_t {
    auto& self = *static_cast<ArchiveReader*>(context);
    try {
      const std::string_view bytes = self.source_.next();
      *block = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      self.source_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(handle, this, nullptr, read, nullptr) != ARCHIVE_OK) fail();
}

std::optional<ArchiveEntry> ArchiveReader::next_entry() {
  archive_entry* entry = nullptr;
  const int result = archive_read_next_header(handle_.get(), &entry);
  if (result == ARCHIVE_EOF) return std::nullopt;
  if (result != ARCHIVE_OK && result != ARCHIVE_WARN) fail();
  const ArchiveEntry::Type type = type_of(entry);
  regular_ = type == ArchiveEntry::Type::File;
  if (archive_entry_pathname(entry) == nullptr) fail_archive(name_, "a member's name is not UTF-8");
  return ArchiveEntry{
      .name = archive_entry_pathname(entry),
      .type = type,
      .target = text_of(type == ArchiveEntry::Type::HardLink ? archive_entry_hardlink(entry)
                                                             : archive_entry_symlink(entry)),
      .executable = (archive_entry_perm(entry) & 0111U) != 0,
      .modified = archive_entry_mtime(entry)};
}

std::string_view ArchiveReader::next() {
  if (!regular_) return {};
  const la_ssize_t size = archive_read_data(handle_.get(), buffer_.data(), buffer_.size());
  if (size < 0) fail();
  // A decompressor stops at its own end mark, but a source checks itself at its end.
  if (size == 0 && kind_ == Kind::SingleFile) source_.skip_rest();
  return {buffer_.data(), static_cast<size_t>(size)};
}

bool ArchiveReader::is_zip() const {
  return (archive_format(handle_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
}

uint64_t ArchiveReader::position() const {
  return static_cast<uint64_t>(archive_filter_bytes(handle_.get(), 0));
}

void ArchiveReader::fail() const {
  if (source_failure_) std::rethrow_exception(source_failure_);
  fail_archive(name_, text_of(archive_error_string(handle_.get())));
}

}  // namespace tfprov
