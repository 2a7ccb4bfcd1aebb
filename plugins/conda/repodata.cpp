#include "plugins/conda/repodata.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "cache/hash.hpp"
#include "cache/url.hpp"
#include "plugins/conda/outline.hpp"

namespace tfprov::conda {
namespace {

constexpr uint64_t kLargestIndex = 2'000'000'000;

[[noreturn]] void fail_index(const std::string& url, std::string cause) {
  throw Error({.code = ErrorCode::Download,
               .what = fmt::format("{} is not a conda index", without_secrets(url)),
               .cause = std::move(cause),
               .remedy = "check the channel's address, and whether the server wants a login"});
}

/// repodata.json holds digests as text. Shards hold them as bytes, or as a list of their numbers.
std::string hex_of(const Json& digest) {
  if (digest.is_string()) return lower(digest.get_ref<const std::string&>());
  const auto is_byte = [](const Json& part) { return part.is_number_unsigned() && part <= 255; };
  if (digest.is_array() && std::ranges::all_of(digest, is_byte))
    return hex_of(Json::binary(digest.get<std::vector<uint8_t>>()));
  if (!digest.is_binary()) return "";
  return to_hex(
      {reinterpret_cast<const char*>(digest.get_binary().data()), digest.get_binary().size()});
}

Checksum checksum_of(const Json& json) {
  for (const char* algorithm : {"sha256", "md5"}) {
    if (!json.contains(algorithm)) continue;
    if (std::string hex = hex_of(json[algorithm]); !hex.empty()) return {algorithm, std::move(hex)};
  }
  return {};
}

std::optional<Strings> pypi_names_of(const Json& json) {
  if (!json.contains("purls") || !json["purls"].is_array()) return std::nullopt;
  Strings names;
  for (const std::string& purl : texts_at(json, "purls")) {
    std::string_view rest = purl;
    if (consume(rest, "pkg:pypi/")) names.emplace_back(rest.substr(0, rest.find_first_of("@?#")));
  }
  return names;
}

void add_record(const std::string& origin, std::string_view file, const Json& json,
                std::vector<Record>& records) {
  constexpr uint64_t kLastSecond = 253'402'300'799;
  std::optional<Version> version = Version::parse(text_at(json, "version"));
  if (!version) return;
  const uint64_t timestamp = number_at(json, "timestamp");
  records.push_back({.origin = origin,
                     .file = std::string(file),
                     .name = text_at(json, "name"),
                     .version = std::move(*version),
                     .build = text_at(json, "build"),
                     .build_number = number_at(json, "build_number"),
                     .depends = texts_at(json, "depends"),
                     .constrains = texts_at(json, "constrains"),
                     .features = words(text_at(json, "track_features"), " ,").size() +
                                 texts_at(json, "track_features").size(),
                     .timestamp_ms = timestamp > kLastSecond ? timestamp : timestamp * 1000,
                     .size = number_at(json, "size"),
                     .checksum = checksum_of(json),
                     .pypi_names = pypi_names_of(json),
                     .site_packages = text_at(json, "python_site_packages_path"),
                     .flags = texts_at(json, "flags")});
  if (!json.contains("extra_depends") || !json["extra_depends"].is_object()) return;
  for (const auto& extra : json["extra_depends"].items())
    records.back().extra_depends[extra.key()] =
        texts_at(json["extra_depends"], extra.key().c_str());
}

/// Those of one name.
std::vector<Record> records_in(const Json& shard, const std::string& origin) {
  std::vector<Record> records;
  const Strings removed = texts_at(shard, "removed");
  const auto add_all = [&](const Json& parent, const char* key, const std::string& ending) {
    if (!parent.contains(key) || !parent[key].is_object()) return;
    for (const auto& entry : parent[key].items()) {
      if (const std::string file = entry.key() + ending; !has(removed, file))
        add_record(origin, file, entry.value(), records);
    }
  };
  add_all(shard, "packages", "");
  add_all(shard, "packages.conda", "");
  if (!shard.contains("v3")) return records;
  add_all(shard["v3"], "conda", ".conda");  // CEP 48.
  add_all(shard["v3"], "tar.bz2", ".tar.bz2");
  return records;
}

/// CEP 16: one small file for each name.
class ShardedRepodata final : public Repodata {
 public:
  ShardedRepodata(const Fetcher& fetcher, const Page& page, const std::string& folder,
                  std::string origin)
      : fetcher_(fetcher), origin_(std::move(origin)), index_(read(page)) {
    const Json info = index_.value("info", Json::object());
    read_info(info, folder);
    shards_url_ = follow_link(folder, text_at(info, "shards_base_url"));
    if (!index_.contains("shards")) fail_index(page.url, "it lists no shards");
  }

