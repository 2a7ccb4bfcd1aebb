#include "plugins/pypi/build.hpp"

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "cache/url.hpp"
#include "engine/link/link.hpp"
#include "plugins/pypi/build_needs.hpp"
#include "plugins/pypi/built_files.hpp"
#include "plugins/pypi/folder.hpp"
#include "plugins/pypi/git.hpp"
#include "plugins/pypi/prebuilt.hpp"
#include "plugins/pypi/review.hpp"
#include "plugins/pypi/wheel.hpp"

namespace tfprov::pypi {

std::optional<LockedPackage> WheelBuilder::prebuilt(const BuildQuery& query, Strings& notes) {
  return find_prebuilt(request_, projects_, query, notes);
}

BuildNeeds WheelBuilder::needs(const BuildQuery& query) {
  return build_needs(request_, query, projects_.contents(query.package));
}

std::optional<std::string> WheelBuilder::staleness(const LockedPackage& package) {
  return build_staleness(request_, package);
}

std::string WheelBuilder::describe(const LockedPackage& package) {
  return describe_build(package, build_facts(request_.catalog));
}

Path WheelBuilder::folder_of(const LockedPackage& package) const {
  return local_path(direct_of(request_.manifest, package).url).value_or("");
}

std::string WheelBuilder::source_fingerprint(const LockedPackage& package) {
  const Manifest& manifest = request_.manifest;
  if (!package.sha256.empty() || package.details.has(kCommit)) return source_id(manifest, package);
  const Path folder = folder_of(package);
  const std::string subdirectory = package.details.get(kSubdirectory);
  // Once only: a build in place may add files, and its key must not change under it.
  if (!package.details.get(kEditable))
    return trees_.get(folder.string(), [&] { return tree_digest(folder, manifest); }) +
           subdirectory;
  std::string declared = "editable " + source_id(manifest, package);
  if (package.spec.toolchains.empty()) return declared;
  return declared + trees_.get(declared, [&] {
    return compiled_sources_digest(folder / subdirectory, manifest, build_facts(request_.catalog));
  });
}

std::string WheelBuilder::fingerprint(const LockedPackage& package) {
  std::string text = source_fingerprint(package);
  for (const EnvEdit& edit : package.spec.manifest_variables) {
    if (edit.action != EnvEdit::Action::FromCaller) continue;
    const std::string value = environment_variable(edit.value.c_str()).value_or("");
    // A token opens a door, and does not change what is built.
    if (!is_secret(edit.name, value) && !is_secret(edit.value, value)) text += sha256(value);
  }
  return text;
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
    tree = folder_of(package);  // In place, as pip does it.
  }
  return tree / contained_path(package.details.get(kSubdirectory)).value_or("");
}

/// Whatever may change the solution is asked first, so that nothing is compiled twice.
std::optional<Lesson> WheelBuilder::ask_before_building(const BuildJob& job, Backend& backend) {
  const LockedPackage& package = job.package;
  if (const auto failure = backend.call(Backend::Hook::Requires))
    return doctor_.learn(job, *failure);
  const std::string asked = read_file(backend.out() / "requires.txt");
  const auto lines = words(asked, "\r\n");
  if (auto lesson = review_tools(request_, job, {lines.begin(), lines.end()}, projects_.findings()))
    return lesson;
  if (package.spec.toolchains.empty() || !package.incomplete) return std::nullopt;

  if (const auto failure = backend.call(Backend::Hook::Metadata))
    return doctor_.learn(job, *failure);
  const std::vector<Path> written = glob(backend.out(), "*.dist-info/METADATA");
  if (written.empty()) return std::nullopt;  // The hook is optional.
  return review_metadata(request_, parse_core_metadata(read_file(written[0])), package, job.stack,
                         projects_.findings());
}

std::variant<FileList, Lesson> WheelBuilder::build(const BuildJob& job) {
  if (const BackendFailure* failure = doctor_.known_failure(job))
    return doctor_.learn(job, BackendFailure(*failure));
  const Path tree = prepare_tree(job);
  Backend backend(
      job, tree,
      prepare_environment(request_, job, tree, projects_.contents(job.package).likely_name()),
      fetcher_.cache_folder("build-logs"), progress_);
  if (std::optional<Lesson> lesson = ask_before_building(job, backend)) return std::move(*lesson);
  if (const auto failure = backend.call(Backend::Hook::Build)) return doctor_.learn(job, *failure);
  for (const Path& wheel : glob(backend.out(), "*.whl")) {
    FileList files =
        unpack_wheel(wheel.filename().string(), *stream_file(wheel), job.result, progress_);
    make_search_paths_relative(job, files);
    return files;
  }
  throw Error({.what = fmt::format("cannot build {} from source", job.package.label()),
               .cause = "its build backend succeeded but made no wheel",
               .remedy = "choose another version of it, and tell its publisher"});
}

std::optional<Lesson> WheelBuilder::review(const StoredPackage& built, const Solution& solution) {
  const LockedPackage& package = built.package;
  // A build's tool has its dependencies among the tools, and not in the stack.
  if (solution.find(package.ref()) != &package && !package.incomplete) return std::nullopt;
  const std::string text =
      built.entry.read(dist_info_of(built.entry, package.label()) + "/METADATA").value_or("");
  if (auto lesson = review_metadata(request_, parse_core_metadata(text), package, solution,
                                    projects_.findings()))
    return lesson;
  if (auto lesson = review_kernels(built)) return lesson;
  if (package.details.get(kEditable))
    restore_binaries(built.entry, folder_of(package) / package.details.get(kSubdirectory));
  return std::nullopt;
}

}  // namespace tfprov::pypi
