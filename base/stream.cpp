#include "base/stream.hpp"

#include <utility>

namespace tfprov {

void ByteStream::for_each(const std::function<void(std::string_view)>& take) {
  for (std::string_view block = next(); !block.empty(); block = next()) take(block);
}

void ByteStream::skip_rest() {
  for_each([](std::string_view) {});
}

std::string ByteStream::rest() {
  std::string bytes;
  for_each([&](std::string_view block) { bytes.append(block); });
  return bytes;
}

std::string_view MemoryStream::next() {
  return std::exchange(bytes_, {});
}

std::string_view ObservedStream::next() {
  const std::string_view block = source_.next();
  observer_(block);
  return block;
}

std::string_view BufferedStream::next() {
  const std::string_view bytes = peek(1);
  skip(bytes.size());
  return bytes;
}

std::string_view BufferedStream::peek(size_t size) {
  while (block().size() - offset_ < size) {
    joined_ = std::string(block().substr(offset_));
    offset_ = 0;
    borrowed_ = source_->next();
    if (borrowed_.empty()) break;
    if (!joined_.empty()) joined_.append(borrowed_);
  }
  return block().substr(offset_);
}

void BufferedStream::skip(size_t size) {
  offset_ += size;
  position_ += size;
}

void BufferedStream::put_back(std::string_view bytes) {
  position_ -= bytes.size();
  if (bytes.size() <= offset_) {
    offset_ -= bytes.size();
  } else {
    joined_ = std::string(bytes).append(block().substr(offset_));
    offset_ = 0;
  }
}

}  // namespace tfprov
