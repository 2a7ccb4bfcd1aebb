#include "cache/fetcher.hpp"

#include <utility>

#include <fmt/core.h>

#include "base/error.hpp"
#include "cache/archive.hpp"
#include "cache/hash.hpp"
#include "cache/ranges.hpp"
#include "cache/resume.hpp"
#include "cache/url.hpp"

namespace tfprov {
namespace {

class ReportedStream final : public ByteStream {
 public:
  ReportedStream(Response response, std::string name, Progress& progress)
      : response_(std::move(response)), name_(std::move(name)), progress_(progress) {}
  ~ReportedStream() override { progress_.transfer_ended(name_, complete_); }

  std::string_view next() override {
    const std::string_view block = response_.body->next();
    done_ += block.size();
    complete_ = block.empty();
    progress_.transferred(name_, done_, response_.head.file_size);
    return block;
  }

 private:
  Response response_;
  std::string name_;
  Progress& progress_;
  uint64_t done_ = 0;
  bool complete_ = false;
};

/// Fails at its end, before a caller can keep what it read, unless the checksum is right.
class CheckedStream final : public ByteStream {
 public:
  CheckedStream(ByteStream& source, std::string name, const Checksum& expected)
      : source_(source), name_(std::move(name)), expected_(expected.hex) {
    if (!expected_.empty()) hasher_.emplace(expected.algorithm);
  }

  std::string_view next() override {
    const std::string_view block = source_.next();
    if (hasher_) hasher_->add(block);
    if (hasher_ && block.empty()) {
      require_checksum(name_, expected_, std::exchange(hasher_, std::nullopt).value().finish());
    }
    return block;
  }

 private:
  ByteStream& source_;
  std::string name_;
  std::string expected_;
  std::optional<Hasher> hasher_;
};

bool is_compressed(std::string_view url) {
  return url.ends_with(".zst") || url.ends_with(".bz2");
}

[[noreturn]] void fail_too_large(const PageRequest& request) {
  throw Error({.code = ErrorCode::Download,
               .what = "cannot use " + without_secrets(request.url),
               .cause = "it is larger than " + human_size(request.most_bytes),
               .remedy = "check that the address is an index's"});
}

void save_page(ByteStream& body, const PageRequest& request, const Path& file) {
  const std::string name = without_secrets(request.url);
  CheckedStream checked(body, name, {"sha256", request.sha256});
  const std::unique_ptr<ByteStream> plain =
      is_compressed(request.url) ? decompress(checked, name) : nullptr;
  uint64_t size = 0;
  ObservedStream limited(plain ? *plain : checked, [&](std::string_view block) {
    size += block.size();
    if (size > request.most_bytes) fail_too_large(request);
  });
  replace_file(file, limited, Durability::Cached);
}

/// What is known of a saved page. Its stamp tells a page that a crash cut short.
struct PageNote {
  std::string stamp{}, etag{}, last_modified{}, moved_to{};

  static std::string stamp_text(const Path& file) {
    const FileStamp stamp = stamp_of(file).value_or(FileStamp{});
    return fmt::format("{} {}", stamp.size, stamp.modified_ns);
  }

  static std::optional<PageNote> read(const Path& file) {
    const std::string text = read_file_if_present(file.string() + ".note").value_or("");
    const auto lines = split(text, '\n');
    if (lines.size() != 4 || lines[0] != stamp_text(file)) return std::nullopt;
    const Strings fields(lines.begin(), lines.end());
    return PageNote{fields[0], fields[1], fields[2], fields[3]};
  }

