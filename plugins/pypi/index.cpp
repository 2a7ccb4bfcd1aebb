#include "plugins/pypi/index.hpp"

#include <fmt/core.h>

#include "cache/url.hpp"
#include "engine/catalog/sites.hpp"
#include "plugins/pypi/details.hpp"
#include "plugins/pypi/labels.hpp"

namespace tfprov::pypi {
namespace {

Version without_label(Version version) {
  version.local.clear();
  return version;
}

/// A labelled build is as old as the first file of its release that has a date.
void date_builds(const std::string& project, IndexFiles& files) {
  std::map<Version, std::string> first;
  for (const IndexFile& file : files) {
    const std::optional<Version> version =
        file.uploaded.empty() ? std::nullopt : file.version_of(project);
    if (!version) continue;
    std::string& time = first.try_emplace(*version, file.uploaded).first->second;
    time = std::min(time, file.uploaded);
  }
  for (IndexFile& file : files) {
    const std::optional<Version> version =
        file.uploaded.empty() ? file.version_of(project) : std::nullopt;
    if (const auto twin = version ? first.find(without_label(*version)) : first.end();
        twin != first.end())
      file.uploaded = twin->second;
  }
}

}  // namespace

const IndexFiles& Index::site_page(const std::string& path, bool is_dispensable) {
  return site_pages_.get(path, [&] {
    IndexFiles files;
    try {
      if (const auto url =
              is_url(path) ? path : site_url(request_.catalog, request_.manifest, path))
        files = sites_.page(*url, is_dispensable);
    } catch (const Error& error) {
      // An object store refuses what it does not have.
      if (error.code() == ErrorCode::Refused) return files;
      if (is_url(path)) throw;
      Diagnostic failure = error.diagnostic();
      failure.remedy += fmt::format(
          "\nThe build for this target is on that site. Name a mirror of it as `sources: {{sites: "
          "{{{}: URL}}}}`, or `none` to go without.",
          cut(path, "/").first);
      throw Error(std::move(failure));
    }
    for (IndexFile& file : files) {
      file.site_page = path;
      file.uploaded.clear();  // That is when the object store was last filled.
    }
    return files;
  });
}

const IndexFiles& Index::dispensable_page(const std::string& path, ProjectFiles& found) {
  static const IndexFiles kNone;
  try {
    return site_page(path, true);
  } catch (const Error& error) {
    found.unanswered.emplace(path, error.diagnostic());
    return kNone;
  }
}

void Index::add_builds(const MakerIndex& index, const std::string& project, ProjectFiles& found) {
  for (const WantedLabel& wanted : wanted_labels(request_, index)) {
    const auto has_label = [&](const IndexFile& file) {
      return contains(file.name, "+" + wanted.label + "-");
    };
    if (std::ranges::any_of(found.files, has_label)) continue;
    const std::string path =
        replace_all(replace_all(index.page, "{project}", project), "{label}", wanted.label);
    std::ranges::copy_if(wanted.is_dispensable ? dispensable_page(path, found) : site_page(path),
                         std::back_inserter(found.files), has_label);
  }
}

/// Only what is older than the ordinary index's newest release, which its site may have chosen.
void Index::add_archived(const MakerIndex& index, const std::string& project, ProjectFiles& found) {
  std::set<Version> known;
  for (const IndexFile& file : ordinary_.files(project).files) {
    if (std::optional<Version> version = file.version_of(project))
      known.insert(std::move(*version));
  }
  for (const std::string& page : index.archives) {
    std::set<Version> added;
    for (const IndexFile& file : dispensable_page(replace_all(page, "{project}", project), found)) {
      const std::optional<Version> version = file.version_of(project);
      if (!version || !version->local.empty() || version->is_prerelease() ||
          known.contains(*version) || (!known.empty() && *version > *known.rbegin()))
        continue;
      added.insert(*version);
      found.files.push_back(file);
    }
    known.merge(added);
  }
}

const ProjectFiles& Index::files(const std::string& project) {
  for (const MakerIndex& index : request_.catalog.indexes) {
    if (!glob_match_any(index.projects, project) || ordinary_.is_bound(project)) continue;
    return merged_.get(project, [&] {
      if (index.builds_of.empty())
        return ProjectFiles{site_page(replace_all(index.page, "{project}", project)), {}, {}};
      ProjectFiles found = ordinary_.files(project);
      add_builds(index, project, found);
      add_archived(index, project, found);
      date_builds(project, found.files);
      for (const auto& [path, failure] : found.unanswered)
        found.note += fmt::format("{}the site `{}` may have more, and has not answered",
                                  found.note.empty() ? "" : "; ", cut(path, "/").first);
      return found;
    });
  }
  return ordinary_.files(project);
}

const IndexFile& Index::file(const LockedPackage& package) {
  if (const IndexFile* file = ordinary_.find(package.name, package.file)) return *file;
  const std::string page = package.details.get(kPage);
  if (!page.empty()) {
    const IndexFiles& files = site_page(page);
    if (const auto file = std::ranges::find(files, package.file, &IndexFile::name);
        file != files.end())
      return *file;
  }
  throw Error({.code = ErrorCode::NotFound,
               .what = "cannot download " + package.file,
               .cause = fmt::format("the Python index does not list it{}",
                                    page.empty() ? "" : ", nor does " + page),
               .remedy = fmt::format("use an index that has it, or run `tfprov lock --update {}`",
                                     package.name)});
}

}  // namespace tfprov::pypi
