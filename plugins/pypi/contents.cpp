#include "plugins/pypi/contents.hpp"

#include "base/json.hpp"

namespace tfprov::pypi {
namespace {

std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string without_suffix(std::string_view path) {
  return std::string(path.substr(0, path.rfind('.')));
}

/// A word in a comment is no sign of anything.
std::string without_comment_lines(std::string_view text) {
  std::string kept;
  for (const std::string_view line : words(text, "\r\n")) {
    if (!trim(line).starts_with('#')) kept.append(line).append("\n");
  }
  return kept;
}

}  // namespace

std::string kind_of_file(std::string_view path) {
  const std::string_view name = file_name(path);
  if (glob_match_any({"CMakeLists.txt", "Cargo.*", "meson.build", "Makefile"}, name))
    return std::string(name);
  return has(name, '.') ? lower(name.substr(name.rfind('.'))) : "";
}

bool SourceContents::is_script(std::string_view path) {
  static const Strings kAtTheTop{"pyproject.toml", "setup.cfg", "CMakeLists.txt", "meson.build"};
  static const Strings kHelpers{"*setup*.py", "*build*.py", "*backend*.py"};
  const auto depth = std::ranges::count(path, '/');
  // One level down, only a folder that is named for it has helpers. Others are the library itself.
  return has(kAtTheTop, path) || (depth == 0 && glob_match_any(kHelpers, path)) ||
         (depth == 1 && path.ends_with(".py") && !path.starts_with("build/") &&
          (glob_match_any(kHelpers, std::string(cut(path, "/").first) + ".py") ||
           file_name(path) == "setup.py"));
}

void SourceContents::add_script(std::string_view path, std::string_view text) {
  constexpr size_t kMostBytes = 1 << 20;
  const std::string code = without_comment_lines(text.substr(0, kMostBytes));
  if (path == "setup.py") setup = code;
  if (scripts.size() < kMostBytes || !has(path, '/')) scripts += code;
}

void SourceContents::add_files(const Strings& paths) {
  std::set<std::string> generated;
  for (const std::string& path : paths) {
    const std::string& kind = *kinds.insert(kind_of_file(path)).first;
    if (kind == ".pyx") without_c.insert(without_suffix(path));
    if (kind == ".c" || kind == ".cpp") generated.insert(without_suffix(path));
    if (has(path, '/') || kind == ".py") top_names.emplace(cut(cut(path, "/").first, ".").first);
  }
  std::erase_if(without_c, [&](const std::string& stem) { return generated.contains(stem); });
}

bool SourceContents::has_any(const Strings& wanted_kinds) const {
  return std::ranges::any_of(wanted_kinds,
                             [&](const std::string& kind) { return kinds.contains(kind); });
}

bool SourceContents::mentions_any(const Strings& texts) const {
  return std::ranges::any_of(texts,
                             [&](const std::string& text) { return scripts.contains(text); });
}

std::vector<SourceContents::Import> SourceContents::imports() const {
  std::vector<Import> found;
  bool is_in_string = false;
  for (const std::string_view line : words(setup, "\n")) {
    const bool began_in_string = is_in_string;
    for (const std::string_view quotes : {R"(""")", "'''"}) {
      for (std::string_view rest = line; rest.contains(quotes); rest = cut(rest, quotes).second)
        is_in_string = !is_in_string;
    }
    std::string_view rest = trim(cut(cut(line, "#").first, ";").first);
    if (consume(rest, "from ") && rest.contains(" import")) {
      rest = cut(rest, " import").first;
    } else if (!consume(rest, "import ")) {
      continue;
    }
    for (const std::string_view part : words(rest, ",")) {
      const std::string module(cut(trim(part), " ").first);
      if (!began_in_string && !top_names.contains(std::string(cut(module, ".").first)))
        found.push_back({module, is_letter(line[0])});
    }
  }
  return found;
}

std::string SourceContents::likely_name() const {
  for (const std::string_view text :
       {cut(setup, "setup(").second, cut(scripts, "[metadata]").second}) {
    for (const std::string_view argument : words(text, ",\n")) {
      const auto [key, value] = cut(argument, "=");
      const std::string_view name = trim(value, " \t'\")");
      if (trim(key) == "name" && is_word(name, "-_.")) return fold_name(name);
    }
  }
  return "";
}

void to_json(Json& json, const SourceContents& contents) {
  json = {contents.kinds,     contents.top_names, contents.setup,      contents.scripts,
          contents.without_c, contents.day,       contents.wheel_index};
}

void from_json(const Json& json, SourceContents& contents) {
  json.at(0).get_to(contents.kinds);
  json.at(1).get_to(contents.top_names);
  json.at(2).get_to(contents.setup);
  json.at(3).get_to(contents.scripts);
  json.at(4).get_to(contents.without_c);
  json.at(5).get_to(contents.day);
  if (json.size() > 6) json.at(6).get_to(contents.wheel_index);
}

}  // namespace tfprov::pypi
