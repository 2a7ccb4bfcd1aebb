#include "plugins/oci/registry.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "cache/url.hpp"

namespace tfprov::oci {
namespace {

constexpr const char* kAccepted =
    "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.docker.distribution.manifest.v2+json";

std::string_view parameter(std::string_view challenge, const std::string& name) {
  return cut(cut(challenge, name + "=\"").second, "\"").first;
}

}  // namespace

Registry::Registry(const Fetcher& fetcher, const std::string& reference)
    : fetcher_(fetcher), reference_(reference) {
  auto [path, digest] = cut(reference, "@");
  consume(path, "docker://");
  std::string_view host = cut(path, "/").first;
  if (has(path, '/') &&
      (host.find_first_of(".:") != std::string_view::npos || host == "localhost")) {
    path = cut(path, "/").second;
  } else {
    host = "docker.io";
  }
  const auto [name, tag] = cut(path, ":");
  version_ = !digest.empty() ? digest : !tag.empty() ? tag : "latest";
  if (!is_word(name, "/._-") || !is_word(host, ".:-") || !is_alnum(host[0]) ||
      !is_word(version_, ":._-"))
    fail_at({"--base"}, "this is neither a folder nor the name of an image",
            "give an OCI layout, or a name such as HOST/NAME:TAG; a password goes in ~/.netrc");
  const bool is_hub = host == "docker.io";
  const bool is_local = has(Strings{"localhost", "127.0.0.1"}, cut(host, ":").first);
  name_ = fmt::format("{}{}", is_hub && !has(name, '/') ? "library/" : "", name);
  server_ =
      fmt::format("{}://{}", is_local ? "http" : "https", is_hub ? "registry-1.docker.io" : host);
  if (!fetcher.offline()) log_in();
}

/// Most registries want a token, even for a public image.
void Registry::log_in() const {
  const std::string challenge =
      fetcher_.ask({.url = server_ + "/v2/", .takes_challenge = true}).head.challenge;
  if (!lower(challenge).starts_with("bearer ")) return;
  const std::string url =
      fmt::format("{}?service={}&scope=repository:{}:pull",
                  follow_link(server_, std::string(parameter(challenge, "realm"))),
                  replace_all(parameter(challenge, "service"), " ", "%20"), name_);
  const Json answer = Json::parse(fetcher_.ask({url}).body->rest(), nullptr, false);
  const std::string token = text_at(answer, answer.contains("token") ? "token" : "access_token");
  if (is_word(token, "-._~+/=")) headers_ = {"Authorization: Bearer " + token};
}

/// A token may last only a minute. A refusal after a renewal that brought nothing is final.
std::optional<Page> Registry::page(PageRequest request) const {
  for (bool is_renewed = false;; is_renewed = true) {
    try {
      request.headers = headers_;
      return fetcher_.page(request);
    } catch (const HttpError& error) {
      if (error.status() != 401 || is_renewed || headers_.empty()) throw;
      log_in();
    }
  }
}

Path Registry::fetch(const std::string& kind, const std::string& version) const {
  std::string_view sha256 = version;
  const bool is_digest = consume(sha256, "sha256:");
  PageRequest request{
      .url = fmt::format("{}/v2/{}/{}/{}", server_, name_, kind, version),
      .kind = is_digest ? PageRequest::Kind::Immutable : PageRequest::Kind::Changing,
      .sha256 = std::string(is_digest ? sha256 : "")};
  if (kind == "blobs") request.most_bytes = UINT64_MAX;
  if (kind == "manifests") request.accept = kAccepted;
  if (const std::optional<Page> found = page(request)) return found->file;
  throw Error({.code = ErrorCode::NotFound,
               .what = "cannot find the image " + reference_,
               .cause = fmt::format("{} has no {} of {}", server_, version, name_),
               .remedy = "check its name and tag"});
}

}  // namespace tfprov::oci
