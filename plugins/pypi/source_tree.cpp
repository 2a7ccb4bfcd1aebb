#include "plugins/pypi/source_tree.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include "plugins/pypi/formats.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

toml::table parse_pyproject(const std::optional<std::string>& text, const std::string& name) {
  try {
    return toml::parse(text.value_or(""));
  } catch (const toml::parse_error& error) {
    throw Error(
        {.what = "cannot read the pyproject.toml of " + name,
         .cause = fmt::format("line {}: {}", error.source().begin.line, error.description()),
         .remedy = "correct the file, or choose another version"});
  }
}

Strings strings_of(toml::node_view<const toml::node> node) {
  Strings strings;
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& item : *array) strings.push_back(item.value_or(std::string()));
  }
  return strings;
}

BuildSystem build_system_of(const toml::table& pyproject) {
  BuildSystem system;
  const auto table = pyproject["build-system"];
  if (const auto backend = table["build-backend"].value<std::string>()) {
    system = {{}, *backend, strings_of(table["backend-path"])};
  }
  system.dependencies.append_range(strings_of(table["requires"]));
  // Earlier releases ignore this table, and build a project named UNKNOWN.
  if (pyproject["project"] && system.backend.starts_with("setuptools."))
    system.dependencies.emplace_back("setuptools>=61; python_version >= '3.7'");
  return system;
}

/// PEP 621's dependencies, unless they are left to the build.
std::optional<Strings> static_dependencies(const toml::table& pyproject) {
  const auto project = pyproject["project"];
  const Strings dynamic = strings_of(project["dynamic"]);
  if (!project || has(dynamic, "dependencies") || has(dynamic, "optional-dependencies"))
    return std::nullopt;
  std::string sections = join(strings_of(project["dependencies"]), "\n");
  if (const toml::table* extras = project["optional-dependencies"].as_table()) {
    for (const auto& extra : *extras) {
      sections += fmt::format("\n[{}]\n{}", extra.first.str(),
                              join(strings_of((*extras)[extra.first]), "\n"));
    }
  }
  return read_requires_txt(sections);
}

/// PEP 643: from version 2.2, a PKG-INFO holds for the wheel too, but for its `Dynamic` fields.
bool promises_dependencies(const std::string& pkg_info) {
  return release_numbers(header_value(pkg_info, "Metadata-Version")) >=
             std::vector<uint64_t>{2, 2} &&
         !has(header_values(lower(pkg_info), "Dynamic"), "requires-dist");
}

}  // namespace

Metadata read_declarations(const Declarations& files, const std::string& name) {
  const toml::table pyproject = parse_pyproject(files.pyproject, name);
  const std::string pkg_info = files.pkg_info.value_or("");
  Metadata metadata = parse_core_metadata(pkg_info);
  if (!files.pkg_info) {
    metadata.name = fold_name(pyproject["project"]["name"].value_or(""));
    metadata.version = pyproject["project"]["version"].value_or("");
    metadata.requires_python = pyproject["project"]["requires-python"].value_or("");
  }
  if (!promises_dependencies(pkg_info) && header_values(pkg_info, "Requires-Dist").empty()) {
    metadata.dependencies = static_dependencies(pyproject);
    if (!metadata.dependencies && files.requires_txt)
      metadata.dependencies = read_requires_txt(*files.requires_txt);
  }
  metadata.build_dependencies = build_system_of(pyproject).dependencies;
  return metadata;
}

BuildSystem read_build_system(const Path& project) {
  return build_system_of(
      parse_pyproject(read_file_if_present(project / "pyproject.toml"), project.string()));
}

Metadata read_project_folder(const Path& project) {
  // An egg-info folder here is left over from some earlier build, and proves nothing.
  return read_declarations({.pyproject = read_file_if_present(project / "pyproject.toml")},
                           project.string());
}

std::string stub_wheel_index(const std::optional<std::string>& pyproject, const std::string& name) {
  if (!pyproject.value_or("").contains("_stub")) return "";
  const toml::table table = parse_pyproject(pyproject, name);
  const std::string backend = table["build-system"]["build-backend"].value_or("");
  // Its forerunner knows only NVIDIA's index, which is one of the catalog's sites.
  if (backend.starts_with("nvidia_stub.")) return "nvidia-wheels";
  return backend.starts_with("wheel_stub.") ? table["tool"]["wheel_stub"]["index_url"].value_or("")
                                            : "";
}

}  // namespace tfprov::pypi
