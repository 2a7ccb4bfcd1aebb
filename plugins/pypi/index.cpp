#include "plugins/pypi/index.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "cache/url.hpp"
#include "plugins/default_indexes.hpp"
#include "plugins/pypi/formats.hpp"

namespace tfprov::pypi {
namespace {

/// pip's settings by name, where later files win and variables win over all.
std::map<std::string, std::string> pip_settings() {
  std::vector<Path> files;
  const std::optional<std::string> named = environment_variable("PIP_CONFIG_FILE");
  if (named != "/dev/null") {
    for (const Path& folder : system_config_folders())
      files.insert(files.end(), {folder / "pip/pip.conf", folder / "pip.conf"});
    files.insert(files.end(), {home_folder() / ".pip/pip.conf",
                               user_config_folder() / "pip/pip.conf", named.value_or("")});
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

}  // namespace

std::string IndexFile::url() const {
  return follow_link(page_url, link);
}

Strings index_urls(const Manifest& manifest) {
  Strings urls;
  for (const std::string& place : manifest.pypi_indexes)
    urls.push_back(to_url(place, manifest.folder()));
  if (!urls.empty()) return urls;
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

const Strings& Index::urls() {
  return urls_.get("", [&] { return index_urls(session_.manifest); });
}

const std::vector<IndexFile>& Index::page(const std::string& index, const std::string& project) {
  const std::string url = url_below(index, project + "/");
  return pages_.get(url, [&] {
    const std::optional<Page> page = session_.fetcher.page(
        {.url = url,
         .accept = "application/vnd.pypi.simple.v1+json, "
                   "application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"});
    return page ? parse_project_page(read_file(page->file), page->url) : std::vector<IndexFile>();
  });
}

const std::vector<IndexFile>& Index::files(const std::string& project) {
  for (const std::string& index : urls()) {
    if (!page(index, project).empty()) return page(index, project);
  }
  return page(urls().back(), project);
}

const IndexFile& Index::file(const std::string& project, const std::string& name) {
  for (const std::string& index : urls()) {
    for (const IndexFile& file : page(index, project)) {
      if (file.name == name) return file;
    }
  }
  throw Error({.code = ErrorCode::NotFound,
               .what = "cannot download " + name,
               .cause = fmt::format("{} does not list it", without_secrets(urls()[0])),
               .remedy = fmt::format("use an index that has it, or run `tfprov lock --update {}`",
                                     project)});
}

}  // namespace tfprov::pypi
