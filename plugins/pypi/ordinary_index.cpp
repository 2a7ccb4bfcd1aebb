#include "plugins/pypi/ordinary_index.hpp"

#include <fmt/core.h>

#include "base/files.hpp"
#include "cache/url.hpp"
#include "engine/catalog/sites.hpp"
#include "plugins/pypi/settings.hpp"

namespace tfprov::pypi {
namespace {

bool has_labelled_builds(const IndexFiles& files) {
  return std::ranges::any_of(files, [](const IndexFile& file) { return has(file.name, '+'); });
}

/// A file that both have is fetched from the first, and is as old as the original.
void add_later_files(IndexFiles& files, const IndexFiles& later) {
  std::map<std::string, size_t> known;
  for (size_t i = 0; i < files.size(); ++i) known.emplace(files[i].name, i);
  for (const IndexFile& file : later) {
    if (const auto copy = known.find(file.name); copy == known.end()) {
      files.push_back(file);
    } else if (!file.uploaded.empty()) {
      files[copy->second].uploaded = file.uploaded;
    }
  }
}

}  // namespace

bool OrdinaryIndex::is_bound(const std::string& project) const {
  return std::ranges::any_of(settings_of(request_.manifest).project_indexes,
                             [&](const auto& bound) { return fold_name(bound.first) == project; });
}

std::vector<Place> OrdinaryIndex::places(const std::string& project) {
  for (const auto& [name, place] : settings_of(request_.manifest).project_indexes) {
    if (fold_name(name) == project)
      return {{Place::Kind::Index, to_url(place, request_.manifest.folder()), {"the manifest"}}};
  }
  return places_.get("",
                     [&] { return places_for(request_.manifest, request_.catalog, progress_); });
}

const IndexFiles& OrdinaryIndex::page(const std::string& url, bool is_dispensable) {
  return pages_.get(url, [&] {
    IndexFiles files;
    if (url.ends_with(".whl")) {
      if (fetcher_.has_file(url)) files.push_back({.name = url_file_name(url), .page_url = url});
      return files;
    }
    const std::optional<Page> page =
        fetcher_.page({.url = url, .accept = kSimpleApiTypes, .is_dispensable = is_dispensable});
    return page ? parse_project_page(read_file(page->file), page->url) : files;
  });
}

IndexFiles OrdinaryIndex::linked_files(const Place& place, const std::string& project) {
  IndexFiles files;
  if (const auto folder = local_path(place.url); folder && fs::is_directory(*folder)) {
    for (const Path& file : list_folder(*folder))
      files.push_back(
          {.name = file.filename().string(), .page_url = to_url(file.string(), *folder)});
  } else {
    files = page(place.url);
  }
  std::erase_if(files, [&](const IndexFile& file) { return !file.version_of(project); });
  return files;
}

const IndexFiles& OrdinaryIndex::files_at(const Place& place, const std::string& project) {
  static const IndexFiles kNone;
  try {
    if (place.kind == Place::Kind::Index) return page(url_below(place.url, project + "/"));
    return linked_.get(project + " " + place.url, [&] { return linked_files(place, project); });
  } catch (const HttpError& error) {
    if (error.status() == 403 && says_it_lacks(place, project)) return kNone;
    Diagnostic failure = error.diagnostic();
    if (place.where.line > 0 || place.where.file.starts_with("PIP_"))
      failure.remedy +=
          fmt::format("\nThis index is set in {}. If it is no longer in use, delete it there.",
                      place.where.str());
    throw Error(std::move(failure));
  }
}

/// All that such a site has is public.
bool OrdinaryIndex::is_a_makers(const Place& place) const {
  const auto lies_in = [&](const std::string& site) {
    const std::string folder = std::string(trim(without_secrets(site), "/")) + "/";
    return (without_secrets(place.url) + "/").starts_with(folder);
  };
  return std::ranges::any_of(request_.catalog.indexes, [&](const MakerIndex& index) {
    const std::string name(cut(index.page, "/").first);
    const auto own = request_.catalog.sites.find(name);
    const std::optional<std::string> mirror =
        site_url(request_.catalog, request_.manifest, name + "/");
    return (own != request_.catalog.sites.end() && lies_in(own->second)) ||
           (mirror && lies_in(*mirror));
  });
}

/// Then it is a copy of a maker's index, though it may have private projects too.
bool OrdinaryIndex::has_makers_builds(const Place& place) {
  return std::ranges::any_of(request_.catalog.indexes, [&](const MakerIndex& index) {
    try {
      return !index.builds_of.empty() && index.page.contains("{project}") &&
             has_labelled_builds(page(url_below(place.url, index.projects.at(0) + "/")));
    } catch (const Error&) {
      return false;
    }
  });
}

/// An object store answers 403 for a page that it lacks, and so does a private index to those who
/// may not read it. Taking the second for the first would send a private name to a public index.
bool OrdinaryIndex::says_it_lacks(const Place& place, const std::string& project) {
  if (place.kind != Place::Kind::Index) return false;
  if (is_a_makers(place) || has_makers_builds(place)) return true;
  try {
    const IndexFiles& projects = page(url_below(place.url, ""));
    return !projects.empty() && std::ranges::none_of(projects, [&](const IndexFile& link) {
      return fold_name(link.name) == project;
    });
  } catch (const Error&) {
    return false;
  }
}

/// Nobody can publish a private project's own file without having it.
bool OrdinaryIndex::have_a_common_file(const IndexFiles& some, const IndexFiles& others) const {
  return std::ranges::any_of(some, [&](const IndexFile& file) {
    const auto other = std::ranges::find(others, file.name, &IndexFile::name);
    if (other == others.end() || other->checksum.algorithm != "sha256") return false;
    const std::optional<Path> path =
        file.checksum.hex.empty() ? local_path(file.url()) : std::nullopt;
    return other->checksum.hex ==
           (path && fs::exists(*path) ? fetcher_.local_sha256(*path) : file.checksum.hex);
  });
}

ProjectFiles OrdinaryIndex::gather(const std::string& project) {
  const std::vector<Place> all = places(project);
  const bool is_built_by_a_maker =
      std::ranges::any_of(request_.catalog.indexes, [&](const MakerIndex& index) {
        return !index.builds_of.empty() && glob_match_any(index.projects, project);
      });
  ProjectFiles found;
  bool is_public = true;
  for (const Place& place : all) {
    const IndexFiles& own = files_at(place, project);
    if (own.empty()) continue;
    if (!is_public && !have_a_common_file(found.files, own)) break;
    const bool is_makers = is_a_makers(place);
    const size_t first_new = found.files.size();
    add_later_files(found.files, own);
    for (IndexFile& file : std::span(found.files).subspan(first_new)) {
      // These are the times at which the maker's object store was last filled.
      if (is_makers || (is_built_by_a_maker && has(file.name, '+'))) file.uploaded.clear();
    }
    found.note =
        &place == &all.back()
            ? ""
            : fmt::format("in {}, the first place that has it; `sources.projects` names another",
                          without_secrets(place.url));
    // Whoever names an index of builds wants those, and no later release from elsewhere.
    if (&place == &all.back() || (is_built_by_a_maker && has_labelled_builds(own))) break;
    if (!is_makers && place.kind == Place::Kind::Index && !has_makers_builds(place)) break;
    is_public = first_new > 0 || is_makers;
  }
  return found;
}

const ProjectFiles& OrdinaryIndex::files(const std::string& project) {
  return projects_.get(project, [&] { return gather(project); });
}

const IndexFile* OrdinaryIndex::find(const std::string& project, const std::string& file) {
  std::optional<Diagnostic> failure;
  for (const Place& place : places(project)) {
    try {
      const IndexFiles& files = files_at(place, project);
      if (const auto found = std::ranges::find(files, file, &IndexFile::name); found != files.end())
        return &*found;
    } catch (const Error& error) {
      if (!failure) failure = error.diagnostic();
    }
  }
  if (failure) throw Error(*failure);
  return nullptr;
}

}  // namespace tfprov::pypi
