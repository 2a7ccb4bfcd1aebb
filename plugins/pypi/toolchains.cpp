#include "plugins/pypi/toolchains.hpp"

#include <fmt/core.h>

#include "plugins/pypi/findings.hpp"
#include "plugins/pypi/settings.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

PackageKey key_of(std::string_view package) {
  const auto [source, name] = cut(package, ":");
  return {std::string(source), std::string(name)};
}

ToolPackage tool_in(const ToolFacts& tool, const Placeholders& values, const std::string& day) {
  const auto range = [&](const std::string& text) {
    return VersionRange::parse(filled(text, values)).value_or(VersionRange());
  };
  ToolPackage package{key_of(filled(tool.package, values)),
                      range(tool.versions),
                      {range(tool.preferred)},
                      tool.is_optional};
  for (const auto& [month, versions] : tool.preferred_before) {
    if (!day.empty() && day < month) package.preferred.push_back(range(versions));
  }
  return package;
}

/// The limits on GCC that the catalog's rules have for this nvcc, and the headers of the stack's
/// libraries.
std::vector<ToolPackage> companions_of_nvcc(const Request& request, const ToolchainFacts& facts,
                                            const Solution& stack) {
  std::vector<ToolPackage> tools;
  for (const CatalogRule& rule : request.catalog.rules) {
    if (rule.component != "nvcc" || !rule.when[0].versions.contains(cuda_of(request, stack)) ||
        request.compatibility().ignores(rule.name))
      continue;
    for (const NamedVersions& limit : rule.limit) {
      if (limit.name.ends_with(request.target.platform.name))
        tools.push_back({{"conda", limit.name}, limit.versions, {}, true});
    }
  }
  for (const std::string& library : facts.headers_of) {
    if (stack.find({"conda", library}) != nullptr)
      tools.push_back({.key = {"conda", library + "-dev"}, .is_optional = true});
  }
  return tools;
}

}  // namespace

std::vector<const ToolchainFacts*> toolchains_for(const Request& request,
                                                  const SourceContents& contents, Strings learned) {
  const BuildFacts& facts = build_facts(request.catalog);
  Strings names = std::move(learned);
  for (const ToolchainFacts& toolchain : facts.toolchains) {
    if (contents.has_any(toolchain.files) && contents.mentions_any(toolchain.mentions))
      names.push_back(toolchain.name);
    if (has(names, toolchain.name)) names.append_range(toolchain.with);
  }
  std::vector<const ToolchainFacts*> found;
  for (const ToolchainFacts& toolchain : facts.toolchains) {
    if (has(names, toolchain.name) && applies(toolchain.device, request.target.gpu_builds))
      found.push_back(&toolchain);
  }
  return found;
}

Strings frameworks_of(const Catalog& catalog, const SourceContents& contents) {
  Strings found;
  for (const SourceContents::Import& import : contents.imports()) {
    const auto project =
        python::well_known_project(catalog.sections.get<python::ModuleFacts>(), import.module);
    if (project && has(build_facts(catalog).frameworks, *project) && !has(found, *project))
      found.push_back(*project);
  }
  return found;
}

std::vector<PackageKey> runtime_packages(const Request& request, const SourceContents& contents) {
  const std::vector<const ToolchainFacts*> toolchains = toolchains_for(request, contents);
  std::vector<PackageKey> packages;
  for (const ToolchainFacts* toolchain : toolchains) {
    for (const auto& [package, files] : toolchain->runtime) {
      if (toolchain->platforms.includes(request.target.platform) && contents.has_any(files))
        packages.push_back(key_of(package));
    }
  }
  // A source that can be built for any of several needs none of them for certain.
  if (const Strings frameworks = frameworks_of(request.catalog, contents);
      !toolchains.empty() && frameworks.size() == 1)
    packages.push_back({kSource, frameworks[0]});
  return packages;
}

std::string cuda_of(const Request& request, const Solution& stack) {
  if (stack.stack.contains("cuda")) return minor_version(stack.stack.at("cuda"));
  for (const auto& product : stack.stack) {
    const Build* build =
        request.catalog.build_of(product.first, stack.packages, request.target.platform);
    if (build != nullptr) return build->cuda;
  }
  const Build* newest = request.compatibility().best_build("cuda", {});
  return newest == nullptr ? "" : newest->cuda;
}

Toolchain toolchain_in(const Request& request, const ToolchainFacts& facts, const BuildQuery& query,
                       const std::string& day) {
  const Target& target = request.target;
  const bool is_cuda = facts.name == kCudaToolchain;
  const std::string cuda = is_cuda ? cuda_of(request, query.stack) : "";
  const Placeholders values{{"platform", target.platform.name},
                            {"glibc", target.glibc},
                            {"cuda", cuda},
                            {"cuda_major", std::string(cut(cuda, ".").first)}};
  Toolchain toolchain{facts.name, {}};
  for (const std::vector<ToolFacts>& way : facts.ways) {
    if (!facts.platforms.includes(target.platform)) break;
    std::vector<ToolPackage> tools;
    for (const ToolFacts& tool : way) tools.push_back(tool_in(tool, values, day));
    // The way by which the stack has its own comes first, so that the build sees only one.
    const bool is_the_stacks =
        !tools.empty() && query.stack.find({tools[0].key.source, tools[0].key.name}) != nullptr;
    if (is_cuda) tools.append_range(companions_of_nvcc(request, facts, query.stack));
    toolchain.ways.insert(is_the_stacks ? toolchain.ways.begin() : toolchain.ways.end(),
                          std::move(tools));
  }
  if (facts.is_required)
    toolchain.refusal = {ErrorCode::NoSolution,
                         fmt::format("cannot build {} from source", query.package.label()),
                         fmt::format("it needs {}{}, and no source has that", facts.title,
                                     is_cuda ? " of CUDA " + cuda : ""),
                         facts.remedy};
  return toolchain;
}

}  // namespace tfprov::pypi
