#include "plugins/pypi/projects.hpp"

#include <fmt/core.h>

#include "cache/url.hpp"
#include "engine/catalog/sites.hpp"
#include "plugins/pypi/folder.hpp"
#include "plugins/pypi/git.hpp"
#include "plugins/pypi/selector.hpp"
#include "plugins/pypi/settings.hpp"
#include "plugins/pypi/source_tree.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {

namespace {

bool is_for_extra(const std::string& line) {
  const auto requirement = Requirement::parse(line, Requirement::Author::Publisher);
  return requirement && requirement->is_for_extra();
}

/// What builds had added to `declared` when `pin` was locked.
Metadata findings_in_lock(const LockedPackage& pin, const Metadata& declared) {
  Metadata found;
  const Strings tools = pin.details.get(kBuildRequires);
  if (const auto [own, more] = std::ranges::mismatch(declared.build_dependencies, tools);
      own == declared.build_dependencies.end())
    found.build_dependencies.assign(more, tools.end());
  // A folder may have changed since, and declares its dependencies only where that is binding.
  if (pin.sha256.empty() && pin.details.get(kCommit).empty()) return found;
  const auto lines = declared.dependencies.value_or(Strings());

  if (std::ranges::all_of(pin.depends, [&](const std::string& line) { return has(lines, line); }))
    return found;
  found.requires_python = declared.requires_python;
  found.dependencies = pin.depends;
  std::ranges::copy_if(lines, std::back_inserter(*found.dependencies), is_for_extra);
  return found;
}

}  // namespace

std::string source_id(const Manifest& manifest, const LockedPackage& package) {
  const std::string subdirectory = package.details.get(kSubdirectory);
  const std::string content = package.sha256 + package.details.get(kCommit);
  if (!content.empty()) return fmt::format("{} {}", content, subdirectory);
  const Path folder = local_path(direct_of(manifest, package).url).value_or("") / subdirectory;
  return fmt::format("{} {}", folder.string(), declaration_digest(folder));
}

Direct direct_of(const Manifest& manifest, const LockedPackage& package) {
  for (const Written& written : settings_of(manifest).entries) {
    const std::optional<Direct> direct = Entry::parse(written, manifest.folder()).direct;
    if (direct && direct->origin == package.origin) return *direct;
  }
  const std::string user = package.details.get(kSshUser);
  return Direct::parse(
      user.empty() ? package.origin : replace_all(package.origin, "://", "://" + user + "@"),
      manifest.folder());
}

std::string archive_url(const Manifest& manifest, const Fetcher& fetcher, const std::string& url) {
  if (local_path(url)) return url;
  for (const std::string& copy : file_source_urls(manifest, url_file_name(url))) {
    if (fetcher.has_file(copy)) return copy;
  }
  return url;
}

Release Projects::direct_release(const Entry& entry, const std::vector<LockedPackage>& pins) {
  const Direct& direct = entry.direct.value();
  Release release{.project = entry.requirement.name, .version = {}, .direct = direct};
  const auto pin = std::ranges::find(pins, direct.origin, &LockedPackage::origin);
  if (direct.kind == Direct::Kind::Git) {
    release.commit =
        pin != pins.end() ? pin->details.get(kCommit) : commits_.get(direct.origin, [&] {
          return resolve_commit(fetcher_, progress_, direct);
        });
  } else if (direct.kind == Direct::Kind::Archive) {
    release.file = {.name = url_file_name(direct.url),
                    .page_url = archive_url(request_.manifest, fetcher_, direct.url),
                    .checksum = direct.checksum};
    // A download that was locked must not change unnoticed; a local file may.
    if (pin != pins.end() && direct.checksum.hex.empty() && !local_path(direct.url))
      release.file.checksum = {"sha256", pin->sha256};
  }
  if (release.file.name.ends_with(".whl")) {
    const std::optional<WheelName> wheel = WheelName::parse(release.file.name);
    if (wheel) release.fits = python_fits(*wheel, request_.target);
    if (release.fits.empty()) {
      fail_at(entry.where,
              fmt::format("{} is not a wheel for CPython on {}", release.file.name,
                          platform_in_words(request_.target)),
              "use a wheel for this platform, under the name that it was built with");
    }
  }
  const Metadata known = metadata(release);
  if (!known.name.empty() && !release.project.empty() && known.name != release.project) {
    fail_at(entry.where,
            fmt::format("{} holds {}, not {}", direct.origin, known.name, release.project),
            "correct the name");
  }
  // Until a build tells, the file or folder lends its name.
  if (release.project.empty())
    release.project = known.name.empty() ? fold_name(url_file_name(direct.url)) : known.name;
  release.version = Version::parse(known.version).value_or(Version{.release = {0}});
  return release;
}

