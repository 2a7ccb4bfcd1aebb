#pragma once

#include <set>

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"

namespace tfprov::pypi {

/// What a source tree shows of how it is built. None of its code is run for this.
struct SourceContents {
  std::set<std::string> kinds{};      // Of its files; see `kind_of_file`.
  std::set<std::string> top_names{};  // Of its own modules and folders.
  std::string setup{};                // The text of setup.py.
  std::string scripts{};              // That of all its build scripts.
  std::set<std::string> without_c{};  // Cython's sources that have no generated file beside them.
  std::string day{};                  // When it was written, if that is known.
  std::string wheel_index{};  // Set for a stub, whose build only downloads a wheel from there.

  /// Whether `add_script` wants the text of this file. Paths are from the project's folder.
  static bool is_script(std::string_view path);
  void add_script(std::string_view path, std::string_view text);
  /// Takes the paths of all its files.
  void add_files(const Strings& paths);

  bool has_any(const Strings& wanted_kinds) const;
  bool mentions_any(const Strings& texts) const;

  struct Import {
    std::string module;
    bool is_unconditional;
  };
  /// Those of setup.py, without the project's own modules.
  std::vector<Import> imports() const;
  /// The name that setup.py or setup.cfg seems to give the project.
  std::string likely_name() const;
};

/// Its suffix in lower case, or its whole name if that is what tools know it by.
std::string kind_of_file(std::string_view path);

void to_json(nlohmann::json& json, const SourceContents& contents);
void from_json(const nlohmann::json& json, SourceContents& contents);

}  // namespace tfprov::pypi
