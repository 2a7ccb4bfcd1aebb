#include "plugins/conda/index.hpp"

#include <numeric>
#include <set>
#include <span>
#include <tuple>

#include <fmt/core.h>

#include "cache/url.hpp"
#include "plugins/conda/spec.hpp"

namespace tfprov::conda {
namespace {

std::string_view channel_of(std::string_view origin) {
  return origin.substr(0, origin.rfind('/'));
}

/// The first version that a dependency names, which in practice is the one it was built against.
std::vector<uint64_t> lower_bound_of(std::string_view spec) {
  spec.remove_prefix(dependency_name(spec).size());
  consume_while(spec, [](char c) { return c == ' ' || c == '>' || c == '='; });
  return release_numbers(spec);
}

/// For variants of one build: how many times each needs a newer dependency than another does.
std::vector<size_t> dependency_scores(std::span<const Record> variants) {
  std::map<std::string_view, std::vector<std::pair<size_t, std::vector<uint64_t>>>> bounds;
  for (size_t i = 0; i < variants.size(); ++i) {
    for (const std::string& spec : variants[i].depends) {
      auto& known = bounds[dependency_name(spec)];
      if (known.empty() || known.back().first != i) known.emplace_back(i, lower_bound_of(spec));
    }
  }
  std::vector<size_t> scores(variants.size());
  for (const auto& dependency : bounds) {
    if (dependency.second.size() < variants.size()) continue;
    for (const auto& own : dependency.second) {
      for (const auto& other : dependency.second)
        scores[own.first] += own.second > other.second ? 1 : 0;
    }
  }
  return scores;
}

}  // namespace

bool needs_python(const Strings& depends) {
  return std::ranges::any_of(
      depends, [](const std::string& spec) { return dependency_name(spec) == "python"; });
}

void sort_by_preference(std::vector<Record>& records) {
  std::map<std::string, size_t, std::less<>> ranks;
  for (const Record& record : records) ranks.emplace(channel_of(record.origin), ranks.size());
  const auto better = [&](const Record& a, const Record& b) {
    const size_t rank_a = ranks.find(channel_of(a.origin))->second;
    const size_t rank_b = ranks.find(channel_of(b.origin))->second;
    return std::tie(a.features, rank_a, b.version, b.build_number) <
           std::tie(b.features, rank_b, a.version, a.build_number);
  };
  std::ranges::stable_sort(records, better);
  std::vector<Record> sorted;
  for (auto first = records.begin(); first != records.end();) {
    const auto last = std::upper_bound(first, records.end(), *first, better);
    const std::span<Record> variants(first, last);
    const std::vector<size_t> scores =
        variants.size() > 1 ? dependency_scores(variants) : std::vector<size_t>(1);
    std::vector<size_t> order(variants.size());
    std::iota(order.begin(), order.end(), size_t{0});
    // The file name comes last, so that `.conda` goes before its `.tar.bz2` twin.
    std::ranges::sort(order, [&](size_t a, size_t b) {
      return std::tie(scores[b], variants[b].timestamp_ms, variants[a].file) <
             std::tie(scores[a], variants[a].timestamp_ms, variants[b].file);
    });
    std::set<std::string> builds;
    for (const size_t i : order) {
      if (builds.insert(variants[i].build).second) sorted.push_back(std::move(variants[i]));
    }
    first = last;
  }
  records = std::move(sorted);
}

const Channel& Index::channel(const std::string& name) {
  return channels_.get(name, [&] {
    const Strings entries = channel_entries(request_.manifest);
    const auto entry = std::ranges::find(entries, name, channel_name);
    // A lock or an old generation may name a channel that the manifest does not.
    return locate_channel(entry == entries.end() ? name : *entry, request_.manifest.folder());
  });
}

const std::vector<std::unique_ptr<Repodata>>& Index::repodata(const std::string& origin) {
  return repodata_.get(origin, [&] {
    const std::string name(channel_of(origin));
    std::vector<std::unique_ptr<Repodata>> found;
    for (const Setting& place : channel(name).places) {
      if (auto index = Repodata::open(
              fetcher_, url_below(place.value, origin.substr(name.size() + 1)), origin))
        found.push_back(std::move(index));
    }
    return found;
  });
}

Strings Index::origins(const std::string& channel) const {
  return {fmt::format("{}/{}", channel, request_.target.platform.name), channel + "/noarch"};
}

const std::vector<Record>& Index::records(const std::string& name) {
  return records_.get(name, [&] {
    std::vector<Record> records;
    for (const std::string& entry : channel_entries(request_.manifest)) {
      const std::string channel_id = channel_name(entry);
      bool exists = false;
      for (const std::string& origin : origins(channel_id)) {
        for (const auto& index : repodata(origin)) {
          records.append_range(index->records(name));
          exists = true;
        }
      }
      if (exists) continue;
      const Setting& place = channel(channel_id).places.at(0);
      throw Error({.code = ErrorCode::Download,
                   .what = fmt::format("cannot find the conda channel {}", channel_id),
                   .cause = fmt::format("there is no index under {} (from {})",
                                        without_secrets(place.value), place.where.str()),
                   .remedy = "check `sources.conda` and TFPROV_CONDA_BASE"});
    }
    sort_by_preference(records);
    return records;
  });
}

Strings Index::origins_with_newer_records() {
  Strings found;
  for (const std::string& entry : channel_entries(request_.manifest)) {
    for (const std::string& origin : origins(channel_name(entry))) {
      if (std::ranges::any_of(repodata(origin), &Repodata::has_newer_records))
        found.push_back(origin);
    }
  }
  return found;
}

void Index::prefetch(const std::string& name) {
  prefetcher_.start([this, name] { records(name); });
}

std::string Index::url(const std::string& origin, const std::string& file) {
  const auto& indexes = repodata(origin);
  if (indexes.empty())
    throw Error({.code = ErrorCode::Download,
                 .what = "cannot find the conda index " + origin,
                 .remedy = "check `sources.conda` and TFPROV_CONDA_BASE"});
  const std::string name = package_name_of(file);
  const auto has_it = [&](const auto& index) {
    return indexes.size() > 1 && std::ranges::contains(index->records(name), file, &Record::file);
  };
  const auto found = std::ranges::find_if(indexes, has_it);
  return url_below((found == indexes.end() ? indexes[0] : *found)->base_url(), file);
}

std::unique_ptr<ByteStream> Index::open(const std::string& origin, const std::string& file,
                                        const std::string& sha256) {
  const std::string name(channel_of(origin));
  const std::string usual = url_below(channel(name).places.at(0).value,
                                      origin.substr(name.size()).substr(1) + "/" + file);
  try {
    return fetcher_.open({.url = usual, .sha256 = sha256}).body;
  } catch (const Error& error) {
    // An object store refuses what it does not have.
    const bool may_be_elsewhere =
        error.code() == ErrorCode::NotFound || error.code() == ErrorCode::Refused;
    if (!may_be_elsewhere || repodata(origin).empty() || url(origin, file) == usual) throw;
    return fetcher_.open({.url = url(origin, file), .sha256 = sha256}).body;
  }
}

}  // namespace tfprov::conda
