#include "plugins/nvidia/facts.hpp"

namespace tfprov::nvidia {
namespace {

Artifact read_artifact(const Yaml& value) {
  value.only(
      {"package", "version", "cuda", "platform", "path", "file", "sha256", "md5", "size", "gpu"});
  const std::string path = value["path"].text_or("");
  const char* algorithm = value["sha256"] ? "sha256" : "md5";
  return {.package = value.need("package").text(),
          .version = value.need("version").text(),
          .cuda = value["cuda"].text_or(""),
          .platform = value.need("platform").text(),
          .path = path,
          .file = path.empty() ? value.need("file").text()
                               : value["file"].text_or(path.substr(path.rfind('/') + 1)),
          .checksum = value[algorithm] ? Checksum{algorithm, value[algorithm].text()} : Checksum{},
          .size = value["size"] ? value["size"].number() : 0,
          .gpu = read_versions(value["gpu"])};
}

}  // namespace

void Facts::add(const Yaml& section) {
  section.only({"pages", "parts", "never", "env", "redistributables", "downloads"});
  for (const Yaml& value : section["downloads"].list()) {
    Artifact artifact = read_artifact(value);
    std::erase_if(downloads, [&](const Artifact& a) {
      return std::tie(a.package, a.version, a.cuda, a.platform) ==
             std::tie(artifact.package, artifact.version, artifact.cuda, artifact.platform);
    });
    downloads.push_back(std::move(artifact));
  }
  for (const Yaml& part : section["parts"].members()) {
    part.only({"usual", "files", "archives"});
    parts[part.key] = {part["usual"].flag(), part["files"].texts(), part["archives"].texts()};
  }
  never.append_range(section["never"].texts());
  for (const Yaml& page : section["pages"].members()) pages[page.key] = page.text();
  for (const Yaml& variables : section["env"].members()) env[variables.key] = read_env(variables);
  for (const Yaml& value : section["redistributables"].members()) {
    value.only({"folder", "releases", "cuda"});
    redistributables[value.key] = {value.need("folder").text(), value["releases"].texts(),
                                   value["cuda"].texts()};
  }
  std::ranges::stable_sort(downloads, std::greater(), [](const Artifact& a) {
    return std::pair(release_numbers(a.version), release_numbers(a.cuda));
  });
}

}  // namespace tfprov::nvidia
