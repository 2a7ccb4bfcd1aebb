#include "plugins/binaries/binary.hpp"

#include <functional>

namespace tfprov {
namespace {

constexpr uint64_t kMostEntries = 1 << 16;  // Bounds every walk through a damaged file.

constexpr uint64_t kPe64Bit = 0x20B;

/// The addresses of a file's mapped parts.
class AddressSpace {
 public:
  void add(uint64_t address, Fields bytes) { parts_[address] = bytes; }
  Fields at(uint64_t address) const {
    const auto after = parts_.upper_bound(address);
    return after == parts_.begin()
               ? Fields{}
               : std::prev(after)->second.from(address - std::prev(after)->first);
  }

 private:
  std::map<uint64_t, Fields> parts_;
};

/// Visits records that each give, at `link`, the distance to the next.
void walk(Fields record, uint64_t link, const std::function<void(Fields)>& visit) {
  for (uint64_t i = 0; i < kMostEntries && !record.bytes.empty(); ++i) {
    visit(record);
    record = record.number(link, 4) == 0 ? Fields{} : record.from(record.number(link, 4));
  }
}

void read_dynamic(Fields table, const AddressSpace& space, Binary& binary) {
  enum Tag : uint64_t {
    Needed = 1,
    Strings = 5,
    Soname = 14,
    Rpath = 15,
    Runpath = 29,
    Definitions = 0x6FFFFFFC,
    Needs = 0x6FFFFFFE
  };
  std::multimap<uint64_t, uint64_t> values;
  for (; table.number(0, 8) != 0; table = table.from(16))
    values.emplace(table.number(0, 8), table.number(8, 8));
  const auto pointed = [&](Tag tag) {
    return values.contains(tag) ? space.at(values.find(tag)->second) : Fields{};
  };
  const Fields names = pointed(Strings);
  for (const auto& [tag, value] : values) {
    if (tag == Needed) binary.needed.push_back(names.text(value));
    if (tag == Soname) binary.soname = names.text(value);
    if (tag == Rpath) binary.rpath = names.text(value);
    if (tag == Runpath) binary.runpath = names.text(value);
  }
  walk(pointed(Definitions), 16, [&](Fields version) {
    binary.versions.insert(names.text(version.from(version.number(12, 4)).number(0, 4)));
  });
  walk(pointed(Needs), 12, [&](Fields library) {
    walk(library.from(library.number(8, 4)), 12, [&](Fields version) {
      const bool is_weak = (version.number(4, 2) & 2U) != 0;
      if (!is_weak)
        binary.needed_versions.emplace(names.text(library.number(4, 4)),
                                       names.text(version.number(8, 4)));
    });
  });
}

Binary parse_elf(Fields file) {
  enum Type : uint64_t { Load = 1, Dynamic = 2, Stack = 0x6474E551, DynamicSymbols = 11 };
  // With no header for it, the stack is executable.
  Binary binary{.machine = file.number(18, 2), .executable_stack = true};
  AddressSpace space;
  Fields dynamic;
  for (uint64_t i = 0; i < file.number(56, 2); ++i) {
    const Fields header = file.from(file.number(32, 8) + i * 56);
    const Fields content = file.from(header.number(8, 8), header.number(32, 8));
    if (header.number(0, 4) == Load) space.add(header.number(16, 8), content);
    if (header.number(0, 4) == Dynamic) dynamic = content;
    if (header.number(0, 4) == Stack) binary.executable_stack = (header.number(4, 4) & 1U) != 0;
  }
  read_dynamic(dynamic, space, binary);

  const auto section = [&](uint64_t i) { return file.from(file.number(40, 8) + i * 64); };
  const auto content = [&](Fields header) {
    return file.from(header.number(24, 8), header.number(32, 8));
  };
  const Fields names = content(section(file.number(62, 2)));
  for (uint64_t i = 0; i < file.number(60, 2); ++i) {
    if (names.text(section(i).number(0, 4)) == ".nv_fatbin") binary.fatbin = content(section(i));
    if (section(i).number(4, 4) != DynamicSymbols) continue;
    binary.symbol_table = content(section(i));
    binary.symbol_names = content(section(section(i).number(40, 4)));
  }
  return binary;
}

/// Delayed imports are left out: they are loaded only if they are called.
Binary parse_pe(Fields file, Fields header) {
  Binary binary{.is_pe = true, .machine = header.number(4, 2)};
  AddressSpace space;
  for (uint64_t i = 0; i < header.number(6, 2); ++i) {
    const Fields section = header.from(24 + header.number(20, 2) + i * 40);
    const Fields content = file.from(section.number(20, 4), section.number(16, 4));
    space.add(section.number(12, 4), content);
    if (section.bytes.starts_with(".nv_fatb")) binary.fatbin = content;
  }
  const uint64_t imports = header.number(24 + 120, 4);
  for (Fields entry = imports == 0 ? Fields{} : space.at(imports); entry.number(12, 4) != 0;
       entry = entry.from(20)) {
    binary.needed.push_back(space.at(entry.number(12, 4)).text(0));
  }
  return binary;
}

uint64_t number_of(std::string_view capability) {
  return parse_number(replace_all(capability, ".", "")).value_or(0);
}

}  // namespace

std::optional<Binary> Binary::parse(std::string_view bytes) {
  const Fields file{bytes};
  if (bytes.starts_with("\177ELF\2\1")) return parse_elf(file);
  const Fields header = file.from(file.number(60, 4));
  if (bytes.starts_with("MZ") && header.number(0, 4) == 0x4550 && header.number(24, 2) == kPe64Bit)
    return parse_pe(file, header);
  return std::nullopt;
}

std::set<std::string_view> Binary::symbols(Symbols which) const {
  std::set<std::string_view> found;
  for (Fields symbol = symbol_table.from(24); !symbol.bytes.empty(); symbol = symbol.from(24)) {
    const bool is_defined = symbol.number(6, 2) != 0;
    const bool is_weak = symbol.number(4, 1) >> 4U == 2;
    if (which == Symbols::Defined ? is_defined : !is_defined && !is_weak)
      found.insert(symbol_names.text(symbol.number(0, 4)));
  }
  return found;
}

void GpuCode::add(Fields fatbin) {
  constexpr std::string_view kMagic("\x50\xED\x55\xBA\x01\x00\x10\x00", 8);
  for (size_t at = 0; (at = fatbin.bytes.find(kMagic)) != std::string_view::npos;) {
    const Fields entries = fatbin.from(at + 16, fatbin.number(at + 8, 8));
    for (Fields entry = entries; entry.number(4, 4) >= 32;
         entry = entry.from(entry.number(4, 4) + entry.number(8, 4))) {
      if (entry.number(0, 2) == 1) ptx.insert(entry.number(28, 4));
      if (entry.number(0, 2) == 2) machine_code.insert(entry.number(28, 4));
    }
    fatbin = fatbin.from(at + 16 + entries.bytes.size());
  }
}

bool GpuCode::has_machine_code_for(std::string_view capability) const {
  const uint64_t own = number_of(capability);
  return std::ranges::any_of(
      machine_code, [&](uint64_t built) { return built / 10 == own / 10 && built <= own; });
}

bool GpuCode::has_ptx_for(std::string_view capability) const {
  return !ptx.empty() && *ptx.begin() <= number_of(capability);
}

}  // namespace tfprov
