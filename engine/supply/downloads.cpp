#include "engine/supply/downloads.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <set>

#include <fmt/core.h>

#include "base/threads.hpp"
#include "cache/hash.hpp"
#include "cache/packed_entry.hpp"

namespace tfprov {
namespace {

constexpr size_t kFewestConnections = 8;

/// Each claim holds a file open, so only the largest packages get one. `missing` has those first.
std::set<std::string> keys_to_claim(const Packages& missing) {
  constexpr size_t kMostClaims = 16;
  std::set<std::string> keys;
  for (size_t i = 0; i < std::min(kMostClaims, missing.size()); ++i)
    keys.insert(missing[i]->content_key());
  return keys;
}

}  // namespace

/// A stack that came from a bundle has that for its manifest.
Bundle Downloads::bundle_for(const Packages& packages) const {
  if (std::ranges::none_of(packages,
                           [](const LockedPackage* p) { return p->details.has(kBundled); }))
    return {};
  if (Bundle::is_one(manifest_)) return Bundle::read(manifest_);
  throw Error({.code = ErrorCode::NotFound,
               .what = "cannot find the bundle " + manifest_.string(),
               .remedy = "put it back, or apply it from where it is with --replace"});
}

std::unique_ptr<ByteStream> Downloads::open_package(const LockedPackage& package,
                                                    const Bundle& bundle) const {
  if (package.details.has(kBundled)) {
    const auto offset = bundle.offsets.find(package.content_key());
    if (offset != bundle.offsets.end()) return stream_file(manifest_, offset->second, package.size);
    throw Error({.code = ErrorCode::NotFound,
                 .what = fmt::format("{} no longer has {}", manifest_.string(), package.label()),
                 .remedy = "apply the bundle that has it"});
  }
  std::unique_ptr<ByteStream> copy = fetcher_.take_copy(package.sha256);
  return copy ? std::move(copy) : plugins_.downloader(package.source).open(package);
}

/// Receives, hashes and unpacks in one pass. The result counts only if the checksum is right.
FileList Downloads::receive(const LockedPackage& package, const Bundle& bundle,
                            const Path& folder) const {
  Downloader& plugin = plugins_.downloader(package.source);
  const std::unique_ptr<ByteStream> bytes = open_package(package, bundle);
  const bool is_bundled = package.details.has(kBundled);

  Hasher hasher;
  std::string front;
  ObservedStream hashed(*bytes, [&](std::string_view block) {
    if (front.empty()) front = lower(trim(block.substr(0, 100)));
    hasher.add(block);
  });
  const auto check = [&] {
    hashed.skip_rest();
    const std::string received = hasher.finish();
    if (is_bundled && received != package.content_key())
      throw Error({.code = ErrorCode::Checksum,
                   .what = fmt::format("{} is damaged, in {}", manifest_.string(), package.label()),
                   .remedy = "copy it again"});
    if (is_bundled) return;
    if (received != package.sha256 && glob_match_any({"<!doctype html*", "<html*"}, front))
      throw Error(
          {.code = ErrorCode::Download,
           .what = "cannot download " + package.file,
           .cause = "a web page came in its place, as from a server or network that wants a login",
           .remedy = "log in with a browser, or put your credentials in ~/.netrc"});
    const std::string known = received == package.sha256 ? "" : plugin.identify(received);
    require_checksum(
        package.file, package.sha256,
        known.empty() ? received
                      : fmt::format("{}\nwhich is {}, not {}{}", received, known, package.label(),
                                    package.build.empty() ? "" : " for " + package.build));
  };
  FileList files;
  try {
    files = is_bundled ? unpack_entry(hashed, folder, package.label())
                       : plugin.unpack(package, hashed, folder);
  } catch (const Error& error) {
    // Bytes that cannot be unpacked are most often the wrong bytes.
    if (error.code() == ErrorCode::Other) check();
    throw;
  } catch (const fs::filesystem_error&) {
    if (is_bundled) check();
    throw;
  }
  check();
  return files;
}

/// Large archives keep a core busy each, and have their own ways to fill a slow line. Small ones
/// mostly wait for the server, and go beside them.
std::map<std::string, StoreEntry> Downloads::download(const Packages& missing,
                                                      Store::Batch& batch) const {
  constexpr uint64_t kLarge = 8 << 20;
  const auto large = static_cast<size_t>(
      std::ranges::count_if(missing, [](const LockedPackage* p) { return p->size >= kLarge; }));
  std::vector<StoreEntry> entries(missing.size());
  const Bundle bundle = bundle_for(missing);
  std::atomic<bool> failed = false;
  const auto fetch = [&](size_t i) {
    if (failed) return;
    try {
      entries[i] = batch.add(missing[i]->content_key(), [&](const Path& folder) {
        return receive(*missing[i], bundle, folder);
      });
    } catch (...) {
      failed = true;
      throw;
    }
  };
  parallel_for(2, 2, [&](size_t lane) {
    if (lane == 0) return parallel_for(large, core_count() + 1, fetch);
    parallel_for(missing.size() - large, std::max(kFewestConnections, core_count()),
                 [&](size_t i) { fetch(large + i); });
  });
  std::map<std::string, StoreEntry> by_key;
  for (size_t i = 0; i < missing.size(); ++i)
    by_key.emplace(missing[i]->content_key(), std::move(entries[i]));
  return by_key;
}

StoreEntry stored(const Store& store, const std::string& key) {
  if (std::optional<StoreEntry> entry = store.peek(key)) return std::move(*entry);
  throw Error({.what = "the store entry " + key + " vanished while in use",
               .remedy = "run the command again"});
}

void Downloads::gather(const Packages& archives, Scrutiny scrutiny,
                       const std::function<void(std::vector<StoredPackage>)>& use) const {
  std::vector<std::optional<StoreEntry>> entries(archives.size());
  parallel_for(archives.size(), core_count(),
               [&](size_t i) { entries[i] = store_.open(archives[i]->content_key(), scrutiny); });
  Packages missing = missing_among(store_, archives);
  std::deque<EditLock> claims;
  bool has_waited = false;
  for (const std::string& key : keys_to_claim(missing)) {
    if (store_.contains(key)) continue;
    claims.emplace_back(store_.claim_on(key), [&] {
      if (!std::exchange(has_waited, true))
        progress_.say("Waiting for another tfprov that is downloading the same packages");
    });
    if (store_.contains(key)) claims.pop_back();
  }
  if (!missing.empty()) missing = missing_among(store_, archives);
  std::optional<Store::Batch> batch;
  try {
    std::map<std::string, StoreEntry> fresh;
    if (!missing.empty()) fresh = download(missing, batch.emplace(store_));
    std::vector<StoredPackage> packages;
    for (size_t i = 0; i < archives.size(); ++i) {
      const std::string key = archives[i]->content_key();
      std::optional<StoreEntry>& entry = entries[i];
      const auto own = fresh.find(key);
      packages.push_back({*archives[i], entry                ? std::move(*entry)
                                        : own != fresh.end() ? own->second
                                                             : stored(store_, key)});
    }
    fresh.clear();
    use(std::move(packages));
  } catch (const Error&) {
    if (batch) batch->commit();  // What did arrive need not come again.
    throw;
  }
  if (batch) batch->commit();
}

}  // namespace tfprov
