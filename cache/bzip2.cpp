#include "cache/bzip2.hpp"

#include <bitset>
#include <optional>

#include <bzlib.h>

#include "base/system.hpp"
#include "base/threads.hpp"
#include "cache/archive.hpp"

namespace tfprov {
namespace {

constexpr uint64_t kBlockMark = 0x314159265359;
constexpr uint64_t kEndMark = 0x177245385090;
constexpr size_t kMarkBits = 48;
constexpr size_t kLongestBlockBits =
    size_t{20} * 1'000'000;  // At 20 bits for each of 900,000 symbols.

/// Bits, most significant first.
struct Bits {
  std::string bytes{};
  size_t size = 0;

  /// Up to 56 of them; those past the end are zero.
  static uint64_t read(std::string_view bytes, size_t at, size_t count) {
    uint64_t word = 0;
    for (size_t i = at / 8; i < at / 8 + 8; ++i)
      word = word << 8U | (i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0U);
    return word << at % 8 >> (64 - count);
  }

  void append(uint64_t value, size_t count) {
    for (; count > 0; --count, ++size) {
      if (size % 8 == 0) bytes += '\0';
      bytes.back() =
          static_cast<char>(bytes.back() | (value >> (count - 1) & 1U) << (7 - size % 8));
    }
  }

  void append(std::string_view from, size_t at, size_t end) {
    for (; size % 8 != 0 && at < end; ++at) append(read(from, at, 1), 1);
    const size_t count = end - at > 8 ? (end - at) / 8 - 1 : 0;
    bytes.append(from.substr(at / 8, count));
    const auto* source = reinterpret_cast<const unsigned char*>(from.data()) + at / 8;
    char* target = bytes.data() + bytes.size() - count;
    for (size_t i = 0; at % 8 != 0 && i < count; ++i)
      target[i] = static_cast<char>((source[i] << 8U | source[i + 1]) >> (8 - at % 8));
    size += count * 8;
    for (at += count * 8; at < end; ++at) append(read(from, at, 1), 1);
  }
};

/// The first mark at or after the bit `from`. A mark has five whole bytes, so a pair of them lies
/// at every fourth byte, and only those are looked up.
std::optional<size_t> find_mark(std::string_view bytes, size_t from) {
  static const std::bitset<1 << 16> kPairs = [] {
    std::bitset<1 << 16> pairs;
    for (size_t shift = 0; shift <= kMarkBits - 16; ++shift)
      pairs[kBlockMark >> shift & 0xFFFFU] = pairs[kEndMark >> shift & 0xFFFFU] = true;
    return pairs;
  }();
  for (size_t i = from / 8; i + 1 < bytes.size(); i += 4) {
    if (!kPairs[static_cast<unsigned char>(bytes[i]) << 8U |
                static_cast<unsigned char>(bytes[i + 1])])
      continue;
    for (size_t at = std::max(from + 32, i * 8) - 32;
         at <= i * 8 && at + kMarkBits <= bytes.size() * 8; ++at) {
      if (const uint64_t bits = Bits::read(bytes, at, kMarkBits);
          bits == kBlockMark || bits == kEndMark)
        return at;
    }
  }
  return std::nullopt;
}

/// libbz2's table for undoing the sort. Nearly all its time goes to cache and TLB misses there.
class Tables {
 public:
  static void* allocate(void* own, int count, int size) {
    const auto bytes = static_cast<size_t>(count) * static_cast<size_t>(size);
    if (bytes < 1 << 20) return std::malloc(bytes);
    const std::lock_guard guard(mutex());
    if (idle().empty()) idle().push_back(allocate_table(bytes));
    *static_cast<void**>(own) = idle().back();
    idle().pop_back();
    return *static_cast<void**>(own);
  }

  static void release(void* own, void* memory) {
    if (memory != *static_cast<void**>(own)) return std::free(memory);
    const std::lock_guard guard(mutex());
    idle().push_back(memory);
  }

 private:
  static std::mutex& mutex() {
    static std::mutex shared;
    return shared;
  }
  static std::vector<void*>& idle() {
    static auto* const kTables =
        new std::vector<void*>();  // Workers may use it until the very end.
    return *kTables;
  }
};

/// The bits from one mark to the next, and what they decode to.
class Piece {
 public:
  explicit Piece(Bits own) : bits(std::move(own)) {}
  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;
  ~Piece() { BZ2_bzDecompressEnd(&stream_); }

  bool is_block() const { return Bits::read(bits.bytes, 0, kMarkBits) == kBlockMark; }
  bool has_more() const { return status_ == BZ_OK; }
  bool has_failed() const { return status_ < 0; }

