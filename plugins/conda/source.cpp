#include "plugins/conda/source.hpp"

#include <chrono>
#include <unordered_map>

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "plugins/conda/package.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::conda {
namespace {

bool is_virtual(std::string_view name) {
  return name.starts_with("__");
}

/// What the target is, as a package with one candidate.
std::optional<Candidate> virtual_package(const Target& target, const std::string& name) {
  const auto overridable = [](const char* variable, const std::string& version) {
    const std::string chosen = environment_variable(variable).value_or(version);
    return chosen.empty() ? std::nullopt : std::optional(Candidate{chosen, "0"});
  };
  if (name == "__unix" && !target.platform.is_windows()) return Candidate{"0", "0"};
  if (name == "__win" && target.platform.is_windows())
    return overridable("CONDA_OVERRIDE_WIN", "10");
  // The baseline processor, so that a lock suits every machine of a lab.
  if (name == "__archspec") return Candidate{"1", target.platform.processor};
  if (target.platform.is_windows() && name != "__cuda") return std::nullopt;
  if (name == "__linux") return overridable("CONDA_OVERRIDE_LINUX", target.kernel);
  if (name == "__glibc") return overridable("CONDA_OVERRIDE_GLIBC", target.glibc);
  if (name != "__cuda" || !target.gpu_builds) return std::nullopt;
  // With no driver in sight, none constrains the solve.
  return overridable("CONDA_OVERRIDE_CUDA", target.driver_cuda.empty() ? "99" : target.driver_cuda);
}

bool target_meets(const Target& target, const MatchSpec& spec) {
  const std::optional<Candidate> found = virtual_package(target, spec.name);
  const std::optional<Version> version = found ? Version::parse(found->version) : std::nullopt;
  return found && version && spec.matches(*version, found->build);
}

/// An extra is a package with one candidate, whose presence switches on further rules.
Selection select_conda_extra(const std::string& name, const std::string& extra) {
  const std::string feature = fmt::format("{}[{}]", name, extra);
  return {{kSource, feature}, feature};
}

constexpr uint64_t kMillisecondsInDay = 86'400'000;

uint64_t milliseconds_after(const std::string& date) {
  return static_cast<uint64_t>(parse_day(date).value_or(Day()).time_since_epoch().count() + 1) *
         kMillisecondsInDay;
}

/// A version is as old as its first build. Only Python libraries get a day: the others have exact
/// bounds from their builds.
void add_release_days(const std::vector<const Record*>& records,
                      std::vector<Candidate>& candidates) {
  if (records.empty() || !needs_python(records[0]->depends) || records[0]->name == "python_abi")
    return;
  std::unordered_map<std::string_view, uint64_t> first_build;
  for (const Record* record : records) {
    uint64_t& time =
        first_build.try_emplace(record->version.text(), record->timestamp_ms).first->second;
    time = std::min(time, record->timestamp_ms);
  }
  for (Candidate& candidate : candidates) {
    if (const uint64_t time = first_build[candidate.version]; time > 0)
      candidate.released = Day(std::chrono::days(time / kMillisecondsInDay));
  }
}

class CondaSource final : public Source {
 public:
  CondaSource(const Request& request, const Fetcher& fetcher, Progress& progress, Index& index,
              const SourceQuery& query)
      : request_(request),
        fetcher_(fetcher),
        progress_(progress),
        index_(index),
        pins_(query.pins),
        is_for_build_(query.build_requirements != nullptr) {
    for (const Written& entry : settings_of(request.manifest).entries) {
      const MatchSpec spec = read_spec(entry);
      if (!spec.channel.empty()) channels_[spec.name] = spec.channel;
    }
  }

  std::vector<Want> wants() override {
    if (is_for_build_) return {};
    std::vector<Want> result;
    for (const Written& entry : settings_of(request_.manifest).entries) {
      for (Rule& rule : rules_of(read_spec(entry), {}))
        result.push_back({std::move(rule.then), entry.where, std::move(rule.when)});
    }
    return result;
  }

  std::optional<Selection> parse_override(const std::string& text) override {
    const std::optional<MatchSpec> spec = MatchSpec::parse(text);
    return spec ? std::optional(selection(*spec)) : std::nullopt;
  }

  void prefetch_listing(const std::string& name) override {
    if (!is_virtual(name) && !has(name, '[')) index_.prefetch(name);
  }

