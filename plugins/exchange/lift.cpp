#include "plugins/exchange/lift.hpp"

#include <fmt/format.h>

#include "base/process.hpp"
#include "plugins/conda/spec.hpp"
#include "plugins/exchange/import_facts.hpp"
#include "plugins/pypi/requirement.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::exchange {
namespace {

/// A package that the project names, in either syntax.
struct Item {
  bool is_conda;
  std::string text;
  std::string name{};      // Empty if it must stay as it is: it has a place or a marker.
  std::string versions{};  // As PEP 440 has them.
  std::string channel{};
};

/// conda's `=1.2` is every 1.2.x.
std::string versions_of_spec(std::string_view spec) {
  std::string_view rest = trim(cut(spec, "[").first);
  consume_while(rest, [](char c) { return is_word({&c, 1}, "-_."); });
  rest = trim(rest);
  const bool is_exact = consume(rest, "==");
  if (rest.empty() || has(std::string_view("<>!~"), rest[0])) return replace_all(rest, " ", "");
  rest = trim(rest, "= ");
  const std::string_view version = trim(rest.substr(0, rest.find_first_of("= ")), ".*");
  return version.empty() ? ""
                         : fmt::format("=={}{}", version,
                                       is_exact || release_numbers(version).size() > 2 ? "" : ".*");
}

Item conda_item(const std::string& text) {
  const conda::MatchSpec spec = conda::MatchSpec::parse(text).value_or(conda::MatchSpec{});
  const std::string own(contains(text, "::") ? cut(text, "::").second : text);
  return {true, own, own.starts_with('_') ? spec.name : fold_name(spec.name), versions_of_spec(own),
          spec.channel};
}

Item pip_item(const std::string& text) {
  const auto requirement = pypi::Requirement::parse(text, pypi::Requirement::Author::User);
  if (!requirement || requirement->marker || !requirement->url.empty()) return {false, text};
  return {false, text, requirement->name, replace_all(requirement->versions_text, " ", "")};
}

/// As `stack` writes them, where a bound covers all that starts with it. `parts` is how many
/// numbers of a pin are kept. Empty if they cannot be said that way.
std::optional<std::string> stack_versions(const std::string& versions, size_t parts) {
  Strings bounds;
  for (std::string_view clause : words(cut(versions, "+").first, ",")) {
    const std::string sign(
        consume_while(clause, [](char c) { return has(std::string_view("<>=!~"), c); }));
    std::vector<uint64_t> numbers = release_numbers(clause);
    if (numbers.empty() || clause.find_first_not_of("0123456789.*") != std::string_view::npos)
      return std::nullopt;
    if (sign == "~=") bounds.push_back(fmt::format(">={}", clause));
    if (sign == "~=" && numbers.size() > 1) numbers.pop_back();
    if (sign != "~=" && sign != ">=" && sign != "<" && !clause.ends_with('*'))
      numbers.resize(std::max<size_t>(numbers.size(), 3));
    const bool is_pin = sign.starts_with("==") || sign == "~=";
    if (is_pin) numbers.resize(std::min(numbers.size(), parts));
    bounds.push_back(fmt::format("{}{}", is_pin ? "" : sign, fmt::join(numbers, ".")));
  }
  return bounds.empty() ? "*" : join(bounds, ",");
}

/// 11.7 for a text with `cu117` in it.
std::string cuda_named_in(std::string_view text, std::string_view mark) {
  std::string_view rest = cut(text, mark).second;
  const std::string_view digits = consume_while(rest, is_digit);
  return digits.size() < 2
             ? ""
             : fmt::format("{}.{}", digits.substr(0, digits.size() - 1), digits.back());
}

class Lifter {
 public:
  Lifter(Project project, const Compatibility& compatibility, Path folder)
      : project_(std::move(project)), compatibility_(compatibility), folder_(std::move(folder)) {
    draft_ = {
        .heading = "Made by `tfprov init` from " + project_.files.at(0).filename().string() + ".",
        .name = is_stack_name(project_.name) && project_.name != "base" ? project_.name : "",
        .prereleases = project_.prereleases,
        .notes = project_.notes};
    // pip's come first: it ran last, so its versions were those in use.
    for (const std::string& text : project_.pip)
      items_.push_back(under_its_real_name(pip_item(text)));
    for (const std::string& text : project_.conda) items_.push_back(conda_item(text));
  }

