#include "plugins/pypi/findings.hpp"

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "engine/values/version_range.hpp"

namespace tfprov::pypi {

std::string minor_version(std::string_view python) {
  std::vector<uint64_t> numbers = release_numbers(python);
  numbers.resize(2);
  return fmt::format("{}.{}", numbers[0], numbers[1]);
}

MetadataByPython BuildFindings::of_this_command(const std::string& source) const {
  const auto found = found_.find(source);
  return found == found_.end() ? MetadataByPython() : found->second;
}

MetadataByPython BuildFindings::remembered(const std::string& source) const {
  MetadataByPython all = of_this_command(source);
  for (const Path& file : list_folder(folder_ / sha256(source))) {
    const std::string python = file.filename().string();
    if (std::optional<Metadata> known = is_digit(python[0]) ? load_metadata(file) : std::nullopt)
      all.emplace(python, std::move(*known));
  }
  return all;
}

std::optional<Metadata> BuildFindings::identity(const std::string& source) const {
  if (const auto latest = latest_wheels_.find(source); latest != latest_wheels_.end())
    return latest->second;
  for (auto& entry : remembered(source)) {
    if (entry.second.dependencies) return std::move(entry.second);
  }
  return std::nullopt;
}

void BuildFindings::add_wheel(const std::string& source, const std::string& python,
                              Metadata wheel) {
  wheel.build_dependencies = remembered(source)[minor_version(python)].build_dependencies;
  put(source, python, latest_wheels_[source] = std::move(wheel));
}

void BuildFindings::add_tools(const std::string& source, const std::string& python,
                              const Strings& requirements) {
  Metadata known = of_this_command(source)[minor_version(python)];
  known.build_dependencies = remembered(source)[minor_version(python)].build_dependencies;
  for (const std::string& line : requirements) {
    if (!has(known.build_dependencies, line)) known.build_dependencies.push_back(line);
  }
  put(source, python, known);
}

void BuildFindings::put(const std::string& source, const std::string& python,
                        const Metadata& metadata) {
  found_[source][minor_version(python)] = metadata;
  save_metadata(folder_ / sha256(source) / minor_version(python), metadata);
}

}  // namespace tfprov::pypi
