#include "plugins/exchange/project.hpp"

#include <cstring>

#include <fmt/core.h>

#include "cache/url.hpp"
#include "plugins/conda/spec.hpp"

namespace tfprov::exchange {
namespace {

constexpr uint64_t kLargestFile = 4 << 20;
constexpr size_t kMostFiles = 100;

/// `name=version` or `name=version=build`, which pip would refuse.
bool is_conda_line(std::string_view line) {
  const auto [name, rest] = cut(line, "=");
  return line == "@EXPLICIT" ||
         (is_word(name, "-_.") && name[0] != '-' && !rest.empty() && is_digit(rest[0]));
}

void add_conda(std::string spec, const Location& where, Project& project) {
  if (is_url(spec)) {  // Of an explicit list: NAME-VERSION-BUILD.conda.
    spec = url_file_name(spec);
    spec.resize(std::min(spec.rfind('-'), spec.size()));
    if (has(spec, '-')) spec.replace(spec.rfind('-'), 1, "==");
  }
  if (spec.ends_with("=pypi_0")) {
    const std::vector<std::string_view> parts = split(spec, '=');
    return project.pip.push_back(fmt::format("{}=={}", parts[0], parts[1]));
  }
  if (std::string clean = without_credentials(spec); clean != spec)
    project.notes.push_back(credentials_note(spec = std::move(clean)));
  if (!conda::MatchSpec::parse(spec))
    fail_at(where, fmt::format("`{}` is not a conda match spec", spec), "write it as numpy=1.16");
  project.conda.push_back(std::move(spec));
}

void read_environment(const Path& file, Project& project) {
  const Yaml root = Yaml::parse(read_text(file, project), file.string());
  project.name = root["name"].text_or("");
  project.channels = root["channels"].texts();
  for (const Yaml& entry : root.need("dependencies").list()) {
    if (entry.kind == Yaml::Kind::Text)
      add_conda(std::string(trim(entry.text())), entry.where, project);
    if (entry.kind != Yaml::Kind::Map) continue;
    for (const Yaml& line : entry.only({"pip"})["pip"].list())
      read_requirement(line.text_or(""), line.where, file.parent_path(), project);
  }
  for (const Yaml& member : root.members()) {
    if (!has(Strings{"name", "channels", "dependencies"}, lower(member.key)))
      project.notes.push_back(
          fmt::format("`{}` is left out{}", member.key,
                      member.key == "variables" ? "; put them under `env`" : ""));
  }
}

/// Where pip's and uv's locks, and the files of pyenv and Heroku, say it.
void find_python(const Path& file, const std::string& text, Project& project) {
  Strings hints{lower(text.substr(0, 1000))};
  for (const char* name : {".python-version", "runtime.txt"})
    hints.push_back(
        "python-version " +
        replace_all(read_file_if_present(file.parent_path() / name).value_or(""), "python-", ""));
  for (const std::string& hint : hints) {
    for (const char* mark : {"python-version ", "python-version=", "pip-compile with python "}) {
      const std::vector<uint64_t> numbers = release_numbers(cut(hint, mark).second);
      if (numbers.size() >= 2)
        return project.conda.push_back(fmt::format("python={}.{}", numbers[0], numbers[1]));
    }
  }
}

}  // namespace

std::string read_text(const Path& file, Project& project) {
  const Location where{file.string()};
  if (!fs::is_regular_file(file))
    fail_at(where, "there is no such file",
            "give an environment.yml, a requirements.txt or a pyproject.toml");
  if (fs::file_size(file) > kLargestFile || project.files.size() == kMostFiles)
    fail_at(where, "this is too large, or includes itself", "keep to 4 MiB and 100 files");
  project.files.push_back(fs::absolute(file));
  std::string bytes = read_file(file);
  if (bytes.starts_with("\xFF\xFE")) {  // As PowerShell's `>` writes it.
    if (bytes.size() % 2 != 0)
      fail_at(where, "this UTF-16 file is damaged: it has an odd number of bytes",
              "open it in an editor, and save it as UTF-8");
    std::u16string units(bytes.size() / 2, u'\0');
    std::memcpy(units.data(), bytes.data(), bytes.size());
    bytes = Path(units).string();
  }
  if (has(bytes, '\0'))
    fail_at(where, "this is not text in UTF-8 or Windows' UTF-16", "save it as UTF-8");
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return replace_all(replace_all(bytes, "\r\n", "\n"), "\r", "\n");
}

Project read_project(const Path& file) {
  Project project;
  const std::string kind = lower(file.extension().string());
  if (kind == ".yml" || kind == ".yaml") {
    read_environment(file, project);
    return project;
  }
  const std::string text = read_text(file, project);
  const std::vector<std::string_view> lines = split(text, '\n');
  if (kind == ".toml") {
    read_pyproject(file, project);
  } else if (contains(text, "conda create --name <env>") ||
             std::ranges::count_if(lines, is_conda_line) >
                 std::ranges::count_if(lines, [](auto line) { return contains(line, "=="); })) {
    for (size_t i = 0; i < lines.size(); ++i) {
      const std::string spec(trim(cut(lines[i], "#").first));
      if (!spec.empty() && spec[0] != '@')
        add_conda(spec, {file.string(), static_cast<int>(i + 1), 1}, project);
    }
  } else {
    read_requirements(file, project);
  }
  find_python(file, text, project);
  return project;
}

std::string credentials_note(std::string_view address) {
  return fmt::format("the credentials of {} are left out; put them in ~/.netrc", address);
}

}  // namespace tfprov::exchange
