#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/fields.hpp"
#include "base/text.hpp"

namespace tfprov {

/// What an 64-bit ELF or PE file tells the loader. Its views are into the file's bytes.
struct Binary {
  bool is_pe = false;
  uint64_t machine = 0;  // The processor, as its format numbers it.
  std::string_view soname{};
  std::vector<std::string_view> needed{};
  std::string_view rpath{};
  std::optional<std::string_view> runpath{};
  std::multimap<std::string_view, std::string_view> needed_versions{};  // By library.
  std::set<std::string_view> versions{};                                // That it defines.
  bool executable_stack = false;
  Fields symbol_table{};
  Fields symbol_names{};
  Fields fatbin{};

  /// Empty for any other file.
  static std::optional<Binary> parse(std::string_view bytes);

  enum class Symbols { Defined, Needed };
  std::set<std::string_view> symbols(Symbols which) const;
};

/// Compute capabilities, as 61 for 6.1.
struct GpuCode {
  std::set<uint64_t> machine_code{};
  std::set<uint64_t> ptx{};

  void add(Fields fatbin);
  bool empty() const { return machine_code.empty() && ptx.empty(); }
  /// These two take a capability as the catalog writes it, such as 6.1.
  bool has_machine_code_for(std::string_view capability) const;
  bool has_ptx_for(std::string_view capability) const;
};

}  // namespace tfprov
