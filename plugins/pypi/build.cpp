#include "plugins/pypi/build.hpp"

#include <set>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "cache/url.hpp"
#include "engine/link/link.hpp"
#include "plugins/pypi/folder.hpp"
#include "plugins/pypi/git.hpp"
#include "plugins/pypi/source_tree.hpp"
#include "plugins/pypi/wheel.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

/// Those of `lines` that hold for this Python with no extra.
std::vector<Requirement> active_requirements(const Strings& lines, const std::string& python,
                                             const Target& target) {
  const MarkerValues values = marker_values(python, target);
  std::vector<Requirement> active;
  for (const std::string& line : lines) {
    std::optional<Requirement> requirement =
        Requirement::parse(line, Requirement::Author::Publisher);
    if (!requirement || requirement->is_for_extra()) continue;
    if (!requirement->marker || requirement->marker->holds(values))
      active.push_back(std::move(*requirement));
  }
  return active;
}

void call_backend(const BuildJob& job, const Path& tree, const std::string& action,
                  const Path& out) {
  const LockedPackage& package = job.package;
  const Layout& tools = job.tools;
  const BuildSystem system = read_build_system(tree);
  Command command{
      .arguments = {(tools.prefix() / python::interpreter(tools, package.label()).program).string(),
                    (job.scratch / "build_driver.py").string(), action,
                    !package.details.get(kEditable) ? "wheel" : "editable", out.string(),
                    system.backend},
      .folder = tree,
      .ends_its_daemons = true};
  command.arguments.append_range(system.backend_path);
  command.environment.erase("PYTHONPATH");
  if (!job.source && package.details.get(kCommit).empty() && !package.details.get(kEditable)) {
    // What an earlier build left in the user's folder must not get into this one.
    command.environment["TFPROV_BUILD_BASE"] = (job.scratch / "build").string();
    command.environment["CYTHON_FORCE_REGEN"] = "1";
  }
  command.environment["PIP_NO_INDEX"] = "1";  // Only what is locked may take part.
  command.environment["PYTHONDONTWRITEBYTECODE"] = "1";
  // So that two builds give the same files. Not in CFLAGS, which would replace Python's own.
  command.environment.emplace("PYTHONHASHSEED", "0");
  if (!tools.platform().is_windows()) {
    for (const auto& [folder, name] : {std::pair{job.scratch, "/build"}, {tree, "/source"}})
      command.environment["CPPFLAGS"] +=
          " " + shell_quote(fmt::format("-fdebug-prefix-map={}={}", folder.string(), name));
  }
  command.environment[tools.platform().is_windows() ? "TMP" : "TMPDIR"] = job.scratch.string();
  // Before 3.7, Python takes the C locale for ASCII and cannot read most READMEs.
  command.environment.emplace("LANG", "C.UTF-8");
  const Outcome outcome = run_captured(activated(tools.activation, std::move(command)));
  if (outcome.succeeded()) return;
  throw Error({.what = fmt::format("cannot build {} from source", package.label()),
               .cause = outcome.describe(),
               .remedy = fmt::format(
                   "list {} under `conda`, choose a version with a wheel for this Python, or add "
                   "the compilers and libraries that it needs under `conda`",
                   package.name)});
}

}  // namespace

std::string WheelBuilder::fingerprint(const LockedPackage& package) {
  if (!package.sha256.empty() || package.details.has(kCommit))
    return source_id(request_.manifest, package);
  if (package.details.get(kEditable)) return "editable " + source_id(request_.manifest, package);
  const Path folder = local_path(direct_of(request_.manifest, package).url).value_or("");
  // Once only: a build in place may add files, and its key must not change under it.
  return trees_.get(folder.string(), [&] { return tree_digest(folder, request_.manifest); }) +
         package.details.get(kSubdirectory);
}