  Draft run(const std::string& as_of) {
    apply_constraints();
    const auto is_listed = [&](const char* name) {
      return std::ranges::contains(items_, name, &Item::name);
    };
    is_export_ = is_listed("ca-certificates") || is_listed("openssl") || is_listed("vc");
    draft_.without_gpu = is_listed("cpuonly");
    take_sources();
    for (const auto& [product, patterns] : facts_.lifted) lift(product, patterns);
    for (const Item& item : items_) keep(item);
    date(as_of);
    for (const auto& [reason, names] : changed_)
      draft_.notes.push_back(fmt::format("{}: {}", reason, join(names, ", ")));
    leave_out_credentials();
    return std::move(draft_);
  }

 private:
  /// People list `sklearn` or `cv2`, which are modules. A version of such a name means nothing.
  Item under_its_real_name(const Item& item) {
    const auto& modules = compatibility_.catalog.sections.get<python::ModuleFacts>();
    for (const std::string& module : modules.not_projects) {
      const auto project = modules.projects.find(module);
      if (fold_name(module) != item.name || project == modules.projects.end()) continue;
      changed_["named by their projects, and not by their modules"].push_back(
          fmt::format("{} for {}", project->second, item.name));
      return pip_item(project->second);
    }
    return item;
  }

  /// The manifest is meant to be committed.
  void leave_out_credentials() {
    Strings cleaned;
    for (Strings* list :
         {&draft_.conda, &draft_.pip, &draft_.overrides, &draft_.channels, &draft_.indexes}) {
      for (std::string& entry : *list) {
        if (std::string clean = without_credentials(entry); clean != entry)
          cleaned.push_back(entry = std::move(clean));
      }
    }
    for (std::string& note : draft_.notes) note = redact(note);
    for (auto& product : draft_.stack) product.second.comment = redact(product.second.comment);
    for (const std::string& entry : cleaned) draft_.notes.push_back(credentials_note(entry));
  }

  void apply_constraints() {
    for (const std::string& text : project_.constraints) {
      const Item bound = pip_item(text);
      const auto item = std::ranges::find(items_, bound.name, &Item::name);
      if (bound.name.empty() || item == items_.end() || item->is_conda) {
        draft_.overrides.push_back(text);
        changed_
            ["constraints on packages that it does not list are under `overrides`, which is "
             "stricter"]
                .push_back(text);
      } else if (!bound.versions.empty()) {
        *item = pip_item(item->text + (item->versions.empty() ? "" : ",") + bound.versions);
      }
    }
  }

  bool is_known_site(const std::string& url) {
    if (std::ranges::none_of(compatibility_.catalog.sites,
                             [&](const auto& site) { return url.starts_with(site.second); }))
      return false;
    if (std::string cuda = cuda_named_in(url, "/cu"); !cuda.empty()) index_cuda_ = std::move(cuda);
    draft_.without_gpu = draft_.without_gpu || trim(url, "/").ends_with("/cpu");
    changed_["not needed, since the catalog knows these indexes"].push_back(url);
    return true;
  }

  void take_sources() {
    for (const std::string& url : project_.extra_indexes) {
      if (!is_known_site(url) && !has(draft_.indexes, relative(url)))
        draft_.indexes.push_back(relative(url));
    }
    if (!project_.index.empty() && !is_known_site(project_.index)) {
      draft_.indexes.push_back(relative(project_.index));
    } else if (!draft_.indexes.empty()) {
      draft_.indexes.emplace_back("default");
    }
    for (const std::string& url : project_.link_pages) {
      if (!is_known_site(url))
        changed_["--find-links is left out; name the wheels that come from there under `pip`"]
            .push_back(url);
    }
    Strings channels = project_.channels;
    for (const Item& item : items_) channels.push_back(item.channel);
    channels.emplace_back("conda-forge");
    for (const std::string& channel : channels) {
      if (glob_match_any(facts_.channels, channel) && !has(changed_[kReplaced], channel))
        changed_[kReplaced].push_back(channel);
      if (!glob_match_any(facts_.channels, channel) && !channel.empty() &&
          !has(draft_.channels, channel))
        draft_.channels.push_back(channel);
    }
    if (draft_.channels.size() == 1) draft_.channels.clear();
  }

