#include "base/secrets.hpp"

#include <algorithm>
#include <array>

namespace tfprov {
namespace {

constexpr std::string_view kMask = "***";
constexpr size_t kNone = std::string_view::npos;
constexpr size_t kShortestSecret = 6;
/// Bounds the work for each address, so that no input takes quadratic time.
constexpr size_t kLongestCredentials = 4096;

bool is_number(std::string_view text) {
  return text.find_first_not_of("0123456789.") == kNone;
}

bool is_name_character(char c) {
  return is_alnum(c) || c == '_' || c == '-' || c == '.';
}

/// The name that ends where `text` does.
std::string_view last_name(std::string_view text) {
  return text.substr(std::find_if_not(text.rbegin(), text.rend(), is_name_character).base() -
                     text.begin());
}

bool starts_with_host(std::string_view text) {
  const std::string_view name = consume_while(text, is_name_character);
  const std::vector<std::string_view> labels = words(name, ".");
  if (labels.empty() || name == "sha256") return false;  // As in `ubuntu:24.04@sha256:...`.
  const bool has_port = text.size() > 1 && text[0] == ':' && is_digit(text[1]);
  return has_port || name == "localhost" ||
         (labels.size() > 1 && (is_letter(labels.back()[0]) || labels.size() == 4));
}

std::string_view authority_of(std::string_view address) {
  return address.substr(0, address.find_first_of("/?#"));
}

/// Whether `host:port` can only be `user:password`.
bool has_bad_port(std::string_view authority) {
  const auto [host, port] = cut(authority, ":");
  return has(authority, ':') && !authority.starts_with('[') && !port.starts_with(':') &&
         (port.empty() ? !has(host, '.') : !std::ranges::all_of(port, is_digit));
}

/// Also where the URL is valid, but more likely has a `/` in its password than an `@` in its path.
size_t likely_credentials_size(std::string_view address) {
  const size_t certain = credentials_in(address).size();
  const std::string_view authority = authority_of(address.substr(certain));
  const std::string_view host = cut(authority, ":").first;
  const bool is_plainly_a_host =
      host == "localhost" || (has(host, '.') && (is_number(host) || !has(authority, ':')));
  size_t size = certain;
  for (size_t at = address.find('@', certain); !is_plainly_a_host && at != kNone;
       at = address.find('@', at + 1)) {
    if (starts_with_host(address.substr(at + 1)) && !address.substr(0, at).ends_with(".git"))
      size = at + 1;
  }
  return size;
}

bool is_secret_name(std::string_view name) {
  const std::string folded = lower(name);
  const std::vector<std::string_view> parts = words(folded, "_-.");
  if (parts.empty()) return false;
  const auto is_one_of = [](std::string_view part, std::string_view list) {
    return has(words(list), part);
  };
  if (is_one_of(parts.back(), "file path dir sock url id name")) return false;
  return (parts.size() > 1 && is_one_of(parts.back(), "key pwd pass pat auth cookie")) ||
         std::ranges::any_of(parts, [](std::string_view part) {
           return std::ranges::any_of(
               words("token secret password passwd passphrase apikey credential credentials"),
               [&](std::string_view word) { return part.ends_with(word); });
         });
}

/// A switch, a small number or the name of a file, whatever the variable is called.
bool is_harmless(std::string_view value) {
  return (is_number(value) && value.size() < kShortestSecret) || value.starts_with("${") ||
         value.ends_with(".json") || value.ends_with(".pem") ||
         has(words("true false yes no on off none"), lower(value));
}

bool is_access_token(std::string_view word) {
  constexpr size_t kShortestToken = 20;
  constexpr std::array<std::string_view, 10> kPrefixes{
      "hf_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "sk-", "xoxb-", "xoxp-", "pypi-Ag"};
  return word.size() >= kShortestToken &&
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return word.starts_with(prefix); }) &&
         lower(word) != word;
}

/// conda's tokens follow a `/t/`. Further down a path, that is mostly an ordinary folder.
std::string without_channel_token(std::string_view address, std::string_view mask) {
  constexpr size_t kShortestDeepToken = 20;
  const size_t at = address.find("/t/");
  if (at == kNone) return std::string(address);
  std::string_view rest = address.substr(at + 3);
  const std::string_view token = consume_while(rest, is_name_character);
  if (at != address.find('/') && (token.size() < kShortestDeepToken || has(token, '.')))
    return std::string(address);
  if (token.empty()) return std::string(address);
  return std::string(address.substr(0, at))
      .append(mask.empty() ? "" : "/t/")
      .append(mask)
      .append(rest);
}

std::string without_secret_parameters(std::string_view address, std::string_view mask) {
  auto [front, rest] = cut(address, "?");
  const std::string_view query =
      consume_while(rest, [](char c) { return !has(std::string_view("#`'\";"), c); });
  if (query.empty()) return std::string(address);
  Strings kept;
  for (const std::string_view parameter : split(query, '&')) {
    const std::string_view name = cut(parameter, "=").first;
    if (!is_secret_name(name) &&
        !glob_match_any({"sig", "*signature", "key", "auth"}, lower(name))) {
      kept.emplace_back(parameter);
    } else if (!mask.empty()) {
      kept.push_back(std::string(name).append("=").append(mask));
    }
  }
  return std::string(front).append(kept.empty() ? "" : "?").append(join(kept, "&")).append(rest);
}

/// An empty `mask` takes the secrets out.
std::string mask_addresses(std::string_view text, std::string_view mask) {
  std::string result;
  for (size_t mark = text.find("://"); mark != kNone; mark = text.find("://")) {
    const std::string scheme = lower(last_name(text.substr(0, mark)));
    result.append(text.substr(0, mark + 3));
    text.remove_prefix(mark + 3);
    if (scheme == "file") continue;

    std::string_view line = text.substr(0, kLongestCredentials);
    line = line.substr(0, std::min(line.find('\n'), line.find("://")));
    const std::string_view word = line.substr(0, line.find_first_of(kBlanks));
    size_t size = likely_credentials_size(word);
    // A blank or a comma in a password may have parted it from its host.
    const std::string_view authority = trim(authority_of(word), "`'\",.:;)]");
    const bool is_cut_short = size == 0 && has_bad_port(authority) && !starts_with_host(authority);
    if (is_cut_short) size = has(line, '@') ? line.find('@') + 1 : authority.size();

    const std::string_view credentials = text.substr(0, size);
    if (contains(scheme, "ssh") && credentials.ends_with('@')) {
      // SSH needs the user's name, and that is no secret.
      result.append(credentials.substr(0, credentials.find_first_of(":@"))).append("@");
    } else if (credentials == "USER:PASSWORD@") {  // As in a remedy.
      result.append(credentials);
    } else if (size > 0 && !mask.empty()) {
      result.append(mask).append(credentials.ends_with('@') ? "@" : "");
    }
    const std::string_view rest = word.substr(std::min(size, word.size()));
    result += without_secret_parameters(without_channel_token(rest, mask), mask);
    text.remove_prefix(size + rest.size());
  }
  return result.append(text);
}

/// `user:password@host`, as a proxy or a mistyped address has it.
void mask_bare_credentials(std::string& word) {
  const size_t at = word.rfind('@');
  size_t colon = word.find(':');
  if (at == kNone || colon > at || contains(word, "://") ||
      !starts_with_host(std::string_view(word).substr(at + 1)))
    return;
  const std::string_view user = last_name(std::string_view(word).substr(0, colon));
  // Not a drive, nor a list of folders, since a home may be /home/ada@example.org.
  if (user.size() < 2 || (word[colon + 1] == '/' && !user.starts_with("http"))) return;
  const size_t begin = colon - user.size();
  word.replace(begin, at - begin, kMask);
}

void mask_assignment(std::string& word) {
  for (size_t sign = word.find('='); sign != kNone; sign = word.find('=', sign + 1)) {
    const std::string_view rest = std::string_view(word).substr(sign + 1, kLongestCredentials);
    const std::string_view value = trim(rest.substr(0, rest.find_first_of("`&")), "'\",)");
    if (value.starts_with('=') ||
        !is_secret_name(last_name(std::string_view(word).substr(0, sign))) || is_harmless(value))
      continue;
    word.replace(static_cast<size_t>(value.data() - word.data()), value.size(), kMask);
  }
}

void mask_access_tokens(std::string& word) {
  for (const std::string copy = word;
       const std::string_view run : words(copy, "'\"`=:,;()[]{}/@.")) {
    if (is_access_token(run)) word = replace_all(word, run, kMask);
  }
}

}  // namespace

