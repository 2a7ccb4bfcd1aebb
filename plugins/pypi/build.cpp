#include "plugins/pypi/build.hpp"

#include <set>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "cache/url.hpp"
#include "engine/install/link.hpp"
#include "plugins/pypi/git.hpp"
#include "plugins/pypi/source_tree.hpp"
#include "plugins/pypi/wheel.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

[[noreturn]] void fail_outdated(const LockedPackage& package, std::string cause) {
  throw Error(
      {.code = ErrorCode::Outdated,
       .what = fmt::format("the solution rests on incomplete metadata of {}", package.label()),
       .cause = std::move(cause),
       .remedy = "run `tfprov apply` on the manifest, which corrects the lock"});
}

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

/// A folder with the project that the build may write to.
Path prepare_tree(const Session& session, const BuildRequest& request) {
  const LockedPackage& package = request.package;
  Path tree = request.scratch / "source";
  if (request.source) {
    Layout layout(tree);
    for (FileRecord file : request.source->files) {
      file.copy = true;
      const std::string path(cut(file.path, "/").second);
      if (!path.empty()) layout.place(package.label(), request.source->root, std::move(file), path);
    }
    layout.settle(session.progress);
    link_layout(layout, session.progress);
  } else if (const Direct direct = direct_of(session, package); direct.kind == Direct::Kind::Git) {
    check_out(session, direct, package.detail("commit"), tree);
  } else {
    tree = local_path(direct.url).value_or("");  // In place, as pip does it.
  }
  return tree / contained_path(package.detail("subdirectory")).value_or("");
}

void call_backend(const BuildRequest& request, const Path& tree, const std::string& action,
                  const Path& out) {
  const LockedPackage& package = request.package;
  const Layout& tools = request.tools;
  const BuildSystem system = read_build_system(tree);
  Command command{
      .arguments = {(tools.prefix() / python::interpreter(tools, package.label()).program).string(),
                    (request.scratch / "build_driver.py").string(), action,
                    package.detail("editable").empty() ? "wheel" : "editable", out.string(),
                    system.backend},
      .folder = tree,
      .ends_its_daemons = true};
  std::ranges::copy(system.backend_path, std::back_inserter(command.arguments));
  command.environment.erase("PYTHONPATH");
  if (!request.source && package.detail("commit").empty() && package.detail("editable").empty()) {
    // What an earlier build left in the user's folder must not get into this one.
    command.environment["TFPROV_BUILD_BASE"] = (request.scratch / "build").string();
    command.environment["CYTHON_FORCE_REGEN"] = "1";
  }
  command.environment["PIP_NO_INDEX"] = "1";  // Only what is locked may take part.
  command.environment["PYTHONDONTWRITEBYTECODE"] = "1";
  // So that two builds give the same files. Not in CFLAGS, which would replace Python's own.
  command.environment.emplace("PYTHONHASHSEED", "0");
  if (!kOnWindows) {
    for (const auto& [folder, name] : {std::pair{request.scratch, "/build"}, {tree, "/source"}})
      command.environment["CPPFLAGS"] +=
          " " + shell_quote(fmt::format("-fdebug-prefix-map={}={}", folder.string(), name));
  }
  command.environment[kOnWindows ? "TMP" : "TMPDIR"] = request.scratch.string();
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

/// A backend may ask for more than the project declared, as `setup_requires` does.
void require_build_tools(const Session& session, BuildFindings& findings,
                         const BuildRequest& request, const Strings& asked) {
  const LockedPackage& package = request.package;
  const std::string planned = package.detail("build_requires");
  const std::string& python = python::interpreter(request.tools, package.label()).version;
  Strings missing;
  for (const std::string& line : asked) {
    for (const Requirement& requirement : active_requirements({line}, python, session.target)) {
      const auto tool =
          std::ranges::find(package.build_with, requirement.name, &LockedPackage::name);
      const bool met =
          tool != package.build_with.end() &&
          requirement.versions.contains(Version::parse(tool->version).value_or(Version{}));
      if (!met && !has(split(planned, '\n'), line)) missing.push_back(line);
    }
  }
  if (missing.empty()) return;
  findings.add_tools(source_id(session, package), python, missing);
  fail_outdated(package,
                fmt::format("{} also needs {} to build", package.label(), join(missing, ", ")));
}

}  // namespace

FileList build_wheel(const Session& session, BuildFindings& findings, const BuildRequest& request) {
  write_new_file(request.scratch / "build_driver.py",
                 embedded_text("plugins/pypi/build_driver.py"));
  const Path tree = prepare_tree(session, request);
  const Path out = request.scratch / "out";
  fs::create_directories(out);
  call_backend(request, tree, "requires", out);
  const std::string asked = read_file(out / "requires.txt");
  const auto lines = words(asked, "\r\n");
  require_build_tools(session, findings, request, {lines.begin(), lines.end()});
  call_backend(request, tree, "build", out);
  for (const Path& file : list_folder(out)) {
    if (file.extension() == ".whl")
      return unpack_wheel(file.filename().string(), *stream_file(file), request.result,
                          session.progress);
  }
  throw Error({.what = fmt::format("cannot build {} from source", request.package.label()),
               .cause = "its build backend succeeded but made no wheel",
               .remedy = "choose another version of it, and tell its publisher"});
}

void review_wheel(const Session& session, BuildFindings& findings, const StoredPackage& built,
                  const Solution& solution) {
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
         active_requirements(lines, solution.stack.at("python"), session.target))
      result.insert(requirement.name);
    return result;
  };
  const Strings needed = actual.dependencies.value_or(Strings());
  if (same_identity && !package.incomplete &&
      std::ranges::includes(names(package.depends), names(needed)))
    return;

  findings.add_wheel(source_id(session, package), solution.stack.at("python"), actual);
  const std::set<std::string> found = names(needed);
  fail_outdated(package, fmt::format("{} {} turns out to need {}", actual.name, actual.version,
                                     found.empty() ? "nothing else"
                                                   : join({found.begin(), found.end()}, ", ")));
}

}  // namespace tfprov::pypi