  void lift(const std::string& product, const Strings& patterns) {
    const bool is_loose = has(facts_.minor_only, product);
    std::optional<Draft::Entry> entry;
    if (product == "cuda" && !label_cuda_.empty())
      entry = {label_cuda_, "From the framework's build."};
    for (const std::string& pattern : patterns) {
      std::erase_if(items_, [&](const Item& item) {
        if (!glob_match(pattern, item.name)) return false;
        const std::optional<std::string> versions = stack_versions(item.versions, is_loose ? 2 : 3);
        if (std::string cuda = cuda_named_in(item.versions, "+cu"); !cuda.empty())
          label_cuda_ = std::move(cuda);
        draft_.without_gpu = draft_.without_gpu || item.versions.ends_with("+cpu");
        if (!entry || entry->value == "*") {
          if (entry) changed_[kSaid].push_back(entry->comment.substr(4));
          entry = {versions.value_or("*"), "Was " + item.text};
        } else {
          changed_[kSaid].push_back(item.text);
        }
        // A version that `stack` cannot say stays where it was, and so do the wheels of NVIDIA's.
        return is_loose ? !item.name.starts_with("nvidia-") : versions.has_value();
      });
    }
    if (product == "cuda" && (!entry || entry->value == "*") && !index_cuda_.empty())
      entry = {index_cuda_, "From the address of an index."};
    const Product* known = compatibility_.catalog.product(product);
    if (entry && !(draft_.without_gpu && known != nullptr && known->selects_gpu))
      draft_.stack.emplace_back(product, *entry);
  }

  /// Python's name for the one platform that has it.
  std::string platform_of(const std::string& name) const {
    for (const auto& [platform, patterns] : facts_.only_on) {
      if (glob_match_any(patterns, name)) return platform;
    }
    return "";
  }

  void keep(const Item& item) {
    if (item.name.empty()) return draft_.pip.push_back(relative(item.text));
    const std::string platform = platform_of(item.name);
    const char* reason = nullptr;
    if (item.is_conda && has(pip_names_, item.name))
      reason = "left out of `conda`, since `pip` has them";
    if (item.is_conda && is_export_ && glob_match_any(facts_.runtime, item.name) &&
        !glob_match_any(facts_.not_runtime, item.name))
      reason = "left to the packages that need them";
    if (item.is_conda && !platform.empty() &&
        (is_export_ ||
         platform != (compatibility_.target.platform.is_windows() ? "win32" : "linux")))
      reason = "left out, as packages of one platform";
    if (item.is_conda && glob_match_any(facts_.derived, item.name))
      reason = "left to `stack`; for a compiler, give `cuda` the component `nvcc`";
    if (!item.is_conda && glob_match_any(facts_.leftovers, item.name))
      reason = "left out, since they are not of the project";
    if (reason != nullptr) return changed_[reason].push_back(item.name);

    if (!item.is_conda) {
      pip_names_.push_back(item.name);
      if (!platform.empty()) changed_["marked as being for one platform"].push_back(item.name);
      return draft_.pip.push_back(
          platform.empty() ? item.text
                           : fmt::format("{}; sys_platform == '{}'", item.text, platform));
    }
    if (glob_match_any(facts_.as_wheels, item.name) &&
        pip_item(item.name + item.versions).name == item.name) {
      changed_["moved from `conda` to `pip`, where the framework comes from"].push_back(item.name);
      return draft_.pip.push_back(item.name + item.versions);
    }
    const std::vector<std::string_view> parts = split(item.text, '=');
    const bool has_build =
        parts.size() == 3 && !parts[1].empty() && is_word(parts[0], "-_.") && !has(parts[2], '*');
    const std::string note =
        "build strings are left out, since they are of one channel and platform";
    if (has_build && !has(draft_.notes, note)) draft_.notes.push_back(note);
    const std::string spec = has_build ? fmt::format("{}={}", parts[0], parts[1]) : item.text;
    draft_.conda.push_back(item.channel.empty() || glob_match_any(facts_.channels, item.channel)
                               ? spec
                               : item.channel + "::" + spec);
  }

