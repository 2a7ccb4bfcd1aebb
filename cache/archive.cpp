#include "cache/archive.hpp"

#include <utility>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/platform.hpp"
#include "cache/bzip2.hpp"
#include "cache/zip_stream.hpp"

namespace tfprov {
namespace {

std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

/// On Windows, libarchive gives names faithfully only in UTF-16.
std::optional<std::string> name_of(archive_entry* entry, const char* (*narrow)(archive_entry*),
                                   const wchar_t* (*wide)(archive_entry*)) {
  if (kOnWindows)
    return wide(entry) != nullptr ? std::optional(Path(wide(entry)).string()) : std::nullopt;
  return narrow(entry) != nullptr ? std::optional<std::string>(narrow(entry)) : std::nullopt;
}

ArchiveEntry::Type type_of(archive_entry* entry) {
  using Type = ArchiveEntry::Type;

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

/// Tar, 7z and compressed single files, through libarchive.
class Libarchive final : public ArchiveReader {
 public:
  enum class Content { Tar, SingleFile };

  Libarchive(BufferedStream source, Content content, std::string name)
      : source_(std::move(source)), content_(content), name_(std::move(name)) {
    if (source_.peek(4).starts_with("BZh")) {
      decoded_ = read_bzip2(std::move(source_), name_);
      source_ = BufferedStream(*decoded_);
    }
    archive* handle = handle_.get();
    // Not `filter_all`: some of those run other programs.
    archive_read_support_filter_gzip(handle);

    archive_read_support_filter_xz(handle);
    archive_read_support_filter_zstd(handle);
    (content == Content::Tar ? archive_read_support_format_tar
                             : archive_read_support_format_raw)(handle);
    if (kOnWindows && content == Content::Tar) archive_read_set_options(handle, "hdrcharset=UTF-8");
    if (archive_read_open(handle, this, nullptr, read, nullptr) != ARCHIVE_OK) fail();
  }

  Libarchive(const Path& seven_zip, std::string name)
      : content_(Content::Tar), name_(std::move(name)) {
    archive_read_support_format_7zip(handle_.get());
    constexpr size_t kBlock = 256 << 10;
    const int result =
        kOnWindows
            ? archive_read_open_filename_w(handle_.get(), seven_zip.wstring().c_str(), kBlock)
            : archive_read_open_filename(handle_.get(), seven_zip.string().c_str(), kBlock);
    if (result != ARCHIVE_OK) fail();
  }

  std::optional<ArchiveEntry> next_entry() override {
    archive_entry* entry = nullptr;
    unread_ = {};
    position_ = unread_at_ = 0;
    const int result = archive_read_next_header(handle_.get(), &entry);
    if (result == ARCHIVE_EOF) return std::nullopt;
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN) fail();
    const auto name = name_of(entry, archive_entry_pathname, archive_entry_pathname_w);
    if (!name) fail_archive(name_, "a member's name is not UTF-8");
    const auto twin = name_of(entry, archive_entry_hardlink, archive_entry_hardlink_w);
    return ArchiveEntry{
        .name = *name,
        .type = twin ? ArchiveEntry::Type::HardLink : type_of(entry),
        .target = twin
                      ? *twin
                      : name_of(entry, archive_entry_symlink, archive_entry_symlink_w).value_or(""),
        .executable = (archive_entry_perm(entry) & 0111U) != 0,
        .modified = archive_entry_mtime(entry)};
  }

  std::string_view next() override {
    const void* block = nullptr;
    size_t size = 0;
    while (unread_.empty() && position_ >= unread_at_) {
      const int result = archive_read_data_block(handle_.get(), &block, &size, &unread_at_);
      if (result == ARCHIVE_EOF && position_ >= unread_at_) break;
      if (result != ARCHIVE_OK && result != ARCHIVE_EOF) fail();
      unread_ = {static_cast<const char*>(block), result == ARCHIVE_OK ? size : 0};
    }
    // What a sparse file leaves out is zeros.
    static const std::string kZeros(64 << 10, '\0');
    const std::string_view bytes = position_ < unread_at_
                                       ? std::string_view(kZeros).substr(0, unread_at_ - position_)
                                       : std::exchange(unread_, {});
    position_ += static_cast<la_int64_t>(bytes.size());
    if (!bytes.empty()) return bytes;
    // A decompressor stops at its own end mark, but a source checks itself at its end.
    if (content_ == Content::SingleFile) source_.skip_rest();
    return {};
  }

 private:
  static la_ssize_t read(archive* /*handle*/, void* context, const void** block) {
    auto& self = *static_cast<Libarchive*>(context);
    try {
      const std::string_view bytes = self.source_.next();
      *block = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      self.source_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void fail() const {
    if (source_failure_) std::rethrow_exception(source_failure_);
    if (archive_errno(handle_.get()) == ENOMEM) throw std::bad_alloc();
    fail_archive(name_, text_of(archive_error_string(handle_.get())));
  }

  MemoryStream nothing_{{}};
  std::unique_ptr<ByteStream> decoded_;
  BufferedStream source_{nothing_};
  Content content_;
  std::string name_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
  std::exception_ptr source_failure_;  // Carried around libarchive, which is C.
  std::string_view unread_;            // libarchive's own buffer, which saves a copy.
  la_int64_t unread_at_ = 0;
  la_int64_t position_ = 0;
};

}  // namespace

void fail_archive(std::string_view name, std::string cause) {
  throw Error({.what = fmt::format("cannot unpack {}", name),
               .cause = std::move(cause),
               .remedy = "use another version or build of it, and tell its publisher"});
}

std::unique_ptr<ArchiveReader> read_archive(ByteStream& source, const std::string& name) {
  BufferedStream buffered(source);
  if (buffered.peek(4).starts_with("PK\3\4")) return read_zip(std::move(buffered), name);
  return std::make_unique<Libarchive>(std::move(buffered), Libarchive::Content::Tar, name);
}

std::unique_ptr<ArchiveReader> read_7z(const Path& file, const std::string& name) {
  return std::make_unique<Libarchive>(file, name);
}

std::unique_ptr<ByteStream> decompress(ByteStream& source, const std::string& name) {
  auto file =
      std::make_unique<Libarchive>(BufferedStream(source), Libarchive::Content::SingleFile, name);
  file->next_entry();
  return file;
}

}  // namespace tfprov
