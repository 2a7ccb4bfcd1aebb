#include "engine/target/gpu_names.hpp"

#include <set>

#include <fmt/core.h>

namespace tfprov {
namespace {

/// A name without what says nothing of its capability.
struct GpuName {
  std::set<std::string> series;
  Strings model;
  bool has_details = false;

  bool shortens(const GpuName& other) const {
    return !model.empty() && join(model, "") == join(other.model, "") &&
           std::ranges::includes(other.series, series);
  }
};

/// With `#` in place of each number.
std::string shape_of(std::string_view word) {
  std::string shape;
  for (const char c : word) {
    if (!is_digit(c) || !shape.ends_with('#')) shape += is_digit(c) ? '#' : c;
  }
  return shape;
}

/// `gtx1080ti` is three.
Strings words_of(std::string_view name, const Catalog& catalog) {
  const std::string folded = lower(name);
  Strings all;
  for (std::string_view word : words(folded, " -_(),")) {
    if (word == "mig") break;  // A slice has the capability of its card.
    std::string_view rest = word;
    const std::string_view letters = consume_while(rest, is_letter);
    for (const std::string& series : catalog.gpu_series) {
      if (!has(catalog.gpu_series, letters)
              ? letters.size() == series.size() + 1 && !rest.empty() && consume(word, series)
              : letters == series && consume(word, series))
        all.push_back(series);
    }
    const size_t end = word.find_last_of("0123456789") + 1;
    const bool has_ending =
        end > 0 && !has(catalog.gpu_details, shape_of(word)) &&
        (has(catalog.gpu_details, word.substr(end)) || has(catalog.gpu_series, word.substr(end)));
    all.emplace_back(word.substr(0, has_ending ? end : word.size()));
    if (has_ending) all.emplace_back(word.substr(end));
  }
  std::erase(all, "");
  return all;
}

GpuName parse_gpu_name(std::string_view text, const Catalog& catalog) {
  GpuName name;
  for (std::string& word : words_of(text, catalog)) {
    // V100 is a model, and v2 after one is a detail.
    const bool may_be_detail = !name.model.empty() || shape_of(word) == word;
    if (has(catalog.gpu_series, word)) {
      name.series.insert(std::move(word));
    } else if (may_be_detail && has(catalog.gpu_details, shape_of(word))) {
      name.has_details = name.has_details || !name.model.empty();
    } else {
      name.model.push_back(std::move(word));
    }
  }
  return name;
}

std::optional<Gpu> gpu_of_capability(std::string_view text) {
  const std::string folded = lower(trim(text));
  std::string_view rest = folded;
  if (!consume(rest, "sm") && !consume(rest, "compute") && !has(rest, '.')) return std::nullopt;
  consume(rest, "_");
  // As in sm_90a, which is a kind of code for capability 9.0.
  if (rest.ends_with('a') || rest.ends_with('f')) rest.remove_suffix(1);
  if (!has(Strings{"#", "#.#"}, shape_of(rest)) ||
      (has(rest, '.') && cut(rest, ".").second.size() != 1))
    return std::nullopt;
  const uint64_t number = parse_number(replace_all(rest, ".", "")).value_or(0);
  if (number < 10) return std::nullopt;
  return Gpu{fmt::format("sm_{}", number), fmt::format("{}.{}", number / 10, number % 10)};
}

/// One of each capability, and of those the plainest.
std::vector<Gpu> gpus_where(const Catalog& catalog,
                            const std::function<bool(const GpuName&)>& test) {
  std::vector<Gpu> found;
  for (const auto& [name, capability] : catalog.gpus) {
    if (!std::ranges::contains(found, capability, &Gpu::capability) &&
        test(parse_gpu_name(name, catalog)))
      found.push_back({name, capability});
  }
  return found;
}

std::vector<Gpu> gpus_named(std::string_view text, const Catalog& catalog) {
  if (std::optional<Gpu> gpu = gpu_of_capability(text)) return {std::move(*gpu)};
  const auto spelling = [](std::string_view name) {
    const std::string folded = lower(name);
    std::string joined;
    for (const std::string_view word : words(folded, " -_")) {
      if (word != "nvidia" && word != "geforce" && word != "tesla") joined += word;
    }
    return joined;
  };
  const std::string own = spelling(text);
  for (const auto& [name, capability] : catalog.gpus) {
    if (spelling(name) == own) return {{name, capability}};
  }
  const GpuName given = parse_gpu_name(text, catalog);
  std::vector<Gpu> found =
      gpus_where(catalog, [&](const GpuName& known) { return given.shortens(known); });
  if (found.size() == 1 && given.has_details) found[0].name = trim(text);
  return found;
}

}  // namespace

std::optional<Gpu> find_gpu(std::string_view name, const Catalog& catalog) {
  const std::vector<Gpu> found = gpus_named(name, catalog);
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

Gpu read_gpu(const Written& written, const Catalog& catalog) {
  const std::vector<Gpu> found = gpus_named(written.text, catalog);
  if (found.size() == 1) return found[0];
  Strings names;
  for (const Gpu& gpu : found) names.push_back(fmt::format("`{}` ({})", gpu.name, gpu.capability));
  if (!found.empty())
    fail_at(written.where, fmt::format("`{}` may be GPUs of several capabilities", written.text),
            "write one of " + join(names, ", "));
  // A model's number tells its architecture, so a suggestion mends only the words around it, and
  // the last of four digits, which is always 0.
  Strings given = parse_gpu_name(written.text, catalog).model;
  if (!given.empty() && given.back().size() == 4 && parse_number(given.back()))
    given.back().back() = '0';
  const std::vector<Gpu> similar = gpus_where(catalog, [&](const GpuName& known) {
    return known.model.size() == 1 && shape_of(known.model[0]).contains('#') && !given.empty() &&
           given.back() == known.model[0];
  });
  fail_at(written.where, fmt::format("the catalog has no GPU named `{}`", written.text),
          fmt::format("{}give its compute capability, as in 8.6, or `none` alone. `nvidia-smi "
                      "--query-gpu=compute_cap --format=csv` shows it",
                      similar.size() == 1
                          ? fmt::format("did you mean `{}`? Otherwise ", similar[0].name)
                          : ""));
}

}  // namespace tfprov
