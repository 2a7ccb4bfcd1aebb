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

}  // namespace tfprov