const Metadata& Projects::declared(const Release& release) {
  if (!release.direct) return reader_.read(release.file);
  const Direct& direct = *release.direct;
  if (direct.kind == Direct::Kind::Archive) return reader_.read(release.file, direct.subdirectory);
  const auto read = [&](const Path& tree, std::string day) {
    Metadata metadata = read_project_folder(tree / direct.subdirectory);
    SourceContents contents = read_folder_contents(tree / direct.subdirectory, request_.manifest,
                                                   build_facts(request_.catalog));
    contents.day = std::move(day);
    metadata.contents = std::make_shared<SourceContents>(std::move(contents));
    return metadata;
  };
  return trees_.get(join({direct.url, release.commit, direct.subdirectory}, "\n"), [&] {
    if (const auto folder = local_path(direct.url); folder && direct.kind == Direct::Kind::Folder)
      return read(*folder, "");
    const Store::Workspace workspace(store_);
    const Path tree = workspace.path() / "tree";
    check_out(fetcher_, progress_, direct, release.commit, tree);
    return read(tree, commit_day(fetcher_, direct, tree));
  });
}

LockedPackage Projects::identity(const Release& release) {
  const Metadata& file = declared(release);
  LockedPackage package{.source = kSource,
                        .name = release.project,
                        .version = release.version.str(),
                        .file = release.file.name,
                        .sha256 = file.sha256,
                        .size = file.size,
                        .from_source = release.is_source()};
  if (!release.file.site_page.empty()) package.details.set(kPage, release.file.site_page);
  if (const std::optional<Direct>& direct = release.direct) {
    package.origin = direct->origin;
    if (direct->editable) package.details.set(kEditable, true);
    if (const std::optional<Login> login = login_of(without_secrets(direct->url)))
      package.details.set(kSshUser, login->user);
    if (!direct->subdirectory.empty()) package.details.set(kSubdirectory, direct->subdirectory);
    if (!release.commit.empty()) package.details.set(kCommit, release.commit);
  }
  return package;
}

Strings Projects::repair(const Release& release, Strings& dependencies) const {
  Strings notes;
  for (const Repair& repair : request_.catalog.repairs) {
    if (!has(repair.projects, release.project) ||
        !repair.versions.contains(release.version.str()) ||
        request_.compatibility().ignores(repair.name))
      continue;
    for (std::string& text : dependencies) {
      const std::optional<Requirement> requirement =
          Requirement::parse(text, Requirement::Author::Publisher);
      if (!requirement || requirement->name != repair.requirement || requirement->marker) continue;
      text += "; " + repair.marker;
      notes.push_back(fmt::format(
          "the metadata of {} {} is repaired: it needs {} only if {} ({} [{}])", release.project,
          release.version.str(), repair.requirement, repair.marker, repair.reason, repair.name));
    }
  }
  return notes;
}

Strings Projects::repairs(const Release& release) {
  Strings dependencies = declared(release).dependencies.value_or(Strings());
  return repair(release, dependencies);
}