  /// An entry or index with its path, if it is one, as the manifest's folder sees it.
  std::string relative(std::string_view text) const {
    const std::string flag = consume(text, "-e ") ? "-e " : "";
    const std::string_view place = cut(cut(text, "; ").first, "[").first;
    const std::string path =
        Path(place).is_absolute() ? Path(place).lexically_relative(folder_).generic_string() : "";
    if (path.empty()) return flag + std::string(text);
    return fmt::format("{}{}{}{}", flag, path.starts_with('.') ? "" : "./", path,
                       text.substr(place.size()));
  }

  /// Empty unless git knows the files as they are.
  std::string last_commit() const {
    const auto git = [&](Strings arguments) {
      arguments.insert(arguments.begin(),
                       {"git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-C",
                        project_.files[0].parent_path().string()});
      const Outcome outcome = run_captured({std::move(arguments)});
      return outcome.succeeded() ? std::string(trim(outcome.out)) : "";
    };
    Strings log{"log", "-1", "--format=%cd", "--date=short", "--"};
    for (const Path& file : project_.files) log.push_back(file.string());
    // A shallow clone takes every file for as new as its first commit.
    return git({"rev-parse", "--is-shallow-repository"}) == "false" ? git(log) : "";
  }

  void date(const std::string& as_of) {
    draft_.as_of = {as_of.empty() ? last_commit() : as_of,
                    as_of.empty() ? "The file's last commit. Later libraries are ignored."
                                  : "Later libraries are ignored."};
    if (draft_.as_of.value.empty()) {
      draft_.notes.emplace_back(
          "git has no date for the file, so open ranges get today's versions; for those of its "
          "time, add `as_of`");
    }
    const Draft::Entry* python = draft_.find("python");
    const auto is_lifted = [&](const std::string& name) { return draft_.find(name) != nullptr; };
    if (std::ranges::any_of(facts_.decide_python, is_lifted) ||
        (python != nullptr && python->value != "*"))
      return;
    std::string newest;
    std::map<std::vector<uint64_t>, std::pair<std::string, std::string>> pythons;
    if (const auto known = compatibility_.catalog.dates.find("python");
        known != compatibility_.catalog.dates.end()) {
      for (const auto& release : known->second) pythons[release_numbers(release.first)] = release;
    }
    for (const auto& entry : pythons) {
      const auto& [version, month] = entry.second;
      if (!draft_.as_of.value.empty() && (newest.empty() || month <= draft_.as_of.value))
        newest = version;
    }
    if (!newest.empty() && python == nullptr)
      draft_.stack.insert(draft_.stack.begin(), {"python", {"<=" + newest, "Of that time."}});
  }

  static constexpr const char* kReplaced =
      "conda-forge and the frameworks' wheels stand in for these channels";
  static constexpr const char* kSaid = "`stack` also stands for";

  Project project_;
  const Compatibility& compatibility_;
  const ImportFacts& facts_ = compatibility_.catalog.sections.get<ImportFacts>();
  Path folder_;
  Draft draft_;
  std::vector<Item> items_;
  Strings pip_names_;
  std::map<std::string, Strings> changed_;  // By what was done to them.
  std::string label_cuda_;
  std::string index_cuda_;
  bool is_export_ = false;
};

}  // namespace

Draft lift(Project project, const Compatibility& compatibility, const Path& folder,
           const std::string& as_of) {
  if (project.pip.empty() && project.conda.empty())
    fail_at({project.files.at(0).string()}, "it names no package",
            "give the file that lists the project's dependencies");
  return Lifter(std::move(project), compatibility, folder).run(as_of);
}

Draft starter(const Compatibility& compatibility) {
  const std::string framework = compatibility.catalog.sections.get<ImportFacts>().starter;
  const Build* newest = nullptr;
  for (const Build& build : compatibility.catalog.builds) {
    if (build.product == framework && build.platforms.includes(compatibility.target.platform) &&
        compatibility.objections(build).empty())
      newest = &build;
  }
  return {.heading =
              fmt::format("Made by `tfprov init`; {}. `tfprov search` lists the other frameworks.",
                          compatibility.target.reason),
          .stack = {{framework,
                     {newest != nullptr ? newest->versions.text() : "*",
                      "CUDA and Python are derived."}}},
          .notes = {"`tfprov add STACK NAME` adds a library"}};
}

}  // namespace tfprov::exchange
