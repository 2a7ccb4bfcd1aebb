#include "engine/link/forwarder.hpp"

#include <initializer_list>

namespace tfprov {

std::string forwarding_library(const std::string& name, uint64_t processor) {
  constexpr uint64_t kHeaderSize = 64, kSegmentSize = 56, kSegments = 3, kSymbolSize = 24;
  constexpr uint64_t kDynamic = kHeaderSize + kSegments * kSegmentSize;
  constexpr uint64_t kDynamicSize = uint64_t{7} * 16;
  constexpr uint64_t kSymbols = kDynamic + kDynamicSize;
  constexpr uint64_t kHash = kSymbols + kSymbolSize;
  constexpr uint64_t kNames = kHash + 16;
  constexpr uint64_t kReadWrite = 6;
  const uint64_t size = kNames + name.size() + 2;

  std::string file("\177ELF\2\1\1");  // 64 bits, little-endian.
  file.resize(16);
  const auto add = [&](size_t width, std::initializer_list<uint64_t> values) {
    for (const uint64_t value : values) {
      for (size_t i = 0; i < width; ++i) file += static_cast<char>(value >> (8 * i));
    }
  };
  const auto add_segment = [&](uint64_t type, uint64_t offset, uint64_t bytes, uint64_t alignment) {
    add(4, {type, kReadWrite});
    add(8, {offset, offset, offset, bytes, bytes, alignment});
  };
  add(2, {3, processor});  // ET_DYN
  add(4, {1});
  add(8, {0, kHeaderSize, 0});
  add(4, {0});
  add(2, {kHeaderSize, kSegmentSize, kSegments, 0, 0, 0});
  add_segment(1, 0, size, 0x10000);           // PT_LOAD
  add_segment(2, kDynamic, kDynamicSize, 8);  // PT_DYNAMIC
  add_segment(0x6474E551, 0, 0, 16);          // PT_GNU_STACK, which is not executable
  // DT_NEEDED, DT_HASH, DT_STRTAB, DT_SYMTAB, DT_STRSZ, DT_SYMENT and DT_NULL, each with its value.
  add(8, {1, 1, 4, kHash, 5, kNames, 6, kSymbols, 10, name.size() + 2, 11, kSymbolSize, 0, 0});
  add(8, {0, 0, 0});     // The null symbol,
  add(4, {1, 1, 0, 0});  // and a hash table with that alone.
  return file + '\0' + name + '\0';
}

}  // namespace tfprov