Metadata Projects::metadata(const Release& release) {
  Metadata metadata = declared(release);
  if (metadata.dependencies) repair(release, *metadata.dependencies);
  if (!release.is_source()) return metadata;

  for (const ProjectFacts& facts : request_.catalog.sections.get<std::vector<ProjectFacts>>()) {
    if (release.direct || facts.project != release.project ||
        !facts.versions.contains(release.version.str()))
      continue;
    if (facts.dependencies) metadata.dependencies = facts.dependencies;
    metadata.build_dependencies.append_range(facts.build_dependencies);
  }
  if (!release.direct) return metadata;
  const bool names_itself = !metadata.name.empty() && !metadata.version.empty();
  if (!names_itself) metadata.dependencies.reset();
  const std::string id = source_id(request_.manifest, identity(release));
  if (names_itself && findings().of_this_command(id).empty()) return metadata;
  if (const std::optional<Metadata> built = findings().identity(id)) {
    metadata.name = built->name;
    metadata.version = built->version;
  }
  return metadata;
}

MetadataByPython Projects::corrections(const Release& release,
                                       const std::vector<LockedPackage>& earlier) {
  if (!release.is_source()) return {};
  const Metadata plain = metadata(release);
  const LockedPackage own = identity(release);
  const std::string id = source_id(request_.manifest, own);
  MetadataByPython found =
      plain.dependencies ? findings().of_this_command(id) : findings().remembered(id);

  const auto python = std::ranges::find_if(earlier, [](const LockedPackage& package) {
    return PackageKey{package.source, package.name} == python_package();
  });
  const auto pin = std::ranges::find_if(earlier, [&](const LockedPackage& package) {
    return package.from_source && package.name == own.name && package.sha256 == own.sha256 &&
           package.details.get(kCommit) == release.commit;
  });
  if (plain.dependencies && python != earlier.end() && pin != earlier.end()) {
    const Metadata locked = findings_in_lock(*pin, plain);
    if (locked.dependencies || !locked.build_dependencies.empty()) {
      Metadata& known = found.try_emplace(minor_version(python->version), locked).first->second;
      if (!known.dependencies) known.dependencies = locked.dependencies;
      for (const std::string& line : locked.build_dependencies) {
        if (!has(known.build_dependencies, line)) known.build_dependencies.push_back(line);
      }
    }
  }
  for (auto& entry : found) {
    const Metadata finding = std::exchange(entry.second, plain);
    entry.second.build_dependencies.append_range(finding.build_dependencies);
    if (!finding.dependencies) continue;
    entry.second.requires_python = finding.requires_python;
    entry.second.dependencies = finding.dependencies;
  }
  return found;
}

std::string Projects::checksum_of(const IndexFile& file, const std::string& subdirectory) {
  if (file.checksum.hex.empty() && !local_path(file.url()))
    progress_.warn(fmt::format("{} comes with no checksum, so the lock pins the file as it is now",
                               file.name));
  return (file.name.ends_with(".whl") ? reader_.read_whole(file) : reader_.read(file, subdirectory))
      .sha256;
}

LockedPackage Projects::locked(const Release& release, const Metadata& known) {
  LockedPackage package = identity(release);
  if (!release.file.name.empty())
    package.sha256 = checksum_of(release.file, package.details.get(kSubdirectory));
  if (!release.is_source()) package.size = reader_.read_whole(release.file).size;
  package.incomplete = !known.dependencies;
  if (release.direct && known.version.empty()) package.version.clear();
  // Those of extras would treble a lock, and nothing reads them there.
  for (const std::string& text : known.dependencies.value_or(Strings())) {
    const std::optional<Requirement> requirement =
        Requirement::parse(text, Requirement::Author::Publisher);
    if (requirement && !requirement->is_for_extra()) {
      package.depends.push_back(requirement->url.empty() ? text : requirement->name);
    }
  }
  if (!package.from_source) return package;
  package.details.set(kBuildRequires, known.build_dependencies);
  contents_[source_id(request_.manifest, package)] = known.contents;
  return package;
}

const SourceContents& Projects::contents(const LockedPackage& package) const {
  static const SourceContents kUnknown;
  const auto found = contents_.find(source_id(request_.manifest, package));
  return found != contents_.end() && found->second ? *found->second : kUnknown;
}

}  // namespace tfprov::pypi
