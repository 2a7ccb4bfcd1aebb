#include "plugins/pypi/index.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "cache/url.hpp"
#include "engine/catalog/sites.hpp"
#include "plugins/default_indexes.hpp"
#include "plugins/pypi/formats.hpp"
#include "plugins/pypi/labels.hpp"

namespace tfprov::pypi {
namespace {

/// pip's settings by name, where later files win and variables win over all.
std::map<std::string, std::string> pip_settings() {
  std::vector<Path> files;
  const std::optional<std::string> named = environment_variable("PIP_CONFIG_FILE");
  if (named != (Platform::host().is_windows() ? "nul" : "/dev/null")) {
    const char* name = Platform::host().is_windows() ? "pip.ini" : "pip.conf";
    for (const Path& folder : system_config_folders())
      files.insert(files.end(), {folder / "pip" / name, folder / name});
    files.insert(files.end(),
                 {home_folder() / (Platform::host().is_windows() ? "pip" : ".pip") / name,
                  user_config_folder() / "pip" / name, named.value_or("")});
  }
  std::map<std::string, std::string> settings;
  for (const std::string_view section : {"global", "install"}) {
    for (const Path& file : files) {
      const std::string text = fs::is_regular_file(file) ? read_file(file) : "";
      std::string key;
      for (const SectionLine& line : section_lines(text)) {
        if (line.section != section) continue;
        const size_t sign = std::min(line.text.find_first_of("=:"), line.text.size() - 1);
        if (line.indented && !key.empty() && (is_url(line.text) || !has(line.text, '='))) {
          settings[key].append(" ").append(line.text);
        } else {
          key = replace_all(lower(trim(line.text.substr(0, sign))), "_", "-");
          settings[key] = trim(line.text.substr(sign + 1));
        }
      }
    }
  }
  if (const auto url = environment_variable("PIP_INDEX_URL")) settings["index-url"] = *url;
  if (const auto urls = environment_variable("PIP_EXTRA_INDEX_URL"))
    settings["extra-index-url"] = *urls;
  return settings;
}

Strings default_index_urls() {
  Strings urls;
  if (const auto place = environment_variable("TFPROV_PYPI_INDEX"))
    return {to_url(*place, fs::current_path())};
  std::map<std::string, std::string> settings = pip_settings();
  // An extra index is mostly the private one, so it is asked first.
  const std::string places =
      settings["extra-index-url"] + " " +
      (settings["index-url"].empty() ? kDefaultPypiIndex : settings["index-url"]);
  for (const std::string_view place : words(places))
    urls.push_back(to_url(std::string(place), fs::current_path()));
  if (urls.empty()) {
    throw Error({.code = ErrorCode::Usage,
                 .what = "no Python package index is set",
                 .cause = "this tfprov was built on a machine without pip, so it has no default",
                 .remedy = "set TFPROV_PYPI_INDEX, or `sources.pypi` in the manifest"});
  }
  return urls;
}

}  // namespace

std::string IndexFile::url() const {
  return follow_link(page_url, link);
}

Strings index_urls(const Manifest& manifest) {
  Strings urls;
  for (const std::string& place : settings_of(manifest).indexes) {
    const bool is_default = place == "default" && !fs::exists(manifest.folder() / place);
    std::ranges::move(is_default ? default_index_urls() : Strings{to_url(place, manifest.folder())},
                      std::back_inserter(urls));
  }
  return urls.empty() ? default_index_urls() : urls;
}

Strings Index::urls(const std::string& project) {
  for (const auto& [name, place] : settings_of(request_.manifest).project_indexes) {
    if (fold_name(name) == project)
      return {url_below(to_url(place, request_.manifest.folder()), project + "/")};
  }
  Strings pages;
  for (const std::string& index : urls_.get("", [&] { return index_urls(request_.manifest); }))
    pages.push_back(url_below(index, project + "/"));
  return pages;
}

const Index::Files& Index::page(const std::string& url) {
  return pages_.get(url, [&] {
    if (url.ends_with(".whl")) {
      Files files;
      if (fetcher_.has_file(url)) files.push_back({.name = url_file_name(url), .page_url = url});
      return files;
    }
    const std::optional<Page> page =
        fetcher_.page({.url = url,
                       .accept = "application/vnd.pypi.simple.v1+json, "
                                 "application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"});
    return page ? parse_project_page(read_file(page->file), page->url) : Files();
  });
}

const Index::Files& Index::site_page(const std::string& path) {
  return site_pages_.get(path, [&] {
    Files files;
    try {
      if (const auto url = site_url(request_.catalog, request_.manifest, path)) files = page(*url);
    } catch (const Error& error) {
      // An object store refuses what it does not have.
      if (error.code() == ErrorCode::Refused) return files;
      Diagnostic failure = error.diagnostic();
      failure.remedy += fmt::format(
          "\nThe build for this target is on that site. Name a mirror of it as `sources: {{sites: "
          "{{{}: URL}}}}`, or `none` to go without.",
          cut(path, "/").first);
      throw Error(std::move(failure));
    }
    for (IndexFile& file : files) file.site_page = path;
    return files;
  });
}

const Index::Files& Index::ordinary_files(const std::string& project) {
  const Strings pages = urls(project);
  for (const std::string& url : pages) {
    if (!page(url).empty()) return page(url);
  }
  return page(pages.back());
}

Index::Files Index::maker_files(const MakerIndex& index, const std::string& project) {
  const std::string pattern = replace_all(index.page, "{project}", project);
  if (index.builds_of.empty()) return site_page(pattern);
  Files files = ordinary_files(project);
  for (const std::string& label : wanted_labels(request_, index)) {
    const auto has_label = [&](const IndexFile& file) {
      return contains(file.name, "+" + label + "-");
    };
    if (std::ranges::any_of(ordinary_files(project), has_label)) continue;
    std::ranges::copy_if(site_page(replace_all(pattern, "{label}", label)),
                         std::back_inserter(files), has_label);
  }
  return files;
}

const Index::Files& Index::files(const std::string& project) {
  const auto is_this = [&](const auto& bound) { return fold_name(bound.first) == project; };
  const bool is_bound =
      std::ranges::any_of(settings_of(request_.manifest).project_indexes, is_this);
  for (const MakerIndex& index : request_.catalog.indexes) {
    if (!is_bound && glob_match_any(index.projects, project))
      return merged_.get(project, [&] { return maker_files(index, project); });
  }
  return ordinary_files(project);
}

const IndexFile& Index::file(const LockedPackage& package) {
  Strings pages = urls(package.name);
  if (const auto url = package.details.has(kPage) ? site_url(request_.catalog, request_.manifest,
                                                             package.details.get(kPage))
                                                  : std::nullopt)
    pages.push_back(*url);
  for (const std::string& url : pages) {
    for (const IndexFile& file : page(url)) {
      if (file.name == package.file) return file;
    }
  }
  throw Error({.code = ErrorCode::NotFound,
               .what = "cannot download " + package.file,
               .cause = fmt::format("{} does not list it", without_secrets(pages.back())),
               .remedy = fmt::format("use an index that has it, or run `tfprov lock --update {}`",
                                     package.name)});
}

}  // namespace tfprov::pypi
