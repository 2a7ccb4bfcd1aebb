#include "plugins/pypi/build_facts.hpp"

#include <fmt/core.h>

namespace tfprov::pypi {
namespace {

void add_texts(const Yaml& map, std::map<std::string, std::string>& texts) {
  for (const Yaml& member : map.members()) texts[member.key] = member.text();
}

ToolFacts read_tool(const Yaml& value) {
  value.only({"versions", "prefer", "prefer_before", "optional"});
  ToolFacts tool{value.key,
                 value["versions"].text_or("*"),
                 value["prefer"].text_or("*"),
                 {},
                 value["optional"].flag()};
  add_texts(value["prefer_before"], tool.preferred_before);
  return tool;
}

ToolchainFacts read_toolchain(const Yaml& value) {
  value.only({"title", "device", "platform", "files", "mentions", "with", "programs", "shows",
              "ways", "headers_of", "runtime", "required", "megabytes_per_job", "remedy",
              "windows_remedy"});
  ToolchainFacts toolchain{
      .name = value.key,
      .title = value["title"].text_or(value.key),
      .device = read_device(value["device"]),
      .platforms = read_platforms(value["platform"]),
      .files = value["files"].texts(),
      .mentions = value["mentions"].texts(),
      .with = value["with"].texts(),
      .programs = value["programs"].texts(),
      .shows = value["shows"].texts(),
      .ways = {},
      .headers_of = value["headers_of"].texts(),
      .runtime = {},
      .is_required = value["required"].flag(),
      .megabytes_per_job = value["megabytes_per_job"] ? value["megabytes_per_job"].number() : 0,
      .remedy = value.need("remedy").text(),
      .windows_remedy = value["windows_remedy"].text_or(value["remedy"].text())};
  for (const Yaml& way : value["ways"].list()) {
    std::vector<ToolFacts>& tools = toolchain.ways.emplace_back();
    for (const Yaml& tool : way.members()) tools.push_back(read_tool(tool));
  }
  for (const Yaml& package : value["runtime"].members())
    toolchain.runtime[package.key] = package.texts();
  return toolchain;
}

}  // namespace

void BuildFacts::add(const Yaml& section) {
  const std::map<std::string, Strings*> lists{{"headers", &headers},
                                              {"frameworks", &frameworks},
                                              {"binding", &binding},
                                              {"independent", &independent},
                                              {"other_days", &other_days},
                                              {"usual_gpus", &usual_gpus},
                                              {"job_variables", &job_variables},
                                              {"thread_variables", &thread_variables},
                                              {"kept_variables", &kept_variables},
                                              {"run_time_variables", &run_time_variables},
                                              {"downloads", &downloads}};
  Strings keys{"toolchains", "earliest_day",   "capabilities", "architectures",
               "gpu_env",    "cpu_env",        "switches",     "header_packages",
               "prebuilt",   "prebuilt_wheel", "new_abi"};
  for (const auto& [key, list] : lists) {
    keys.push_back(key);
    list->append_range(section[key].texts());
  }
  section.only(keys);
  for (const Yaml& value : section["toolchains"].members()) {
    const auto earlier = std::ranges::find(toolchains, value.key, &ToolchainFacts::name);
    (earlier == toolchains.end() ? toolchains.emplace_back() : *earlier) = read_toolchain(value);
  }
  for (const Yaml& value : section["architectures"].members()) {
    const std::string& each = value.only({"each", "with_ptx", "separator"}).need("each").text();
    architectures[value.key] = {each, value["with_ptx"].text_or(each),
                                value["separator"].text_or(";")};
  }
  for (const Yaml& value : section["prebuilt"].members()) {
    value.only({"projects", "page", "file"});
    prebuilt[value.key] = {value.need("projects").texts(), value["page"].text_or(""),
                           value["file"].text_or("")};
  }
  add_texts(section["capabilities"], capabilities);
  add_texts(section["switches"], switches);
  add_texts(section["header_packages"], header_packages);
  gpu_env.append_range(read_env(section["gpu_env"]));
  cpu_env.append_range(read_env(section["cpu_env"]));
  earliest_day = section["earliest_day"].text_or(earliest_day);
  prebuilt_wheel = section["prebuilt_wheel"].text_or(prebuilt_wheel);
  if (section["new_abi"]) new_abi = read_versions(section["new_abi"]);
}

const ToolchainFacts* BuildFacts::toolchain(std::string_view name) const {
  const auto found = std::ranges::find(toolchains, name, &ToolchainFacts::name);
  return found == toolchains.end() ? nullptr : &*found;
}

std::string filled(std::string text, const Placeholders& values) {
  for (const auto& [name, value] : values)
    text = replace_all(text, fmt::format("{{{}}}", name), value);
  return text;
}

}  // namespace tfprov::pypi
