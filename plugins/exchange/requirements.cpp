#include <fmt/core.h>

#include "cache/url.hpp"
#include "plugins/exchange/project.hpp"
#include "plugins/pypi/direct.hpp"

namespace tfprov::exchange {
namespace {

std::string_view without_comment(std::string_view line) {
  for (size_t at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1)) {
    if (at == 0 || has(kBlanks, line[at - 1])) return trim(line.substr(0, at));
  }
  return trim(line);
}

std::string address(std::string_view place, const Path& folder, Project& project) {
  if (!is_url(place)) return fs::absolute(folder / place).lexically_normal().string();
  std::string clean = without_secrets(without_credentials(place));
  if (clean != place) project.notes.push_back(credentials_note(clean));
  return clean;
}

void read_option(std::string_view name, std::string_view value, const Path& folder,
                 Project& project) {
  const auto is = [&](std::string_view brief, std::string_view full) {
    return name == brief || name == full;
  };
  if (is("-r", "--requirement") && !is_url(value)) {
    read_requirements(folder / value, project);
  } else if (is("-c", "--constraint") && !is_url(value)) {
    Strings wanted = std::exchange(project.pip, {});
    read_requirements(folder / value, project);
    project.constraints.append_range(std::exchange(project.pip, std::move(wanted)));
  } else if (is("-i", "--index-url")) {
    project.index = address(value, folder, project);
  } else if (name == "--extra-index-url") {
    project.extra_indexes.push_back(address(value, folder, project));
  } else if (is("-f", "--find-links")) {
    project.link_pages.push_back(address(value, folder, project));
  } else if (name == "--pre") {
    project.prereleases = true;
  } else {
    project.notes.push_back(fmt::format("pip's option `{}` is left out",
                                        trim(fmt::format("{} {}", name, without_secrets(value)))));
  }
}

/// Empty if nothing of it can be kept.
std::string with_working_place(std::string text, bool editable, const Path& folder,
                               Project& project) {
  if (contains(text, "git://github.com/")) {
    text = replace_all(replace_all(text, "git+git://", "git://"), "git://github.com/",
                       "git+https://github.com/");
    project.notes.push_back("GitHub no longer serves git://, so this has https: " + text);
  }
  const auto [front, url] = cut(text, "file:");
  std::string name(trim(front, "@ "));
  if (!url.empty() && !name.empty() &&
      !fs::exists(local_path("file:" + std::string(url)).value_or(folder / url))) {
    project.notes.push_back(
        fmt::format("{} named a file on its author's machine, and now has no version", name));
    return name;
  }
  const std::string_view place = cut(cut(text, "; ").first, "[").first;
  if (!contains(text, "://") && !has(text, '@') &&
      (editable || place.find_first_of("/\\") != std::string::npos || place.starts_with('.') ||
       place.ends_with(".whl"))) {
    const Path path = fs::absolute(folder / place / "").lexically_normal().parent_path();
    if (!fs::exists(path)) {
      project.notes.push_back(fmt::format("`{}` is left out, since it does not exist here", text));
      return "";
    }
    text.replace(0, place.size(), path.generic_string());
  }
  return (editable ? "-e " : "") + text;
}

}  // namespace

void read_requirement(std::string_view line, const Location& where, const Path& folder,
                      Project& project) {
  const std::string spaced = replace_all(replace_all(line, "\xC2\xA0", " "), "\t", " ");
  line = without_comment(spaced);
  if (line.empty()) return;
  bool editable = false;
  if (line[0] == '-') {
    const size_t end = line.starts_with("--") ? std::min(line.find_first_of(" ="), line.size())
                                              : std::min<size_t>(2, line.size());
    const std::string_view name = line.substr(0, end);
    line = trim(line.substr(end), " =\"'");
    editable = name == "-e" || name == "--editable";
    if (!editable) return read_option(name, line, folder, project);
  }
  const auto [requirement, options] = cut(line, " --");
  const std::string note =
      "the options after requirements, such as --hash, are left out; the lock has its own "
      "checksums";
  if (!options.empty() && !has(project.notes, note)) project.notes.push_back(note);
  const std::string text =
      with_working_place(std::string(trim(requirement)), editable, folder, project);
  if (text.empty()) return;
  try {
    pypi::Entry::parse({text, where}, folder);
    project.pip.push_back(text);
  } catch (const Error& error) {
    // A folder that is no project, or a repository of another kind than git.
    if (!editable) throw;
    project.notes.push_back(fmt::format("`-e {}` is left out: {}", without_secrets(requirement),
                                        cut(error.what(), ": ").second));
  }
}

void read_requirements(const Path& file, Project& project) {
  const std::string text = read_text(file, project) + "\n";
  std::string joined;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const std::string_view code = without_comment(line);
    joined += code.ends_with('\\') ? code.substr(0, code.size() - 1) : code;
    joined += ' ';
    if (!code.ends_with('\\'))
      read_requirement(std::exchange(joined, ""), {file.string(), number, 1}, file.parent_path(),
                       project);
  }
}

}  // namespace tfprov::exchange