  /// Fills `output` with the next part. Runs of one byte let a block hold up to 46 MB.
  void decode() {
    constexpr size_t kMostOutput = 1280 << 10;
    if (file_.size == 0) {
      file_ = {"BZh9", 32};
      file_.append(bits.bytes, 0, bits.size);
      file_.append(kEndMark, kMarkBits);
      file_.append(Bits::read(bits.bytes, kMarkBits, 32), 32);  // One block's CRC is its file's.
      stream_ = {.next_in = file_.bytes.data(),
                 .avail_in = static_cast<unsigned>(file_.bytes.size()),
                 .total_in_lo32 = 0,
                 .total_in_hi32 = 0,
                 .next_out = nullptr,
                 .avail_out = 0,
                 .total_out_lo32 = 0,
                 .total_out_hi32 = 0,
                 .state = nullptr,
                 .bzalloc = Tables::allocate,
                 .bzfree = Tables::release,
                 .opaque = static_cast<void*>(&table_)};
      if (BZ2_bzDecompressInit(&stream_, 0, 0) == BZ_MEM_ERROR) throw std::bad_alloc();
    }
    output.resize(kMostOutput);
    stream_.next_out = output.data();
    stream_.avail_out = kMostOutput;
    status_ = BZ2_bzDecompress(&stream_);
    if (status_ == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status_ == BZ_OK && stream_.avail_out > 0) status_ = BZ_UNEXPECTED_EOF;
    output.resize(kMostOutput - stream_.avail_out);
    if (!has_more()) BZ2_bzDecompressEnd(&stream_);
  }

  Bits bits;
  std::string output;

 private:
  Bits file_;
  bz_stream stream_{};
  void* table_ = nullptr;
  int status_ = BZ_STREAM_END;
};

Workers& decoders() {
  static Workers workers(core_count());
  return workers;
}

class Bzip2Stream final : public ByteStream {
 public:
  Bzip2Stream(BufferedStream source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {
    cut_piece();
  }

  std::string_view next() override {
    do {
      if (current_ && current_->has_more()) {
        current_->decode();
        if (current_->has_failed()) fail();
      } else if (!take_block()) {
        return {};
      }
    } while (current_->output.empty());
    return current_->output;
  }

 private:
  [[noreturn]] void fail() const {
    fail_archive(name_, "its bzip2 data is damaged or ends too soon");
  }

  /// The bits up to the next mark or the end; none after that.
  Bits cut_piece() {
    size_t from = start_ + 1;
    std::optional<size_t> mark;
    while (!(mark = find_mark(pending_, from))) {
      const std::string_view block = source_.peek(1).substr(0, 128 << 10);
      if (block.empty()) break;
      if (pending_.size() * 8 > kLongestBlockBits) fail();
      from = std::max(from + kMarkBits, pending_.size() * 8) - kMarkBits;
      pending_.append(block);
      source_.skip(block.size());
    }
    const size_t end = mark.value_or(pending_.size() * 8);
    Bits bits;
    bits.append(pending_, start_, end);
    pending_.erase(0, end / 8);
    start_ = end % 8;
    return bits;
  }

  std::shared_ptr<Piece> take_piece() {
    while (ahead_.has_room()) {
      auto piece = std::make_shared<Piece>(cut_piece());
      if (piece->bits.size == 0) break;
      ahead_.add([piece = std::move(piece)] {
        if (piece->is_block()) piece->decode();
        return std::shared_ptr(piece);
      });
    }
    return ahead_.empty() ? nullptr : ahead_.take();
  }

  /// False at the end of the file.
  bool take_block() {
    const bool was_block = current_ && current_->is_block();
    current_ = take_piece();
    if (!current_ && was_block) fail();  // There must be an end mark.
    while (current_ && current_->has_failed()) {
      const std::shared_ptr<Piece> following = take_piece();
      if (!following || current_->bits.size > kLongestBlockBits) fail();
      current_->bits.append(following->bits.bytes, 0, following->bits.size);
      current_ = std::make_shared<Piece>(std::move(current_->bits));
      current_->decode();
    }
    return current_ != nullptr;
  }

  BufferedStream source_;
  std::string name_;
  std::string pending_;
  size_t start_ = 0;  // The bit of `pending_` at which the next piece starts.
  ReadAhead<std::shared_ptr<Piece>> ahead_{decoders(), 2 * core_count()};
  std::shared_ptr<Piece> current_;
};

}  // namespace

std::unique_ptr<ByteStream> read_bzip2(BufferedStream source, const std::string& name) {
  return std::make_unique<Bzip2Stream>(std::move(source), name);
}

}  // namespace tfprov
