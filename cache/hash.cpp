#include "cache/hash.hpp"

#include <charconv>

#include <fmt/core.h>
#include <xxhash.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace tfprov {

Hasher::Hasher(const std::string& algorithm) : digest_(Digest::start(algorithm)) {
  if (!digest_ && algorithm == "sha256") throw std::bad_alloc();  // Every system has that one.
  if (!digest_) {
    throw Error({.code = ErrorCode::Checksum,
                 .what = fmt::format("cannot compute a {} checksum", algorithm),
                 .remedy = "use an index that gives SHA-256 checksums"});
  }
}

void Hasher::add(std::string_view bytes) {
  digest_->add(bytes);
}

std::string Hasher::finish() {
  return to_hex(digest_->finish());
}

ContentHasher::ContentHasher()
    : state_(XXH3_createState(), [](XXH3_state_s* state) { XXH3_freeState(state); }) {
  XXH3_128bits_reset(state_.get());
}

void ContentHasher::add(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

std::string ContentHasher::finish() {
  XXH128_canonical_t digest{};
  XXH128_canonicalFromHash(&digest, XXH3_128bits_digest(state_.get()));
  return to_hex({reinterpret_cast<const char*>(digest.digest), sizeof digest.digest});
}

std::string content_digest(std::string_view bytes) {
  ContentHasher hasher;
  hasher.add(bytes);
  return hasher.finish();
}

std::string content_digest_of_file(const Path& path) {
  ContentHasher hasher;
  stream_file(path)->for_each([&](std::string_view block) { hasher.add(block); });
  return hasher.finish();
}

bool has_content(const Path& path, const std::string& digest) {
  return (is_sha256(digest) ? sha256_of_file(path) : content_digest_of_file(path)) == digest;
}

std::string sha256(std::string_view bytes) {
  Hasher hasher;
  hasher.add(bytes);
  return hasher.finish();
}

std::string sha256_of_file(const Path& path) {
  Hasher hasher;
  stream_file(path)->for_each([&](std::string_view block) { hasher.add(block); });
  return hasher.finish();
}

bool is_sha256(std::string_view hex) {
  return hex.size() == 64 && hex.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    hex.append({kDigits[byte / 16], kDigits[byte % 16]});
  }
  return hex;
}

std::string hex_to_base64url(const std::string& hex) {
  std::string bytes;
  for (size_t i = 0; i + 1 < hex.size(); i += 2) {
    unsigned char byte = 0;
    std::from_chars(&hex[i], &hex[i + 2], byte, 16);
    bytes += static_cast<char>(byte);
  }
  std::string text(trim(to_base64(bytes), "="));
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

void require_checksum(std::string_view name, std::string_view expected, std::string_view actual) {
  if (expected == actual) return;
  throw Error({.code = ErrorCode::Checksum,
               .what = fmt::format("wrong checksum for {}", name),
               .cause = fmt::format("expected {}\nreceived {}", expected, actual),
               .remedy = "try again or use another mirror; if the file was replaced on purpose, "
                         "correct the manifest or run `tfprov lock --update`"});
}

}  // namespace tfprov