  std::vector<Record> records(const std::string& name) const override {
    const Json& shards = index_["shards"];
    if (!shards.contains(name)) return {};
    const std::string digest = hex_of(shards[name]);
    const std::string url = url_below(shards_url_, digest + ".msgpack.zst");
    const std::optional<Page> page =
        fetcher_.page({.url = url, .kind = PageRequest::Kind::Immutable, .sha256 = digest});
    if (!page) {
      throw Error({.code = ErrorCode::Download,
                   .what = fmt::format("cannot get the index of {} in {}", name, origin_),
                   .cause = "the server lacks " + without_secrets(url),
                   .remedy = "run the command again, or use another mirror"});
    }
    return records_in(read(*page), origin_);
  }

 private:
  static Json read(const Page& page) {
    try {
      return Json::from_msgpack(read_file(page.file));
    } catch (const Json::exception& error) {
      fail_index(page.url, error.what());
    }
  }

  const Fetcher& fetcher_;
  std::string origin_;
  Json index_;
  std::string shards_url_;
};

class FlatRepodata final : public Repodata {
 public:
  FlatRepodata(const Fetcher& fetcher, const Page& page, const std::string& folder,
               std::string origin) try
      : origin_(std::move(origin)),
        url_(page.url),
        outline_(page.file, fetcher.cache_folder("outlines") / sha256(page.file.string())) {
    read_info(parse(outline_.info()), folder);
  } catch (const Error& error) {
    fail_index(page.url, error.diagnostic().cause);
  }

  std::vector<Record> records(const std::string& name) const override {
    return records_in(parse(outline_.records(name)), origin_);
  }

 private:
  Json parse(const std::string& text) const {
    try {
      return parse_json(text);
    } catch (const Json::exception& error) {
      fail_index(url_, error.what());
    }
  }

  std::string origin_;
  std::string url_;
  Outline outline_;
};

}  // namespace

std::unique_ptr<Repodata> Repodata::open(const Fetcher& fetcher, const std::string& url,
                                         std::string origin) {
  if (const auto page =
          fetcher.page({.url = url_below(url, "repodata_shards.msgpack.zst"), .optional = true})) {
    return std::make_unique<ShardedRepodata>(fetcher, *page, url_below(url, ""), std::move(origin));
  }
  std::optional<Page> page = fetcher.page(
      {.url = url_below(url, "repodata.json.zst"), .optional = true, .most_bytes = kLargestIndex});
  if (!page)
    page = fetcher.page({.url = url_below(url, "repodata.json"), .most_bytes = kLargestIndex});
  if (!page) return nullptr;
  return std::make_unique<FlatRepodata>(fetcher, *page, url_below(url, ""), std::move(origin));
}

void Repodata::read_info(const Json& info, const std::string& folder) {
  base_url_ = follow_link(folder, text_at(info, "base_url"));
  if (!info.contains("repodata_revisions") || !info["repodata_revisions"].is_object()) return;
  for (const auto& revision : info["repodata_revisions"].items())
    has_newer_records_ = has_newer_records_ || revision.key() != "v3";
}

}  // namespace tfprov::conda
