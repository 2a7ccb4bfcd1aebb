#include "cache/zip_stream.hpp"

#include <isa-l/igzip_lib.h>

#include "base/text.hpp"
#include "cache/zip.hpp"

namespace tfprov {
namespace {

constexpr std::string_view kDescriptor = "PK\7\10";
constexpr uint64_t kStored = 0;
constexpr uint64_t kDeflated = 8;

class ZipStream final : public ArchiveReader {
 public:
  ZipStream(BufferedStream source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {
    isal_inflate_init(&inflater_);
  }

  std::optional<ArchiveEntry> next_entry() override {
    skip_rest();
    if (!source_.peek(4).starts_with("PK\3\4")) {
      read_directory();
      return std::nullopt;
    }
    const uint64_t begin = source_.position();
    const std::string fixed = take(30);
    const ZipRecord header{fixed, name_};
    const std::string name = zip_member_name(take(header.number(26, 2)));
    const std::string extra = take(header.number(28, 2));
    const uint64_t method = header.number(8, 2);
    if ((header.number(6, 2) & 1U) != 0 || (method != kStored && method != kDeflated)) {
      fail_archive(name_, "its member " + name +
                              " is encrypted, or compressed by a method other than deflate");
    }
    const std::optional<ZipRecord> zip64 = ZipRecord{extra, name_}.zip64_field();
    member_ = {.open = true,
               .deflated = method == kDeflated,
               .has_descriptor = (header.number(6, 2) & 8U) != 0,

               .stored_size = zip64 && header.number(18, 4) == kSeeZip64
                                  ? zip64->number(zip64->bytes.size() < 16 ? 0 : 8, 8)
                                  : header.number(18, 4),
               .data_begin = source_.position()};
    if (member_.deflated) isal_inflate_reset(&inflater_);
    seen_.emplace_back(begin, name);
    return ArchiveEntry{
        name, name.ends_with('/') ? ArchiveEntry::Type::Folder : ArchiveEntry::Type::File};
  }

  std::string_view next() override {
    if (!member_.open) return {};
    const std::string_view block = member_.deflated         ? inflate()
                                   : member_.has_descriptor ? until_descriptor()
                                                            : take_some(left());
    member_.size += block.size();
    if (block.empty()) close_member();
    return block;
  }

  std::vector<ArchiveEntry> late_modes() const override { return late_modes_; }

 private:
  struct Member {
    bool open = false;
    bool deflated = false;
    bool has_descriptor = false;  // Its sizes follow its data.

    uint64_t stored_size = 0;
    uint64_t data_begin = 0;
    uint64_t size = 0;  // Given out so far.
  };

  uint64_t used() const { return source_.position() - member_.data_begin; }
  uint64_t left() const {
    return member_.has_descriptor ? UINT64_MAX : member_.stored_size - used();
  }

  std::string_view peek(size_t size) {
    const std::string_view bytes = source_.peek(size);
    if (bytes.size() < size) fail_archive(name_, "it ends too soon");
    return bytes;
  }

  std::string take(size_t size) {
    std::string bytes(peek(size).substr(0, size));
    source_.skip(size);
    return bytes;
  }

  std::string_view take_some(uint64_t most) {
    const std::string_view bytes = most == 0 ? "" : peek(1).substr(0, most);
    source_.skip(bytes.size());
    return bytes;
  }

  std::string_view inflate() {
    inflater_.next_out = reinterpret_cast<uint8_t*>(output_.data());
    inflater_.avail_out = static_cast<uint32_t>(output_.size());
    while (inflater_.block_state != ISAL_BLOCK_FINISH && inflater_.avail_out > 0) {
      const std::string_view input = peek(1).substr(0, std::min<uint64_t>(left(), 1 << 30));
      const uint32_t room = inflater_.avail_out;
      inflater_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input.data()));
      inflater_.avail_in = static_cast<uint32_t>(input.size());
      const int result = isal_inflate(&inflater_);
      const bool stuck = inflater_.avail_in == input.size() && inflater_.avail_out == room &&
                         inflater_.block_state != ISAL_BLOCK_FINISH;
      if (result < 0 || stuck) fail_archive(name_, "a member's compressed data is damaged");
      source_.skip(input.size() - inflater_.avail_in);
    }
    return {output_.data(), output_.size() - inflater_.avail_out};
  }

  /// A stored member of unknown size ends at the descriptor that gives its size.
  std::string_view until_descriptor() {
    const std::string_view bytes = peek(16);
    const size_t at = bytes.find(kDescriptor);
    if (at != 0) return take_some(std::min(at, bytes.size() - kDescriptor.size()));
    return take_some(ZipRecord{bytes, name_}.number(8, 4) == (used() & kSeeZip64) ? 0 : 1);
  }

  void close_member() {
    member_.open = false;
    if (!member_.has_descriptor) {
      while (left() > 0) take_some(left());
      return;
    }
    if (member_.deflated) {
      // ISA-L reads up to eight bytes ahead, and they are still in its bit buffer.
      std::string ahead;
      for (int bit = inflater_.read_in_length % 8; bit < inflater_.read_in_length; bit += 8) {
        ahead += static_cast<char>(inflater_.read_in >> bit);
      }
      source_.put_back(ahead);
    }
    const uint64_t stored_size = used();
    take(peek(4).starts_with(kDescriptor) ? 8 : 4);
    // Writers disagree on when the sizes take 64 bits (libarchive 3.7 says nothing of it
    // beforehand), but they read right in only one width.
    const ZipRecord sizes{peek(16), name_};
    take(sizes.number(0, 8) == stored_size && sizes.number(8, 8) == member_.size ? 16 : 8);
  }

  /// Other tools go by the directory, so it must tell of the very members that were unpacked.
  void read_directory() {
    const auto disagree = [&](uint64_t /*offset*/ = 0, uint64_t /*size*/ = 0) -> std::string {
      fail_archive(name_, "its zip directory disagrees with its members");
    };
    const std::string tail = source_.rest();
    std::vector<std::pair<uint64_t, std::string>> listed;
    for (const ZipMember& member : read_zip_directory(tail, source_.position(), disagree, name_)) {
      listed.emplace_back(member.begin, member.name);
      if (!member.symlink && !member.executable) continue;
      late_modes_.push_back(
          {.name = member.name,
           .type = member.symlink ? ArchiveEntry::Type::Symlink : ArchiveEntry::Type::File,
           .executable = true});
    }
    if (listed != seen_) disagree();
  }

  BufferedStream source_;
  std::string name_;
  Member member_;
  inflate_state inflater_{};
  std::string output_ = std::string(256 << 10, '\0');
  std::vector<std::pair<uint64_t, std::string>> seen_;
  std::vector<ArchiveEntry> late_modes_;
};

}  // namespace

std::unique_ptr<ArchiveReader> read_zip(BufferedStream source, const std::string& name) {
  return std::make_unique<ZipStream>(std::move(source), name);
}

}  // namespace tfprov