/// A folder with the project that the build may write to.
Path WheelBuilder::prepare_tree(const BuildJob& job) const {
  const LockedPackage& package = job.package;
  Path tree = job.scratch / "source";
  if (job.source) {
    Layout layout(tree, Platform::host());
    for (FileRecord file : job.source->files) {
      file.copy = true;
      const std::string path(cut(file.path, "/").second);
      if (!path.empty()) layout.place(package.label(), job.source->root, std::move(file), path);
    }
    layout.settle(progress_);
    link_layout(layout, progress_);
  } else if (const Direct direct = direct_of(request_.manifest, package);
             direct.kind == Direct::Kind::Git) {
    check_out(fetcher_, progress_, direct, package.details.get(kCommit), tree);
  } else {
    tree = local_path(direct.url).value_or("");  // In place, as pip does it.
  }
  return tree / contained_path(package.details.get(kSubdirectory)).value_or("");
}

/// A backend may ask for more than the project declared, as `setup_requires` does.
std::optional<Lesson> WheelBuilder::review_tools(const BuildJob& job, const Strings& asked) {
  const LockedPackage& package = job.package;
  const Strings planned = package.details.get(kBuildRequires);
  const std::string& python = python::interpreter(job.tools, package.label()).version;
  Strings missing;
  for (const std::string& line : asked) {
    for (const Requirement& requirement : active_requirements({line}, python, request_.target)) {
      const auto tool =
          std::ranges::find(package.build_with, requirement.name, &LockedPackage::name);
      const bool met =
          tool != package.build_with.end() &&
          requirement.versions.contains(Version::parse(tool->version).value_or(Version{}));
      if (!met && !has(planned, line)) missing.push_back(line);
    }
  }
  if (missing.empty()) return std::nullopt;
  findings_.add_tools(source_id(request_.manifest, package), python, missing);
  return Lesson{package.name,
                fmt::format("{} also needs {} to build", package.label(), join(missing, ", "))};
}

std::variant<FileList, Lesson> WheelBuilder::build(const BuildJob& job) {
  write_new_file(job.scratch / "build_driver.py", embedded_text("plugins/pypi/build_driver.py"));
  const Path tree = prepare_tree(job);
  const Path out = job.scratch / "out";
  fs::create_directories(out);
  call_backend(job, tree, "requires", out);
  const std::string asked = read_file(out / "requires.txt");
  const auto lines = words(asked, "\r\n");
  if (std::optional<Lesson> lesson = review_tools(job, {lines.begin(), lines.end()}))
    return std::move(*lesson);
  call_backend(job, tree, "build", out);
  for (const Path& file : list_folder(out)) {
    if (file.extension() == ".whl")
      return unpack_wheel(file.filename().string(), *stream_file(file), job.result, progress_);
  }
  throw Error({.what = fmt::format("cannot build {} from source", job.package.label()),
               .cause = "its build backend succeeded but made no wheel",
               .remedy = "choose another version of it, and tell its publisher"});
}

std::optional<Lesson> WheelBuilder::review(const StoredPackage& built, const Solution& solution) {
  const LockedPackage& package = built.package;
  Metadata actual = parse_core_metadata(
      built.entry.read(dist_info_of(built.entry, package.label()) + "/METADATA").value_or(""));
  const bool same_identity = actual.name == package.name &&
                             Version::parse(actual.version) == Version::parse(package.version);
  if (!same_identity && package.origin.empty()) {
    throw Error({.what = fmt::format("cannot build {} from source", package.label()),
                 .cause = fmt::format("it builds {} {} instead", actual.name, actual.version),
                 .remedy = "choose another version of it, and tell its publisher"});
  }
  const auto names = [&](const Strings& lines) {
    std::set<std::string> result;
    for (const Requirement& requirement :
         active_requirements(lines, solution.stack.at("python"), request_.target))
      result.insert(requirement.name);
    return result;
  };
  const Strings needed = actual.dependencies.value_or(Strings());
  if (same_identity && !package.incomplete &&
      std::ranges::includes(names(package.depends), names(needed)))
    return std::nullopt;
  findings_.add_wheel(source_id(request_.manifest, package), solution.stack.at("python"), actual);
  const std::set<std::string> found = names(needed);
  return Lesson{
      package.name,
      fmt::format("{} {} turns out to need {}", actual.name, actual.version,
                  found.empty() ? "nothing else" : join({found.begin(), found.end()}, ", "))};
}

}  // namespace tfprov::pypi