  void write(const Path& file) const {
    replace_file(file.string() + ".note", join({stamp, etag, last_modified, moved_to}, "\n"),
                 Durability::Cached);
  }
};

[[noreturn]] void fail_offline(const std::string& url) {
  throw Error({.code = ErrorCode::NotFound,
               .what = "cannot download " + without_secrets(url),
               .cause = "it is not in the cache, and --offline forbids the network",
               .remedy = "run the command once without --offline"});
}

Response connect(const HttpRequest& request) {
  const std::optional<Path> path = local_path(request.url);
  if (!path) return http_get_fast(request);
  if (!fs::is_regular_file(*path)) {
    throw Error({.code = ErrorCode::NotFound,
                 .what = "cannot find the file " + path->string(),
                 .remedy = "put it there, or correct the path"});
  }
  return {{.status = 200, .url = request.url, .file_size = fs::file_size(*path)},
          stream_file(*path)};
}

HttpRequest request_for(const PageRequest& request, Router route) {
  HttpRequest get{
      .url = request.url,
      .headers = request.headers,
      .compressible = !is_compressed(request.url),
      .route = route,
      .most_bytes = request.most_bytes <= PageRequest::kUsualLimit ? request.most_bytes : 0,
      .is_dispensable = request.is_dispensable};
  if (!request.accept.empty()) get.headers.push_back("Accept: " + request.accept);
  return get;
}

bool shows_absence(const Error& error, const PageRequest& request) {
  const auto* answer = dynamic_cast<const HttpError*>(&error);
  return error.code() == ErrorCode::NotFound ||
         (request.optional && answer != nullptr && answer->status() >= 400 &&
          answer->status() <= 501 && answer->status() != 429);
}

/// Brings a saved page up to date. One that the server lacks is left as a note with no file.
PageNote refresh(const PageRequest& request, Router route, const Path& file, PageNote note) {
  HttpRequest get = request_for(request, route);
  if (!note.etag.empty()) {
    get.headers.push_back("If-None-Match: " + note.etag);
  } else if (!note.last_modified.empty()) {
    get.headers.push_back("If-Modified-Since: " + note.last_modified);
  }
  try {
    const Response response = connect(get);
    const ResponseHead& head = response.head;
    if (head.status == 304) return note;
    save_page(*response.body, request, file);
    const std::string now_at = without_secrets(head.url);
    note = {"", head.etag, head.last_modified,
            now_at == without_secrets(request.url) ? "" : now_at};
  } catch (const Error& error) {
    if (!shows_absence(error, request)) throw;
    fs::remove(file);
    note = {};
  }
  note.stamp = PageNote::stamp_text(file);
  note.write(file);
  return note;
}

}  // namespace

Response Fetcher::ask(HttpRequest request) const {
  if (offline_) fail_offline(request.url);
  request.route = route_;
  return http_get(request);
}

Response Fetcher::open(HttpRequest request) const {
  request.route = route_;
  if (local_path(request.url)) return connect(request);
  if (std::unique_ptr<ByteStream> copy = shared_.open(request.sha256))
    return {{.status = 200, .url = request.url}, std::move(copy)};
  if (offline_) fail_offline(request.url);
  Response response =
      is_sha256(request.sha256) ? http_get_resuming(request, downloads()) : http_get_fast(request);
  if (response.head.status != 200) return response;
  // What took credentials to fetch is not for everyone.
  if (without_secrets(request.url) == request.url && !response.head.took_password)
    response.body = shared_.adding(std::move(response.body));
  ResponseHead head = response.head;
  return {std::move(head), std::make_unique<ReportedStream>(std::move(response),
                                                            url_file_name(request.url), progress_)};
}

bool Fetcher::has_file(const std::string& url) const {
  if (const std::optional<Path> path = local_path(url)) return fs::is_regular_file(*path);
  try {
    return !offline_ && ask({.url = url, .range = "0-0"}).head.status < 300;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::NotFound) throw;
    return false;
  }
}

std::optional<Page> Fetcher::page(const PageRequest& request) const {
  const std::optional<Path> path = local_path(request.url);
  if (path && !is_compressed(request.url)) {
    const Path file = fs::is_directory(*path) ? *path / "index.html" : *path;
    if (!fs::exists(file)) return std::nullopt;
    if (fs::file_size(file) > request.most_bytes) fail_too_large(request);
    return Page{file, request.url};
  }
  const Path file = folder_ / "pages" / sha256(request.url);
  std::optional<PageNote> note = PageNote::read(file);
  const bool is_final = request.kind == PageRequest::Kind::Immutable && fs::exists(file);
  if (offline_ && !path && !note) fail_offline(request.url);
  if (!note || !(is_final || (offline_ && !path)))
    note = refresh(request, route_, file, note.value_or(PageNote{}));
  if (!fs::exists(file)) return std::nullopt;
  return Page{file, follow_link(request.url, note->moved_to)};
}

std::optional<std::string> Fetcher::text(const PageRequest& request) const {
  if (offline_) fail_offline(request.url);
  try {
    const Response response = connect(request_for(request, route_));
    std::string text =
        CheckedStream(*response.body, without_secrets(request.url), {"sha256", request.sha256})
            .rest();
    if (text.size() > request.most_bytes) fail_too_large(request);
    return text;
  } catch (const Error& error) {
    if (!shows_absence(error, request)) throw;
    return std::nullopt;
  }
}

std::string Fetcher::local_sha256(const Path& file) const {
  const Path note = folder_ / "checksums" / sha256(content_identity(file));
  std::string digest = read_file_if_present(note).value_or("");
  if (is_sha256(digest)) return digest;
  digest = sha256_of_file(file);
  replace_file(note, digest, Durability::Cached);
  return digest;
}

Download Fetcher::keep(ByteStream& bytes, const std::string& name, const Checksum& expected) const {
  CheckedStream checked(bytes, name, expected);
  Hasher hasher;
  ObservedStream hashed(checked, [&](std::string_view block) { hasher.add(block); });
  const Path draft = downloads() / unique_name();
  replace_file(draft, hashed, Durability::Cached);
  const std::string digest = hasher.finish();
  fs::rename(draft, downloads() / digest);
  return {downloads() / digest, digest};
}

std::unique_ptr<ByteStream> Fetcher::take_copy(const std::string& sha256) const {
  const Path kept = downloads() / sha256;
  try {
    if (!is_sha256(sha256) || !fs::exists(kept)) return shared_.open(sha256);
    std::unique_ptr<ByteStream> bytes = stream_file(kept);
    fs::remove(kept);
    return bytes;
  } catch (const fs::filesystem_error&) {
    return nullptr;  // Another run has just taken it.
  }
}

}  // namespace tfprov