  Listing list(const std::string& name) override {
    if (const auto [package, extra] = cut(name, "["); !extra.empty())
      return {.candidates = {{""}},
              .feature = Feature{std::string(package), std::string(cut(extra, "]").first)}};
    Listing listing{.priority = name == "python" ? Priority::Product : Priority::System};
    if (is_virtual(name)) {
      if (const auto candidate = virtual_package(request_.target, name))
        listing.candidates = {*candidate};
      listing.is_virtual = true;
      listing.note =
          name == "__cuda" ? "that is the CUDA that the target's driver runs" : "on the target";
      return listing;
    }
    std::vector<const Record*>& records = packages_[name].records;
    for (const Record& record : index_.records(name)) {
      if (channels_.contains(name) && !record.origin.starts_with(channels_[name] + "/")) continue;
      if (is_too_new(record)) {
        listing.note = "later ones are past `as_of`";
        continue;
      }
      records.push_back(&record);
      listing.candidates.push_back({.version = record.version.text(),
                                    .build = record.build,
                                    .provides = projects_of(record)});
    }
    add_release_days(records, listing.candidates);
    if (records.empty() && listing.note.empty()) listing.note = "in the conda channels";
    // Known at once, this has Python chosen before the libraries that are built for it.
    if (!records.empty() &&
        std::ranges::all_of(records, [](const Record* r) { return needs_python(r->depends); })) {
      listing.rules.push_back({.subject = CandidateSet::present(records.size()),
                               .then = {{kSource, "python"}, "python"}});
    }
    return listing;
  }

  std::vector<Rule> dependencies(const std::string& name, size_t candidate) override {
    if (!packages_.contains(name)) return {};
    Package& package = packages_.at(name);
    std::vector<Rule> rules;
    add_rules(package.records, &Record::depends, Rule::Kind::Needs, candidate, package.needing,
              rules);
    add_rules(package.records, &Record::constrains, Rule::Kind::Limits, candidate, package.limiting,
              rules);
    for (const auto& [extra, specs] : package.records[candidate]->extra_depends) {
      for (const std::string& text : specs)
        add_spec(text,
                 {.subject = CandidateSet::only(package.records.size(), candidate),
                  .when = {select_conda_extra(name, extra)}},
                 rules);
    }
    return rules;
  }

  std::optional<LockedPackage> lock(const std::string& name, size_t candidate) override {
    if (!packages_.contains(name)) return std::nullopt;
    const Record& record = *packages_.at(name).records[candidate];
    LockedPackage package{.source = kSource,
                          .name = name,
                          .version = record.version.text(),
                          .build = record.build,
                          .origin = record.origin,
                          .file = record.file,
                          .sha256 = record.checksum.hex,
                          .size = record.size,
                          .depends = record.depends,
                          .constrains = record.constrains};
    if (record.checksum.algorithm != "sha256") package.sha256 = first_checksum(record);
    if (!record.site_packages.empty()) package.details.set(kSitePackages, record.site_packages);
    return package;
  }

  Strings notes() override {
    Strings lines;
    for (const std::string& origin :
         packages_.empty() ? Strings() : index_.origins_with_newer_records())
      lines.push_back(
          origin +
          " has packages in a format that this tfprov cannot read; upgrade it to get those");
    return lines;
  }

 private:
  /// For a record with no SHA-256: the lock's, or else that of the file as it comes now.
  std::string first_checksum(const Record& record) {
    for (const LockedPackage& pin : pins_) {
      if (pin.origin == record.origin && pin.file == record.file) return pin.sha256;
    }
    if (record.checksum.hex.empty())
      progress_.warn(
          fmt::format("{} gives no checksum for {}, so the lock pins the file as it comes now",
                      record.origin, record.file));
    return fetcher_.keep(*index_.open(record.origin, record.file, ""), record.file, record.checksum)
        .sha256;
  }

  /// For each spec, the candidates that have it. One rule then covers them all.
  using Holders = std::unordered_map<std::string_view, CandidateSet>;

  struct Package {
    std::vector<const Record*> records;
    Holders needing;
    Holders limiting;
  };

  void add_rules(const std::vector<const Record*>& records, Strings Record::* specs,
                 Rule::Kind kind, size_t candidate, Holders& holders, std::vector<Rule>& rules) {
    if ((records[candidate]->*specs).empty()) return;
    for (size_t i = holders.empty() ? 0 : records.size(); i < records.size(); ++i) {
      for (const std::string& text : records[i]->*specs)
        holders.try_emplace(text, records.size()).first->second.add(i);
    }
    for (const std::string& text : records[candidate]->*specs) {
      add_spec(text, {.subject = holders.at(text), .kind = kind}, rules);
    }
  }

  /// `rule` has all but what the spec says.
  void add_spec(const std::string& text, Rule rule, std::vector<Rule>& rules) {
    if (const std::optional<MatchSpec> spec = MatchSpec::parse(text))
      return rules.append_range(rules_of(*spec, rule));
    rule.kind = Rule::Kind::Unusable;
    rule.reason = fmt::format("its dependency `{}` cannot be read", text);
    rules.push_back(std::move(rule));
  }

