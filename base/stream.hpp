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

}  // namespace tfprov
