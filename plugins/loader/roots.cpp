#include "plugins/loader/roots.hpp"

namespace tfprov::loader {
namespace {

bool imports_at_top(std::string_view source, std::string_view module) {
  return std::ranges::any_of(words(source, "\r\n"), [&](std::string_view line) {
    return (line.starts_with("import ") || line.starts_with("from ")) &&
           has(words(cut(line, "#").first, " .,()"), module);
  });
}

}  // namespace

std::vector<Path> expand(const Subject& subject, const Strings& patterns) {
  std::vector<Path> files;
  for (std::string_view pattern : patterns) {
    for (const Path& folder :
         consume(pattern, "${site}") ? subject.sites : std::vector{subject.prefix}) {
      files.append_range(glob(folder, pattern));
    }
  }
  return files;
}

std::vector<Path> requested_extensions(const Subject& subject) {
  std::vector<Path> files;
  for (const Path& mark : expand(subject, {"${site}/*.dist-info/REQUESTED"})) {
    const Path site = mark.parent_path().parent_path();
    const std::string record = read_file_if_present(mark.parent_path() / "RECORD").value_or("");
    for (const std::string_view row : words(record, "\r\n")) {
      const std::string_view path = cut(row, ",").first;
      if ((!path.ends_with(".so") && !path.ends_with(".pyd")) || std::ranges::count(path, '/') > 1)
        continue;
      const Path file = site / path;
      const std::string name = file.filename().string();
      if (!has(path, '/') ||
          imports_at_top(read_file_if_present(file.parent_path() / "__init__.py").value_or(""),
                         cut(name, ".").first))
        files.push_back(file);
    }
  }
  return files;
}

}  // namespace tfprov::loader
