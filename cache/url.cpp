#include "cache/url.hpp"

#include <memory>
#include <tuple>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/secrets.hpp"
#include "base/text.hpp"
#include "cache/curl.hpp"
#include "cache/hash.hpp"

namespace tfprov {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string encode_path(std::string_view path) {
  Strings parts;
  for (const std::string_view part : split(path, '/')) {
    const std::string terminated(part);
    const CurlText encoded(TFPROV_CURL(easy_escape)(nullptr, terminated.c_str(), 0),
                           TFPROV_CURL(free));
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
    if (scheme != "file") credentials = credentials_in(rest);
    rest.remove_prefix(credentials.size());
    host = consume_while(rest, [](char c) { return c != '/'; });
  }
};

std::string stripped(const Parts& parts, std::string_view user) {
  std::string_view path = without_query(parts.rest);
  if (parts.scheme != "file" && consume(path, "/t/"))
    consume_while(path, [](char c) { return c != '/'; });
  return fmt::format("{}://{}{}{}{}", parts.scheme, user, user.empty() ? "" : "@",
                     without_query(parts.host), path);
}

}  // namespace

bool is_url(std::string_view text) {
  return contains(text, "://") && is_word(cut(text, "://").first, "+");
}

std::string with_escaped_password(std::string_view url) {
  if (!is_url(url)) return std::string(url);
  const Parts parts(url);
  std::string credentials;
  for (const char& c : parts.credentials) {
    const bool is_special = has(std::string_view("/?#@ "), c) && &c != &parts.credentials.back();
    credentials += is_special ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return fmt::format("{}://{}{}{}", parts.scheme, credentials, parts.host, parts.rest);
}

std::optional<Login> login_of(std::string_view url) {
  std::string_view credentials = Parts(url).credentials;
  if (credentials.empty()) return std::nullopt;
  credentials.remove_suffix(1);
  const auto [user, password] = cut(credentials, ":");
  return Login{url_decode(user),
               has(credentials, ':') ? std::optional(url_decode(password)) : std::nullopt};
}

std::string server_of(std::string_view url) {
  const Parts parts(url);
  return fmt::format("{}://{}", parts.scheme, without_query(parts.host));
}

std::string to_url(const std::string& place, const Path& folder) {
  if (is_url(place)) return with_escaped_password(place);
  std::string path = fs::absolute(folder / place).lexically_normal().string();
  if (!kOnWindows) return "file://" + encode_path(path);
  std::ranges::replace(path, '\\', '/');
  // Either `C:/folder` or `//server/share`.
  return path.starts_with("//") ? "file:" + encode_path(path)
                                : "file:///" + path.substr(0, 2) + encode_path(path.substr(2));
}

std::optional<Path> local_path(const std::string& url) {
  if (!url.starts_with("file://")) return std::nullopt;
  const Parts parts(without_query(url));
  const std::string path = url_decode(parts.rest);
  if (!kOnWindows) return path;
  const bool is_here = parts.host.empty() || parts.host == "localhost";
  if (is_here) return native_text(path.find(':') == 2 ? path.substr(1) : path);
  return native_text(
      fmt::format("{}{}{}", parts.host.ends_with(':') ? "" : "//", parts.host, path));
}

std::string url_below(std::string_view base, std::string_view name) {
  return fmt::format("{}{}{}", base, base.ends_with('/') ? "" : "/", encode_path(name));
}

std::string follow_link(const std::string& base, const std::string& link) {
  if (link.empty()) return base;
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(TFPROV_CURL(url)(),
                                                                TFPROV_CURL(url_cleanup));
  char* joined = nullptr;
  if (TFPROV_CURL(url_set)(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK ||
      TFPROV_CURL(url_set)(url.get(), CURLUPART_URL, replace_all(link, " ", "%20").c_str(), 0) !=
          CURLUE_OK ||
      TFPROV_CURL(url_get)(url.get(), CURLUPART_URL, &joined, 0) != CURLUE_OK) {
    throw Error({.code = ErrorCode::Download,
                 .what = fmt::format("{} has a link that is not a URL", without_secrets(base)),
                 .remedy = "tell whoever runs the index, or use another"});
  }
  const CurlText owned(joined, TFPROV_CURL(free));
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
  const std::string escaped = with_escaped_password(url);
  const std::string_view path = trim(without_query(escaped), "/");
  return url_decode(path.substr(path.rfind('/') + 1));
}

std::string url_decode(std::string_view text) {
  const std::string terminated(text);
  int size = 0;
  const CurlText decoded(TFPROV_CURL(easy_unescape)(nullptr, terminated.c_str(), 0, &size),
                         TFPROV_CURL(free));
  return {decoded.get(), static_cast<size_t>(size)};
}

std::string address_for_lock(std::string_view url) {
  if (!is_url(url)) return std::string(url);
  const Parts parts(url);
  const std::string_view query =
      cut(url.substr(url.find("://") + 3 + parts.credentials.size()), "?").second;
  return stripped(parts, "") + (query.empty() ? "" : "?" + sha256(query).substr(0, 16));
}

std::string without_secrets(std::string_view url) {
  if (!is_url(url)) return std::string(url);
  const Parts parts(url);
  const std::string_view user = parts.credentials.substr(0, parts.credentials.find_first_of(":@"));
  return stripped(parts, contains(parts.scheme, "ssh") ? user : "");
}

}  // namespace tfprov
