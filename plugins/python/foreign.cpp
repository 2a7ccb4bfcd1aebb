#include "plugins/python/foreign.hpp"

#include "base/json.hpp"
#include "plugins/python/runtime.hpp"

namespace tfprov::python {
namespace {

/// The first entry of sys.path is the working folder, which is no part of the environment.
constexpr const char* kQuestion =
    "import sys; del sys.path[0]; print('\\n'.join([sys.prefix, '.'.join(map(str, "
    "sys.version_info[:3]))] + sys.path))";

void add_conda_packages(const Path& prefix, std::vector<LockedPackage>& packages) {
  for (const Path& file : glob(prefix, "conda-meta/*-*-*.json")) {
    const std::string stem = file.stem().string();
    const std::string without_build = stem.substr(0, stem.rfind('-'));
    const size_t dash = without_build.rfind('-');
    packages.push_back({.source = "conda",
                        .name = without_build.substr(0, dash),
                        .version = without_build.substr(dash + 1)});
  }
}

}  // namespace

std::pair<std::string, std::string> read_info_name(std::string_view name) {
  if (!name.ends_with(".dist-info") && !name.ends_with(".egg-info") && !name.ends_with(".egg-link"))
    return {};
  const std::string_view stem = name.substr(0, name.rfind('.'));
  // Some old tools kept the dashes of a name, so the version is what starts with a digit.
  size_t dash = stem.find('-');
  while (dash != std::string_view::npos && dash + 1 < stem.size() && !is_digit(stem[dash + 1]))
    dash = stem.find('-', dash + 1);
  return {fold_name(stem.substr(0, dash)),
          dash == std::string_view::npos ? "" : std::string(cut(stem.substr(dash + 1), "-").first)};
}

Foreign inspect(const Path& python) {
  const bool is_windows = lower(python.extension().string()) == ".exe";
  const Path folder = fs::absolute(python).lexically_normal().parent_path();
  Foreign found{
      {.prefix =
           folder.filename() == (is_windows ? "Scripts" : "bin") ? folder.parent_path() : folder,
       .interpreter = folder / python.filename(),
       .is_foreign = true},
      is_windows ? Platform::named("win-64") : Platform::host(),
      {}};
  Subject& subject = found.subject;
  const bool can_run = found.platform.is_host();
  Command question{{subject.interpreter.string(), "-B", "-c", kQuestion}};
  question.environment["PYTHONIOENCODING"] = "utf-8:surrogateescape";
  const Outcome answer = can_run ? run_captured(question, std::chrono::seconds(30)) : Outcome{};
  const std::vector<std::string_view> lines = words(answer.out, "\r\n");
  if (answer.succeeded() && lines.size() >= 2) {
    subject.prefix = lines[0];
    std::copy_if(lines.begin() + 2, lines.end(), std::back_inserter(subject.sites),
                 [](std::string_view line) { return line.ends_with("-packages"); });
  } else {
    subject.sites = glob(subject.prefix, site_packages_for(found.platform, "*"));
  }

  add_conda_packages(subject.prefix, found.packages);
  const auto is_known = [&](const std::string& name) {
    return std::ranges::contains(found.packages, name, &LockedPackage::name);
  };
  if (!is_known("python"))
    found.packages.push_back({.source = "conda",
                              .name = "python",
                              .version = std::string(lines.size() >= 2 ? lines[1] : "")});
  for (const Path& site : subject.sites) {
    for (const Path& entry : list_folder(site)) {
      const auto [name, version] = read_info_name(entry.filename().string());
      if (name.empty()) continue;
      // What pip has put over a conda package is what runs.
      if (fs::is_directory(entry) &&
          trim(read_file_if_present(entry / "INSTALLER").value_or("conda")) != "conda") {
        std::erase_if(found.packages, [&, &own = name](const LockedPackage& p) {
          return p.source == "conda" && p.name == own && own != "python";
        });
      }
      // These come with every environment, whoever asks.
      if (fs::is_directory(entry) && fs::exists(entry / "REQUESTED") &&
          !has(Strings{"pip", "setuptools", "wheel"}, name))
        found.imports.packages.push_back(name);
      if (!is_known(name))
        found.packages.push_back({.source = "pypi", .name = name, .version = version});
    }
  }
  return found;
}

}  // namespace tfprov::python
