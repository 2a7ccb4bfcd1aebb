#include "plugins/pypi/settings.hpp"

#include <fmt/core.h>

#include "plugins/pypi/build_facts.hpp"
#include "plugins/pypi/requirement.hpp"

namespace tfprov::pypi {
namespace {

BuildSettings read_build(const Yaml& value) {
  value.only({"requires", "env"});
  BuildSettings build{value.key, {}, read_env(value["env"])};
  for (const Written& line : read_entries(value["requires"])) {
    const auto requirement = Requirement::parse(line.text, Requirement::Author::User);
    if (!requirement || !requirement->url.empty())
      fail_at(
          line.where, fmt::format("`{}` is not a name with versions", redact(line.text)),
          R"(write it as ninja or "cython<3". List a folder or an address under `pip`, and its name here)");
    build.requirements.push_back(line.text);
  }
  return build;
}

void read_settings(const Yaml& root, Sections& sections) {
  auto& settings = sections.edit<Settings>();
  settings.entries = read_entries(root["pip"]);
  for (const Yaml& build : root["build"].members())
    settings.builds.insert(build.key == "*" ? settings.builds.begin() : settings.builds.end(),
                           read_build(build));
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
  vocabulary.other_keys.insert(vocabulary.other_keys.end(), {"build", "prereleases"});
  vocabulary.source_keys.insert(vocabulary.source_keys.end(), {"pypi", "projects"});
  vocabulary.manifest_readers.emplace_back(read_settings);
  vocabulary.catalog_keys.emplace_back("projects");
  vocabulary.catalog_readers.emplace_back(read_projects);
  vocabulary.catalog_keys.emplace_back("retired_indexes");
  vocabulary.catalog_readers.emplace_back([](const Yaml& root, Sections& sections) {
    sections.edit<RetiredIndexes>().patterns.append_range(root["retired_indexes"].texts());
  });
  vocabulary.catalog_keys.emplace_back("builds");
  vocabulary.catalog_readers.emplace_back([](const Yaml& root, Sections& sections) {
    if (root["builds"]) sections.edit<BuildFacts>().add(root["builds"]);
  });
}

}  // namespace tfprov::pypi
