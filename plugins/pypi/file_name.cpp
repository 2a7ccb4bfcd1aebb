#include "plugins/pypi/file_name.hpp"

#include <fmt/core.h>

#include "plugins/python/python.hpp"

namespace tfprov::pypi {

std::optional<WheelName> WheelName::parse(std::string_view file) {
  if (!file.ends_with(".whl")) return std::nullopt;
  const std::vector<std::string_view> parts = split(file.substr(0, file.size() - 4), '-');
  if (parts.size() != 5 && parts.size() != 6) return std::nullopt;
  const std::string_view name = parts[0];
  const std::string_view build = parts.size() == 6 ? parts[2] : "";
  const std::optional<Version> version = Version::parse(replace_all(parts[1], "_", "-"));
  const auto fits_name = [](char c) {
    return static_cast<unsigned char>(c) >= 0x80 || is_word({&c, 1}, "_.");
  };
  if (!version || name.empty() || contains(name, "__") || !std::ranges::all_of(name, fits_name) ||
      (parts.size() == 6 && (build.empty() || !is_digit(build[0])))) {
    return std::nullopt;
  }
  WheelName wheel{fold_name(name), *version, std::string(build), {}};
  for (const std::string_view python : split(parts[parts.size() - 3], '.')) {
    for (const std::string_view abi : split(parts[parts.size() - 2], '.')) {
      for (const std::string_view platform : split(parts.back(), '.')) {
        if (python.empty() || !is_letter(python[0]) || abi.empty() || platform.empty())
          return std::nullopt;
        wheel.tags.push_back({lower(python), lower(abi), lower(platform)});
      }
    }
  }
  return wheel;
}

std::optional<std::pair<std::string, Version>> parse_sdist_name(std::string_view file,
                                                                std::string_view project) {
  for (const std::string_view ending : {".tar.gz", ".zip", ".tar.bz2", ".tgz", ".tar.xz"}) {
    if (!file.ends_with(ending)) continue;
    const std::string_view stem = file.substr(0, file.size() - ending.size());
    // Both the name and the version may have dashes.
    for (size_t dash = stem.find('-'); dash != std::string_view::npos;
         dash = stem.find('-', dash + 1)) {
      std::string name = fold_name(stem.substr(0, dash));
      if (!project.empty() && name != project) continue;
      if (auto version = Version::parse(stem.substr(dash + 1)))
        return std::pair(std::move(name), std::move(*version));
    }
  }
  return std::nullopt;
}

std::optional<PythonFit> PythonFit::of(const Tag& tag) {
  std::string_view digits = tag.python;
  const bool generic = consume(digits, "py");
  if ((!generic && !consume(digits, "cp")) || !parse_number(digits)) return std::nullopt;
  PythonFit fit{Kind::Pure, static_cast<uint64_t>(digits[0] - '0'),
                parse_number(digits.substr(1)).value_or(0), false};
  if (tag.abi == "none") {
    if (!generic && digits.size() > 1) fit.kind = Kind::Exact;
    return fit;
  }
  if (generic || tag.platform == "any") return std::nullopt;
  fit.free_threaded = tag.abi.ends_with('t');
  fit.kind = tag.abi == "abi3" || tag.abi == "abi3t" ? Kind::StableAbi : Kind::Exact;
  const char* flags = fit.free_threaded                                    ? "t"
                      : fit.major == 2 && !tag.platform.starts_with("win") ? "mu"
                      : fit.minor < 8                                      ? "m"
                                                                           : "";
  return fit.kind == Kind::StableAbi || tag.abi == tag.python + flags ? std::optional(fit)
                                                                      : std::nullopt;
}

bool PythonFit::allows(std::string_view version, std::string_view build) const {
  std::vector<uint64_t> numbers = release_numbers(version);
  numbers.resize(2);
  if (numbers[0] != major || (kind == Kind::Exact ? numbers[1] != minor : numbers[1] < minor))
    return false;
  const bool is_cpython = !contains(build, "pypy") && !contains(build, "graalpy");
  return kind == Kind::Pure || (is_cpython && free_threaded == glob_match("*_cp3*t", build));
}

std::string PythonFit::str() const {
  if (kind == Kind::Pure)
    return minor == 0 ? std::to_string(major) : fmt::format("{}.{} or later", major, minor);
  return fmt::format("{}.{}{}{}", major, minor, free_threaded ? "t" : "",
                     kind == Kind::Exact ? "" : "+");
}

std::optional<uint64_t> platform_rank(std::string_view tag, const Target& target) {
  if (tag == "any") return 0;
  if (tag == target.platform.wheel_tag) return 1;
  const std::string processor = "_" + target.platform.processor;
  if (target.platform.is_windows() || !consume(tag, "manylinux") || !tag.ends_with(processor))
    return std::nullopt;
  tag.remove_suffix(processor.size());
  const std::optional<uint64_t> minor = tag == "1"      ? 5
                                        : tag == "2010" ? 12
                                        : tag == "2014" ? 17
                                                        : parse_number(cut(tag, "_2_").second);
  return minor && std::vector<uint64_t>{2, *minor} <= release_numbers(target.glibc) ? minor
                                                                                    : std::nullopt;
}

std::string platform_in_words(const Target& target) {
  return target.platform.title +
         (target.platform.is_windows() ? "" : " with glibc " + target.glibc);
}

}  // namespace tfprov::pypi
