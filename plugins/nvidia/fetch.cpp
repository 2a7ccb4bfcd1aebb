#include "plugins/nvidia/fetch.hpp"

#include <fmt/core.h>

#include "cache/url.hpp"
#include "engine/catalog/sites.hpp"
#include "plugins/nvidia/local.hpp"

namespace tfprov::nvidia {
namespace {

/// A stream whose first bytes have been looked at.
class Peeked final : public ByteStream {
 public:
  explicit Peeked(std::unique_ptr<ByteStream> source)
      : source_(std::move(source)), buffered_(*source_) {}

  std::string_view next() override { return buffered_.next(); }
  bool is_web_page() { return trim(buffered_.peek(64).substr(0, 64)).starts_with('<'); }

 private:
  std::unique_ptr<ByteStream> source_;
  BufferedStream buffered_;
};

/// The commonest slip: the right cuDNN, but its build for another CUDA.
std::string near_misses(const Manifest& manifest, const LockedPackage& package) {
  const std::optional<Local> wanted = read_file_name(package.name, package.file);
  std::string text;
  for (const std::string& folder : file_source_urls(manifest, "")) {
    for (const Path& file : list_folder(local_path(folder).value_or(""))) {
      const std::optional<Local> found = read_file_name(package.name, file.filename().string());
      if (!wanted || !found || found->cuda == wanted->cuda) continue;
      text += fmt::format("\n{} is built for CUDA {}, and the stack has CUDA {}", file.string(),
                          found->cuda, wanted->cuda);
    }
  }
  return text;
}

}  // namespace

std::optional<std::string> find_copy(const Manifest& manifest, const Fetcher& fetcher,
                                     const LockedPackage& package) {
  if (package.details.has(kLocal)) return to_url(package.origin, manifest.folder());
  for (const std::string& name : {package.file, url_file_name(package.origin)}) {
    for (const std::string& url : file_source_urls(manifest, name)) {
      if (fetcher.has_file(url)) return url;
    }
  }
  return std::nullopt;
}

std::string fetch_by_hand(const Manifest& manifest, const Facts& facts,
                          const LockedPackage& package) {
  const auto page = facts.pages.find(package.name == kCudnn ? kCudnn : kCuda);
  const Strings folders = file_source_urls(manifest, "");
  const auto folder = std::ranges::find_if(
      folders, [](const std::string& url) { return local_path(url).has_value(); });
  return fmt::format("fetch {} ({}{})\nfrom {}\nand put it in {}", package.file, package.label(),
                     package.build.empty() ? "" : " for " + package.build,
                     page == facts.pages.end() ? "NVIDIA" : page->second,
                     folder != folders.end()
                         ? local_path(*folder).value_or("").string()
                         : (manifest.folder() / "downloads").string() +
                               ", with `sources: {files: [./downloads]}` in the manifest");
}

std::unique_ptr<ByteStream> open_download(const Request& request, const Fetcher& fetcher,
                                          const Facts& facts, const LockedPackage& package) {
  if (const std::optional<std::string> copy = find_copy(request.manifest, fetcher, package))
    return fetcher.open({.url = *copy, .sha256 = package.sha256}).body;
  std::string cause = "NVIDIA offers it only behind a login";
  try {
    if (const std::optional<std::string> url =
            site_url(request.catalog, request.manifest, package.origin)) {
      auto bytes =
          std::make_unique<Peeked>(fetcher.open({.url = *url, .sha256 = package.sha256}).body);
      if (!bytes->is_web_page()) return bytes;
      cause = without_secrets(*url) + " answers with a web page, as it does when it wants a login";
    }
  } catch (const Error& error) {
    cause = std::string(trim(fmt::format("{}\n{}", error.what(), error.diagnostic().cause)));
  }
  throw Error({.code = ErrorCode::Download,
               .what = "cannot download " + package.file,
               .cause = cause + near_misses(request.manifest, package),
               .remedy = fetch_by_hand(request.manifest, facts, package)});
}

}  // namespace tfprov::nvidia
