#include "plugins/pypi/settings.hpp"

namespace tfprov::pypi {
namespace {

void read_settings(const Yaml& root, Sections& sections) {
  auto& settings = sections.edit<Settings>();
  settings.entries = read_entries(root["pip"]);
  settings.prereleases = root["prereleases"].flag();
  settings.indexes = root["sources"]["pypi"].texts();
  for (const Yaml& project : root["sources"]["projects"].members())
    settings.project_indexes[project.key] = project.text();
}

void read_projects(const Yaml& root, Sections& sections) {
  for (const Yaml& value : root["projects"].list()) {
    value.only({"project", "versions", "requires", "build_requires"});
    sections.edit<std::vector<ProjectFacts>>().push_back(
        {value.need("project").text(), read_versions(value["versions"]),
         value["requires"] ? std::optional(value["requires"].texts()) : std::nullopt,
         value["build_requires"].texts()});
  }
}

}  // namespace

void add_keys(Vocabulary& vocabulary) {
  vocabulary.sources.push_back({"pip", kSource});
  vocabulary.release_source = kSource;
  vocabulary.package_keys.emplace_back("pip");
  vocabulary.other_keys.emplace_back("prereleases");
  vocabulary.source_keys.insert(vocabulary.source_keys.end(), {"pypi", "projects"});
  vocabulary.manifest_readers.emplace_back(read_settings);
  vocabulary.catalog_keys.emplace_back("projects");
  vocabulary.catalog_readers.emplace_back(read_projects);
}

}  // namespace tfprov::pypi
