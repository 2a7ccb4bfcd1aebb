#include "plugins/pypi/formats.hpp"

#include <tuple>

#include <fmt/core.h>

namespace tfprov::pypi {

Strings header_values(std::string_view text, std::string_view field) {
  const std::string wanted = lower(field);
  Strings values;
  bool inside = false;
  while (!text.empty() && !text.starts_with('\n') && !text.starts_with("\r\n")) {
    std::string_view line;
    std::tie(line, text) = cut(text, "\n");
    if (line[0] == ' ' || line[0] == '\t') {
      if (inside) values.back().append(" ").append(trim(line));
      continue;
    }
    inside = lower(cut(line, ":").first) == wanted;
    if (inside) values.emplace_back(trim(cut(line, ":").second));
  }
  return values;
}

std::string header_value(std::string_view text, std::string_view field) {
  const Strings values = header_values(text, field);
  return values.empty() ? "" : values[0];
}

std::vector<SectionLine> section_lines(std::string_view text) {
  std::vector<SectionLine> lines;
  std::string_view section;
  for (const std::string_view raw : words(text, "\r\n")) {
    const std::string_view line = trim(raw);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    if (line[0] == '[' && line.back() == ']') {
      section = trim(line.substr(1, line.size() - 2));
    } else {
      lines.push_back({section, line, raw[0] != line[0]});
    }
  }
  return lines;
}

Strings read_requires_txt(std::string_view text) {
  Strings requirements;
  for (const SectionLine& line : section_lines(text)) {
    const auto [extra, section_marker] = cut(line.section, ":");
    const auto [requirement, own_marker] = cut(line.text, ";");
    Strings conditions;
    for (const std::string_view marker : {own_marker, section_marker}) {
      if (!marker.empty()) conditions.push_back(fmt::format("({})", trim(marker)));
    }
    if (!extra.empty()) conditions.push_back(fmt::format("extra == '{}'", extra));
    requirements.push_back(fmt::format("{}{}{}", requirement, conditions.empty() ? "" : "; ",
                                       join(conditions, " and ")));
  }
  return requirements;
}

}  // namespace tfprov::pypi