std::string_view credentials_in(std::string_view address) {
  const std::string_view authority = authority_of(address);
  if (has(authority, '@') || !has_bad_port(authority))
    return authority.substr(0, authority.rfind('@') + 1);
  const size_t first = address.find('@');
  if (first == kNone) return {};
  return address.substr(0, first + 1 + authority_of(address.substr(first + 1)).rfind('@') + 1);
}

bool is_secret(std::string_view name, std::string_view value) {
  return (is_secret_name(name) && !is_harmless(value)) || redact(value) != value;
}

std::string redact(std::string_view text) {
  const std::string masked = mask_addresses(text, kMask);
  const auto is_blank = [](char c) { return has(kBlanks, c); };
  std::string result;
  bool follows_option = false;  // Such as --password.
  for (std::string_view rest = masked; !rest.empty();) {
    result += consume_while(rest, is_blank);
    std::string word(consume_while(rest, std::not_fn(is_blank)));
    if (follows_option && !is_harmless(word) && !word.starts_with('-')) word = kMask;
    follows_option = word.starts_with("--") && is_word(word, "-_") && is_secret_name(word);
    mask_bare_credentials(word);
    mask_assignment(word);
    mask_access_tokens(word);
    result += word;
  }
  return result;
}

std::string without_credentials(std::string_view text) {
  return mask_addresses(text, "");
}

void Secrets::add(std::string_view value) {
  if (value.size() < kShortestSecret || has(values_, value)) return;
  values_.emplace_back(value);
  std::ranges::stable_sort(values_, std::greater(), &std::string::size);
  const std::string_view credentials = credentials_in(cut(value, "://").second);
  add(trim(cut(credentials, ":").second, "@"));
}

void Secrets::add_variables(const Environment& variables) {
  for (const auto& [name, value] : variables) {
    std::error_code not_a_path;
    if (is_secret(name, value) && !(value.starts_with('/') && fs::exists(value, not_a_path)))
      add(value);
  }
}

std::string Secrets::redact(std::string_view text) const {
  std::string result = tfprov::redact(text);
  for (const std::string& value : values_) result = replace_all(result, value, kMask);
  return result;
}

}  // namespace tfprov
