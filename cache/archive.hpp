#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/stream.hpp"

struct archive;

namespace tfprov {

struct ArchiveEntry {
  enum class Type { File, Folder, Symlink, HardLink, Special };

  std::string name;
  Type type;
  std::string target;  // Of a link.
  bool executable;
  int64_t modified;  // Seconds since 1970.
};

/// Reads an archive in one pass. As a stream, it is the content of the current entry.
class ArchiveReader final : public ByteStream {
 public:
  enum class Kind {
    Archive,     // Tar with any compression, or zip.
    SingleFile,  // Compressed bytes, as one entry.
  };

  /// `name` is for messages.
  ArchiveReader(ByteStream& source, Kind kind, std::string name);

  std::optional<ArchiveEntry> next_entry();
  std::string_view next() override;

  bool is_zip() const;
  /// How much of the source the entries so far have taken, if it is a zip.
  uint64_t position() const;

 private:
  [[noreturn]] void fail() const;

  ByteStream& source_;
  Kind kind_;
  std::string name_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
  std::exception_ptr source_failure_;  // Carried around libarchive, which is C.
  bool regular_ = false;
  std::string buffer_;
};

/// Throws the error for an archive that cannot be used.
[[noreturn]] void fail_archive(std::string_view name, std::string cause);

}  // namespace tfprov
