#include "plugins/pypi/direct.hpp"

#include <fmt/core.h>

#include "cache/url.hpp"
#include "plugins/pypi/file_name.hpp"
#include "plugins/pypi/page.hpp"

namespace tfprov::pypi {
namespace {

std::string fragment_value(std::string_view place, std::string_view key) {
  for (const std::string_view part : words(cut(place, "#").second, "&")) {
    if (cut(part, "=").first == key) return url_decode(cut(part, "=").second);
  }
  return "";
}

bool is_place(std::string_view text) {
  const std::string_view head = trim(text.substr(0, text.find_first_of("@;[")));
  return head.starts_with('.') || has(head, '/') ||
         (Platform::host().is_windows() && has(head, '\\')) || head.ends_with(".whl") ||
         head.ends_with(".tar.gz") || head.ends_with(".zip");
}

/// `./path[extra]; marker` as `name[extra] @ ./path ; marker`, with a stand-in if nothing names it.
std::optional<Requirement> parse_place(std::string_view text) {
  auto [place, marker] = cut(text, "; ");
  place = trim(place);
  std::string_view extras;
  if (place.ends_with(']') && has(place, '[')) {
    extras = place.substr(place.rfind('['));
    place.remove_suffix(extras.size());
  }
  std::string name = fragment_value(place, "egg");
  if (const auto wheel = WheelName::parse(
          url_file_name(is_url(place) ? std::string(place) : Path(place).generic_string())))
    name = wheel->name;
  std::optional<Requirement> requirement = Requirement::parse(
      fmt::format("{}{} @ {} ;{}", name.empty() ? "x" : name, extras, place, marker),
      Requirement::Author::User);
  if (requirement && name.empty()) requirement->name.clear();
  return requirement;
}

void require_present(const Direct& direct, const Location& where) {
  const std::optional<Path> path =
      direct.kind == Direct::Kind::Git ? std::nullopt : local_path(direct.url);
  if (path && !fs::exists(*path)) {
    fail_at(where, fmt::format("{} does not exist", path->string()),
            "paths are relative to the manifest");
  }
  if (direct.kind == Direct::Kind::Folder && path &&
      !fs::exists(*path / direct.subdirectory / "pyproject.toml") &&
      !fs::exists(*path / direct.subdirectory / "setup.py")) {
    fail_at(where, fmt::format("{} is not a Python project", path->string()),
            "name the folder with its pyproject.toml or setup.py");
  }
  if (!contained_path(direct.subdirectory))
    fail_at(where, "the subdirectory leads out of the project", "give one inside it");
}

}  // namespace

Direct Direct::parse(std::string_view written, const Path& folder) {
  const std::string escaped = with_escaped_password(written);
  std::string_view place = escaped;
  Direct direct{.subdirectory = fragment_value(place, "subdirectory"),
                .checksum = read_fragment_checksum(cut(place, "#").second)};
  if (is_url(place) || !fs::exists(folder / place)) place = cut(place, "#").first;
  direct.origin = address_for_lock(place);
  if (is_url(place) && consume(place, "git+")) {
    direct.kind = Kind::Git;
    const size_t at =
        place.find('@', std::min(place.find('/', place.find("://") + 3), place.size()));
    direct.url = place.substr(0, at);
    direct.revision = at == std::string_view::npos ? "" : place.substr(at + 1);
    return direct;
  }
  direct.url = to_url(std::string(place), folder);
  if (fs::is_directory(local_path(direct.url).value_or(""))) direct.kind = Kind::Folder;
  return direct;
}

Entry Entry::parse(const Written& written, const Path& folder) {
  std::string_view text = written.text;
  const bool editable = consume(text, "-e ") || consume(text, "--editable ");
  text = trim(text);
  if (text.starts_with('-')) {
    fail_at(written.where,
            fmt::format("`{}` is an option of pip, not a requirement", cut(text, " ").first),
            "list the requirements themselves; indexes go under `sources.pypi`");
  }
  std::optional<Requirement> requirement =
      is_place(text) || (editable && !has(text, '@'))
          ? parse_place(text)
          : Requirement::parse(text, Requirement::Author::User);
  if (!requirement) {
    fail_at(written.where, fmt::format("`{}` is not a pip requirement", without_secrets(text)),
            R"(write it as keras, keras==2.1.3, "keras>=2,<3" or ./folder)");
  }
  Entry entry{std::move(*requirement), std::nullopt, written.where};
  if (entry.requirement.url.empty()) return entry;
  Direct& direct = entry.direct.emplace(Direct::parse(entry.requirement.url, folder));
  require_present(direct, written.where);
  // A checkout of tfprov's own is nothing to edit, so `-e git+...` installs as usual.
  direct.editable = editable && direct.kind == Direct::Kind::Folder;
  return entry;
}

}  // namespace tfprov::pypi
