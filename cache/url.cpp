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

/// libcurl's parser.
class ParsedUrl {
 public:
  explicit ParsedUrl(const std::string& url) : is_valid_(set(CURLUPART_URL, url)) {}

  bool is_valid() const { return is_valid_; }

  /// A relative CURLUPART_URL is taken from the present one.
  bool set(CURLUPart part, const std::string& text) {
    return TFPROV_CURL(url_set)(handle_.get(), part, replace_all(text, " ", "%20").c_str(),
                                CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;
  }

  std::optional<std::string> get(CURLUPart part) const {
    char* text = nullptr;
    if (TFPROV_CURL(url_get)(handle_.get(), part, &text, 0) != CURLUE_OK) return std::nullopt;
    return CurlText(text, TFPROV_CURL(free)).get();
  }

  std::string server() const {
    const std::optional<std::string> port = get(CURLUPART_PORT);
    return fmt::format("{}://{}{}", get(CURLUPART_SCHEME).value_or(""),
                       get(CURLUPART_HOST).value_or(""), port ? ":" + *port : "");
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{TFPROV_CURL(url)(),
                                                              TFPROV_CURL(url_cleanup)};
  bool is_valid_;
};

// Secrets are cut out of the text and not through the parser. They must also go from a URL that is
// not valid, and a lock must spell the rest as the user did.

std::string_view credentials_of(std::string_view url) {
  return url.starts_with("file://") ? "" : credentials_in(cut(url, "://").second);
}

std::string with_credentials(std::string_view url, std::string_view credentials) {
  return std::string(url).replace(url.find("://") + 3, credentials_of(url).size(), credentials);
}

/// Without its query and conda's `/t/TOKEN`, and with other credentials.
std::string stripped(std::string_view url, std::string_view credentials) {
  std::string text(without_query(with_credentials(url, credentials)));
  const size_t path = text.find('/', text.find("://") + 3);
  if (!text.starts_with("file://") && path != std::string::npos &&
      text.compare(path, 3, "/t/") == 0)
    text.erase(path, text.find('/', path + 3) - path);
  return text;
}

}  // namespace

bool is_url(std::string_view text) {
  return contains(text, "://") && is_word(cut(text, "://").first, "+");
}

std::string with_escaped_password(std::string_view url) {
  if (!is_url(url)) return std::string(url);
  const std::string_view written = credentials_of(url);
  std::string credentials;
  for (const char& c : written) {
    const bool is_special = has(std::string_view("/?#@ "), c) && &c != &written.back();
    credentials += is_special ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return with_credentials(url, credentials);
}

std::optional<Login> login_of(std::string_view url) {
  const ParsedUrl parsed(with_escaped_password(url));
  const std::optional<std::string> user = parsed.get(CURLUPART_USER);
  const std::optional<std::string> password = parsed.get(CURLUPART_PASSWORD);
  if (!user && !password) return std::nullopt;
  return Login{url_decode(user.value_or("")),
               password ? std::optional(url_decode(*password)) : std::nullopt};
}

std::string without_login(std::string_view url) {
  return is_url(url) ? with_credentials(url, "") : std::string(url);
}

std::string server_of(std::string_view url) {
  const ParsedUrl parsed(without_login(url));
  return parsed.is_valid() ? parsed.server() : "";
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
  std::string_view rest = cut(without_query(url), "://").second;
  const std::string_view host = consume_while(rest, [](char c) { return c != '/'; });
  std::string path = url_decode(rest);
  if (!kOnWindows) return path;
  const bool is_here = host.empty() || host == "localhost";
  if (is_here) return native_text(path.find(':') == 2 ? path.substr(1) : path);
  return native_text(fmt::format("{}{}{}", host.ends_with(':') ? "" : "//", host, path));
}

std::string url_below(std::string_view base, std::string_view name) {
  return fmt::format("{}{}{}", base, base.ends_with('/') ? "" : "/", encode_path(name));
}

std::string follow_link(const std::string& base, const std::string& link) {
  if (link.empty()) return base;
  const ParsedUrl from(base);
  ParsedUrl to(base);
  if (!from.is_valid() || !to.set(CURLUPART_URL, link)) {
    throw Error({.code = ErrorCode::Download,
                 .what = fmt::format("{} has a link that is not a URL", without_secrets(base)),
                 .remedy = "tell whoever runs the index, or use another"});
  }
  if (to.get(CURLUPART_SCHEME) == "file" && from.get(CURLUPART_SCHEME) != "file") {
    throw Error({.code = ErrorCode::Download,
                 .what = fmt::format("{} links to a file on this machine", without_secrets(base)),
                 .remedy = "use another index"});
  }
  const std::string joined = to.get(CURLUPART_URL).value_or("");
  const bool inherits = credentials_of(joined).empty() && to.server() == from.server();
  return inherits ? with_credentials(joined, credentials_of(base)) : joined;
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
  const std::string query(cut(without_login(url), "?").second);
  return stripped(url, "") + (query.empty() ? "" : "?" + sha256(query).substr(0, 16));
}

std::string without_secrets(std::string_view url) {
  if (!is_url(url)) return std::string(url);
  const std::string_view credentials = credentials_of(url);
  const std::string user(credentials.substr(0, credentials.find_first_of(":@")));
  return stripped(url, contains(cut(url, "://").first, "ssh") && !user.empty() ? user + "@" : "");
}

}  // namespace tfprov
