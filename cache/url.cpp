#include "cache/url.hpp"

#include <memory>
#include <tuple>

#include <curl/curl.h>
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cache/hash.hpp"

namespace tfprov {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string encode_path(std::string_view path) {
  Strings parts;
  for (const std::string_view part : split(path, '/')) {
    const std::string terminated(part);
    const CurlText encoded(curl_easy_escape(nullptr, terminated.c_str(), 0), curl_free);
    parts.emplace_back(encoded.get());
  }
  return join(parts, "/");
}

std::string_view without_query(std::string_view url) {
  return url.substr(0, url.find_first_of("?#"));
}

/// `scheme://user@host` split at the credentials, and what follows the host.
struct Parts {
  std::string_view scheme, credentials, host, rest;

  explicit Parts(std::string_view url) {
    std::tie(scheme, rest) = cut(url, "://");
    host = consume_while(rest, [](char c) { return c != '/'; });
    credentials = host.substr(0, host.rfind('@') + 1);
    host.remove_prefix(credentials.size());
  }
};

}  // namespace

bool is_url(std::string_view text) {
  return contains(text, "://") && is_word(cut(text, "://").first, "+");
}

std::string to_url(const std::string& place, const Path& folder) {
  if (is_url(place)) return place;
  return "file://" + encode_path(fs::absolute(folder / place).lexically_normal().generic_string());
}

std::optional<Path> local_path(const std::string& url) {
  if (!url.starts_with("file://")) return std::nullopt;
  return url_decode(Parts(without_query(url)).rest);
}

std::string url_below(std::string_view base, std::string_view name) {
  return fmt::format("{}{}{}", base, base.ends_with('/') ? "" : "/", encode_path(name));
}

std::string follow_link(const std::string& base, const std::string& link) {
  if (link.empty()) return base;
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  char* joined = nullptr;
  if (curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK ||
      curl_url_set(url.get(), CURLUPART_URL, replace_all(link, " ", "%20").c_str(), 0) !=
          CURLUE_OK ||
      curl_url_get(url.get(), CURLUPART_URL, &joined, 0) != CURLUE_OK) {
    throw Error({.code = ErrorCode::Download,
                 .what = fmt::format("{} has a link that is not a URL", without_secrets(base)),
                 .remedy = "tell whoever runs the index, or use another"});
  }
  const CurlText owned(joined, curl_free);
  const Parts from(base);
  const Parts to(joined);
  if (to.scheme == "file" && from.scheme != "file") {
    throw Error({.code = ErrorCode::Download,
                 .what = fmt::format("{} links to a file on this machine", without_secrets(base)),
                 .remedy = "use another index"});
  }
  const bool inherits = to.credentials.empty() && to.scheme == from.scheme && to.host == from.host;
  return inherits ? fmt::format("{}://{}{}{}", to.scheme, from.credentials, to.host, to.rest)
                  : std::string(joined);
}

std::string url_file_name(std::string_view url) {
  const std::string_view path = trim(without_query(url), "/");
  return url_decode(path.substr(path.rfind('/') + 1));
}

std::string url_decode(std::string_view text) {
  const std::string terminated(text);
  int size = 0;
  const CurlText decoded(curl_easy_unescape(nullptr, terminated.c_str(), 0, &size), curl_free);
  return {decoded.get(), static_cast<size_t>(size)};
}

std::string address_for_lock(std::string_view url) {
  const std::string_view query = is_url(url) ? cut(url, "?").second : "";
  return without_secrets(url) + (query.empty() ? "" : "?" + sha256(query).substr(0, 16));
}

std::string without_secrets(std::string_view url) {
  if (!is_url(url)) return std::string(url);
  const Parts parts(url);
  std::string_view path = without_query(parts.rest);
  if (parts.scheme != "file" && consume(path, "/t/")) {
    consume_while(path, [](char c) { return c != '/'; });
  }
  return fmt::format("{}://{}{}", parts.scheme, without_query(parts.host), path);
}

}  // namespace tfprov