  /// One for the package and one for each extra, in each way that its conditions can be met.
  std::vector<Rule> rules_of(const MatchSpec& spec, const Rule& model) {
    std::vector<Rule> rules;
    const auto add = [&](const std::vector<MatchSpec>& conditions) {
      Rule rule = model;
      for (const MatchSpec& condition : conditions) {
        if (!is_virtual(condition.name)) {
          rule.when.push_back(selection(condition));
        } else if (!target_meets(request_.target, condition)) {
          return;
        }
      }
      rules.emplace_back(rule).then = selection(spec);
      if (rule.kind != Rule::Kind::Needs) return;
      rule.structural = true;
      for (const std::string& extra : spec.extras)
        rules.emplace_back(rule).then = select_conda_extra(spec.name, extra);
    };
    if (spec.when.empty()) add({});
    std::ranges::for_each(spec.when, add);
    return rules;
  }

  /// What only a record tells.
  bool record_matches(const MatchSpec& spec, const Candidate& candidate) const {
    if (!spec.build_number && spec.flags.empty()) return true;
    const auto package = packages_.find(spec.name);
    return package != packages_.end() &&
           std::ranges::any_of(package->second.records, [&](const Record* record) {
             const auto has_flag = [&](const std::string& pattern) {
               return std::ranges::any_of(record->flags, [&](const std::string& flag) {
                 return glob_match(pattern, flag);
               });
             };
             return record->build == candidate.build &&
                    record->version.text() == candidate.version &&
                    std::ranges::all_of(spec.flags, has_flag) &&
                    (!spec.build_number ||
                     spec.build_number(
                         Version::parse(std::to_string(record->build_number)).value()));
           });
  }

  Selection selection(const MatchSpec& spec) {
    if (spec.is_any()) return {{kSource, spec.name}, spec.text};
    const auto accepts = [this, spec](const Candidate& candidate) {
      const auto [known, is_new] = versions_.try_emplace(candidate.version);
      std::optional<Version>& version = known->second;
      if (is_new) version = Version::parse(candidate.version);
      return version && spec.matches(*version, candidate.build) && record_matches(spec, candidate);
    };
    return {{kSource, spec.name}, spec.text, accepts, kSource};
  }

  bool is_too_new(const Record& record) const {
    const std::optional<Written>& as_of = request_.manifest.as_of;
    if (!as_of || record.name == "python_abi" || !needs_python(record.depends)) return false;
    // Records from before 2018 have no time.
    return record.timestamp_ms == 0
               ? request_.catalog.month_of(record.name, record.version.text()) > as_of->text
               : record.timestamp_ms >= milliseconds_after(as_of->text);
  }

  /// The PyPI projects that a record installs.
  Strings projects_of(const Record& record) const {
    if (const auto named = python::provided_projects(request_, record.name)) return *named;
    Strings names =
        record.pypi_names.value_or(needs_python(record.depends) ? Strings{record.name} : Strings{});
    for (std::string& name : names) name = fold_name(name);
    return names;
  }

  const Request& request_;
  const Fetcher& fetcher_;
  Progress& progress_;
  Index& index_;
  const std::vector<LockedPackage>& pins_;
  bool is_for_build_;
  std::map<std::string, std::string> channels_;  // For names written as `channel::name`.
  std::map<std::string, Package> packages_;
  std::unordered_map<std::string, std::optional<Version>> versions_;
};

}  // namespace

MatchSpec read_spec(const Written& entry) {
  std::optional<MatchSpec> spec = MatchSpec::parse(entry.text);
  if (!spec) {
    fail_at(entry.where, fmt::format("`{}` is not a conda match spec", entry.text),
            R"(write it as numpy, numpy=1.16 or "numpy >=1.16,<2")");
  }
  return std::move(*spec);
}

std::unique_ptr<Source> make_source(const Request& request, const Fetcher& fetcher,
                                    Progress& progress, Index& index, const SourceQuery& query) {
  return std::make_unique<CondaSource>(request, fetcher, progress, index, query);
}

std::optional<std::string> machine_incompatibility(const Target& target,
                                                   const LockedPackage& package) {
  for (const Strings* specs : {&package.depends, &package.constrains}) {
    for (const std::string& text : *specs) {
      const std::optional<MatchSpec> spec =
          is_virtual(text) ? MatchSpec::parse(text) : std::nullopt;
      if (!spec) continue;
      const auto all_hold = [&](const std::vector<MatchSpec>& conditions) {
        return std::ranges::all_of(conditions,
                                   [&](const MatchSpec& one) { return target_meets(target, one); });
      };
      if (!spec->when.empty() && std::ranges::none_of(spec->when, all_hold)) continue;
      const std::optional<Candidate> found = virtual_package(target, spec->name);
      if (found ? !target_meets(target, *spec) : specs == &package.depends) {
        return fmt::format("needs {}, and the target has {}", text,
                           found ? found->version : "none");
      }
    }
  }
  return std::nullopt;
}

}  // namespace tfprov::conda
