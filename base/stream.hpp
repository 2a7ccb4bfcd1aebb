#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace tfprov {

/// Bytes that are read once, front to back.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// The next block, valid until the following call; empty at the end.
  virtual std::string_view next() = 0;

  void for_each(const std::function<void(std::string_view)>& take);
  void skip_rest();
  std::string rest();
};

class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : bytes_(bytes) {}
  std::string_view next() override;

 private:
  std::string_view bytes_;
};

/// Shows each block of `source` to `observer` as it passes.
class ObservedStream final : public ByteStream {
 public:
  ObservedStream(ByteStream& source, std::function<void(std::string_view)> observer)
      : source_(source), observer_(std::move(observer)) {}
  std::string_view next() override;

 private:
  ByteStream& source_;
  std::function<void(std::string_view)> observer_;
};

/// A stream that can be looked into before it is read.
class BufferedStream final : public ByteStream {
 public:
  explicit BufferedStream(ByteStream& source) : source_(&source) {}

  std::string_view next() override;
  /// What comes next: at least `size` bytes, unless the stream ends first.
  std::string_view peek(size_t size);
  /// No more than was peeked at.
  void skip(size_t size);
  /// The very bytes that were read last.
  void put_back(std::string_view bytes);
  uint64_t position() const { return position_; }

 private:
  std::string_view block() const { return joined_.empty() ? borrowed_ : joined_; }

  ByteStream* source_;
  std::string_view borrowed_;  // The source's own block, unless
  std::string joined_;         // bytes of several had to be put together.
  size_t offset_ = 0;
  uint64_t position_ = 0;
};

}  // namespace tfprov
