#include "plugins/pypi/page.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "cache/url.hpp"
#include "plugins/pypi/file_name.hpp"

namespace tfprov::pypi {
namespace {

[[noreturn]] void fail_page(const std::string& url, std::string cause, std::string remedy) {
  throw Error({.code = ErrorCode::Download,
               .what = "cannot read the index page " + without_secrets(url),
               .cause = std::move(cause),
               .remedy = std::move(remedy)});
}

void require_api_version(const std::string& version, const std::string& url) {
  if (!version.empty() && cut(version, ".").first != "1") {
    fail_page(url, "it has version " + version + " of the simple API", "upgrade tfprov");
  }
}

std::vector<IndexFile> parse_json_page(std::string_view text, const std::string& url) {
  const Json page = parse_json(text);
  require_api_version(text_at(page.value("meta", Json::object()), "api-version"), url);
  std::vector<IndexFile> files;
  for (const Json& entry : page.at("files")) {
    IndexFile file{.name = text_at(entry, "filename"),
                   .link = text_at(entry, "url"),
                   .page_url = url,
                   .size = number_at(entry, "size"),
                   .requires_python = text_at(entry, "requires-python"),
                   .uploaded = text_at(entry, "upload-time")};
    const auto is_set = [&](const char* key) {
      return entry.contains(key) && !entry[key].is_null() && entry[key] != false;
    };
    file.yanked = is_set("yanked");
    for (const char* algorithm : {"md5", "sha512", "sha256"}) {
      const std::string hex = is_set("hashes") ? text_at(entry["hashes"], algorithm) : "";
      if (!hex.empty()) file.checksum = {algorithm, lower(hex)};
    }
    for (const char* key : {"dist-info-metadata", "core-metadata"}) {
      if (is_set(key)) file.metadata_sha256 = text_at(entry[key], "sha256");
    }
    files.push_back(std::move(file));
  }
  return files;
}

std::string unescape(std::string_view text) {
  static const std::map<std::string_view, char> kNamed{
      {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};
  std::string plain;
  while (!text.empty()) {
    plain += consume_while(text, [](char c) { return c != '&'; });
    if (!consume(text, "&")) break;
    const std::string name = lower(cut(text.substr(0, 8), ";").first);
    const bool hexadecimal = name.starts_with("#x");
    const long code = kNamed.contains(name)   ? kNamed.at(name)
                      : name.starts_with('#') ? std::strtol(name.c_str() + (hexadecimal ? 2 : 1),
                                                            nullptr, hexadecimal ? 16 : 10)
                                              : 0;
    const bool known = code > 0 && code < 0x80 && text.substr(name.size()).starts_with(';');
    plain += known ? static_cast<char>(code) : '&';
    if (known) text.remove_prefix(name.size() + 1);
  }
  return plain;
}

/// Reads up to the `>` of a tag.
std::map<std::string, std::string> take_attributes(std::string_view& text) {
  const auto is_blank = [](char c) { return has(kBlanks, c); };
  std::map<std::string, std::string> attributes;
  while (consume_while(text, is_blank), !text.empty() && !consume(text, ">")) {
    std::string& value = attributes[lower(
        consume_while(text, [&](char c) { return !is_blank(c) && c != '=' && c != '>'; }))];
    consume_while(text, is_blank);
    if (!consume(text, "=")) continue;
    consume_while(text, is_blank);
    const char quote = consume(text, "\"") ? '"' : consume(text, "'") ? '\'' : '\0';
    value = unescape(consume_while(
        text, [&](char c) { return quote != '\0' ? c != quote : !is_blank(c) && c != '>'; }));
    consume(text, {&quote, 1});
  }
  return attributes;
}

std::vector<IndexFile> parse_html_page(std::string_view text, std::string url) {
  std::vector<IndexFile> files;
  while (!(text = cut(text, "<").second).empty()) {
    if (consume(text, "!--")) {
      text = cut(text, "-->").second;
      continue;
    }
    const std::string tag = lower(consume_while(text, is_letter));
    std::map<std::string, std::string> attributes = take_attributes(text);
    if (tag == "base") url = follow_link(url, attributes["href"]);
    if (tag == "meta" && attributes["name"] == "pypi:repository-version")
      require_api_version(attributes["content"], url);
    if (tag != "a") continue;
    const auto [link, fragment] = cut(attributes["href"], "#");
    IndexFile file{.name = url_file_name(link),
                   .link = std::string(link),
                   .page_url = url,
                   .checksum = read_fragment_checksum(fragment),
                   .requires_python = attributes["data-requires-python"],
                   .uploaded = attributes["data-upload-time"],
                   .yanked = attributes.contains("data-yanked")};
    for (const char* key : {"data-dist-info-metadata", "data-core-metadata"}) {
      if (attributes.contains(key) && attributes[key] != "false")
        file.metadata_sha256 = cut(attributes[key], "sha256=").second;
    }
    files.push_back(std::move(file));
  }
  return files;
}

}  // namespace

Checksum read_fragment_checksum(std::string_view fragment) {
  for (const std::string_view part : words(fragment, "&")) {
    const auto [algorithm, hex] = cut(part, "=");
    if (algorithm == "md5" || algorithm.starts_with("sha"))
      return {std::string(algorithm), lower(hex)};
  }
  return {};
}

std::vector<IndexFile> parse_project_page(std::string_view text, const std::string& url) {
  if (!trim(text).starts_with('{')) return parse_html_page(text, url);
  try {
    return parse_json_page(text, url);
  } catch (const Json::exception& error) {
    fail_page(url, error.what(), "check that the address is that of a simple index");
  }
}

std::string IndexFile::url() const {
  return follow_link(page_url, link);
}

std::optional<Version> IndexFile::version_of(const std::string& project) const {
  if (const std::optional<WheelName> wheel = WheelName::parse(name))
    return wheel->name == project ? std::optional(wheel->version) : std::nullopt;
  const auto sdist = parse_sdist_name(name, project);
  return sdist ? std::optional(sdist->second) : std::nullopt;
}

}  // namespace tfprov::pypi
