#include "tests/fuzz/targets.hpp"

#include <stdexcept>

#include "base/error.hpp"
#include "base/secrets.hpp"
#include "cache/archive.hpp"
#include "cache/zip.hpp"
#include "cli/plugins.hpp"
#include "engine/lock/lock.hpp"
#include "engine/manifest/manifest.hpp"
#include "engine/values/version_range.hpp"
#include "plugins/binaries/binary.hpp"
#include "plugins/conda/outline.hpp"
#include "plugins/conda/spec.hpp"
#include "plugins/nvidia/unpack.hpp"
#include "plugins/pypi/contents.hpp"
#include "plugins/pypi/file_name.hpp"
#include "plugins/pypi/page.hpp"
#include "plugins/pypi/requirement.hpp"

namespace tfprov {
namespace {

void expect(bool truth) {
  if (!truth) throw std::logic_error("a parser has contradicted itself");
}

template <class Version>
void compare(const std::optional<Version>& one, const std::optional<Version>& other) {
  if (one && other) expect(std::is_lt(*one <=> *other) == std::is_gt(*other <=> *one));
}

void versions(std::string_view bytes) {
  const auto [one, other] = cut(bytes, "\n");
  compare(conda::Version::parse(one), conda::Version::parse(other));
  compare(pypi::Version::parse(one), pypi::Version::parse(other));
  if (const auto version = pypi::Version::parse(one))
    expect(pypi::Version::parse(version->str()) == version);
  pypi::WheelName::parse(one);
  pypi::parse_sdist_name(one, other);
}

void specs(std::string_view bytes) {
  const auto [text, version] = cut(bytes, "\n");
  const auto spec = conda::MatchSpec::parse(text);
  if (const auto candidate = conda::Version::parse(version); spec && candidate)
    spec->matches(*candidate, version);
  const auto requirement = pypi::Requirement::parse(text, pypi::Requirement::Author::Publisher);
  if (const auto candidate = pypi::Version::parse(version); requirement && candidate)
    requirement->versions.contains(*candidate);
  if (const auto range = VersionRange::parse(text)) {
    range->contains(version);
    if (const auto other = VersionRange::parse(version)) range->meets(*other);
  }
}

void markers(std::string_view bytes) {
  const auto marker = pypi::Marker::parse(bytes);
  if (!marker) return;
  marker->holds(pypi::marker_values("3.11.2", {.platform = Platform::named("linux-64")}));
  marker->extras();
}

void binary(std::string_view bytes) {
  const auto binary = Binary::parse(bytes);
  if (!binary) return;
  binary->symbols(Binary::Symbols::Defined);
  binary->symbols(Binary::Symbols::Needed);
  GpuCode().add(binary->fatbin);
}

void fatbin(std::string_view bytes) {
  GpuCode().add(Fields{bytes});
}

void runfile(std::string_view bytes) {
  const ScratchFolder scratch(fs::temp_directory_path());
  MemoryStream stream(bytes);
  nvidia::unpack_download("input", stream, scratch.path() / "files", {});
}

void zip(std::string_view bytes) {
  const ReadRange read = [&](uint64_t offset, uint64_t size) {
    return std::string(bytes.substr(std::min<uint64_t>(offset, bytes.size()), size));
  };
  for (const ZipMember& member : read_zip_directory(bytes, bytes.size(), read, "input"))
    read_zip_member(member, read, "input");
}

void archive(std::string_view bytes) {
  MemoryStream stream(bytes);
  const std::unique_ptr<ArchiveReader> reader = read_archive(stream, "input");
  while (reader->next_entry()) reader->skip_rest();
}

void page(std::string_view bytes) {
  for (const pypi::IndexFile& file : pypi::parse_project_page(bytes, "http://127.0.0.1/simple/a/"))
    file.url();
}

void repodata(std::string_view bytes) {
  const ScratchFolder scratch(fs::temp_directory_path());
  write_new_file(scratch.path() / "index", bytes);
  const conda::Outline outline(scratch.path() / "index", scratch.path() / "outline");
  outline.records("a");
  outline.info();
}

void secrets(std::string_view bytes) {
  redact(bytes);
  expect(without_credentials(bytes).size() <= bytes.size());
}

void lock(std::string_view bytes) {
  const ScratchFolder scratch(fs::temp_directory_path());
  write_new_file(scratch.path() / "lock", bytes);
  read_lock(scratch.path() / "lock", MergeConflict::Mend);
}

void setup_script(std::string_view bytes) {
  pypi::SourceContents contents;
  contents.add_script("setup.py", bytes);
  contents.add_files({std::string(bytes)});
  contents.imports();
  expect(contents.likely_name().size() <= bytes.size());
}

void manifest(std::string_view bytes) {
  parse_manifest(cli::registry().vocabulary, "stack.yaml", std::string(bytes));
}

}  // namespace

const std::map<std::string, void (*)(std::string_view)>& fuzz_targets() {
  static const std::map<std::string, void (*)(std::string_view)> kTargets{
      {"versions", versions}, {"specs", specs},   {"markers", markers},   {"elf", binary},
      {"pe", binary},         {"fatbin", fatbin}, {"runfile", runfile},   {"zip", zip},
      {"archive", archive},   {"page", page},     {"repodata", repodata}, {"manifest", manifest},
      {"secrets", secrets},   {"lock", lock},     {"setup", setup_script}};
  return kTargets;
}

void run_fuzz_target(const std::string& name, std::string_view bytes) {
  try {
    fuzz_targets().at(name)(bytes);
  } catch (const Error&) {
    return;
  } catch (const fs::filesystem_error&) {
    return;  // A member's name may be one that the file system refuses.
  }
}

}  // namespace tfprov
