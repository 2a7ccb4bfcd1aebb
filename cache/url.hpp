#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace tfprov {

bool is_url(std::string_view text);

/// `url` with a `/`, `?`, `#` or `@` in its password written as a URL must have it.
std::string with_escaped_password(std::string_view url);

/// The user and password of a URL, decoded.
struct Login {
  std::string user;
  std::optional<std::string> password;
};
std::optional<Login> login_of(std::string_view url);
/// `url` without its user and password.
std::string without_login(std::string_view url);
/// `scheme://host:port`. Empty if the URL is not valid.
std::string server_of(std::string_view url);

/// `place` if it is a URL, or else the `file:` URL of that path from `folder`.
std::string to_url(const std::string& place, const Path& folder);
/// The path of a `file:` URL.
std::optional<Path> local_path(const std::string& url);

/// `name`, which may have slashes, below the folder `base`.
std::string url_below(std::string_view base, std::string_view name);
/// A link on the page `base`, made absolute. It keeps the page's credentials on the same host.
std::string follow_link(const std::string& base, const std::string& link);

/// The last part of the path, decoded.
std::string url_file_name(std::string_view url);
std::string url_decode(std::string_view text);

/// Without credentials, query or conda token: fit for a message or a stored file. SSH keeps its
/// user.
std::string without_secrets(std::string_view url);
/// With no user at all, and with a digest in place of the query, which may be what tells two files
/// apart.
std::string address_for_lock(std::string_view url);

}  // namespace tfprov
