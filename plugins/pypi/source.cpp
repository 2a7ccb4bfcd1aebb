#include "plugins/pypi/source.hpp"

#include <set>

#include <fmt/core.h>

#include "cache/url.hpp"
#include "plugins/pypi/build_variables.hpp"
#include "plugins/pypi/dates.hpp"
#include "plugins/pypi/details.hpp"
#include "plugins/pypi/labels.hpp"
#include "plugins/pypi/selector.hpp"
#include "plugins/pypi/toolchains.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

class PypiSource final : public Source {
 public:
  PypiSource(const Request& request, Progress& progress, Projects& projects,
             const SourceQuery& query)
      : request_(request),
        progress_(progress),
        projects_(projects),
        query_(query),
        selector_(request.target) {
    if (is_for_build()) {
      for (const std::string& line : *query.build_requirements) {
        if (auto requirement = Requirement::parse(line, Requirement::Author::Publisher)) {
          entries_.push_back({std::move(*requirement), std::nullopt, {"its build"}});
        }
      }
      return;
    }
    for (const Written& written : settings_of(request.manifest).entries) {
      Entry& entry = entries_.emplace_back(Entry::parse(written, request.manifest.folder()));
      if (!entry.direct || !selector_.conditions(entry.requirement, "")) continue;
      Release release = projects.direct_release(entry, query.pins);
      entry.requirement.name = release.project;
      if (!direct_.emplace(release.project, release).second) {
        fail_at(entry.where,
                fmt::format("{} is given twice as a file, folder or URL", release.project),
                "keep one");
      }
    }
  }

  std::vector<Want> wants() override {
    std::vector<Want> result;
    // A name that the manifest gives as a file or folder may be private, so no index is asked for
    // it.
    for (const auto& entry : direct_) projects_.look_ahead().leave_out(entry.first);
    for (const LockedPackage& pin : query_.pins) {
      if (pin.source == kSource && pin.origin.empty()) projects_.look_ahead().page(pin.name);
    }
    for (const Entry& entry : entries_) {
      const std::optional<std::vector<Selection>> when =
          selector_.conditions(entry.requirement, "");
      if (!when) continue;
      if (when->empty())
        projects_.look_ahead().project(entry.requirement.name, entry.requirement.versions);
      if (!when->empty()) result.push_back({{when->at(0).package, "python"}, entry.where});
      for (Selection& selection : selector_.needs(entry.requirement))
        result.push_back({std::move(selection), entry.where, *when});
    }
    return result;
  }

  std::optional<Selection> parse_override(const std::string& text) override {
    const std::optional<Requirement> requirement =
        Requirement::parse(text, Requirement::Author::User);
    if (!requirement || !requirement->url.empty() || requirement->marker) return std::nullopt;
    return selector_.needs(*requirement)[0];
  }

  void prefetch_listing(const std::string& name) override {
    if (has(name, '[') || direct_.contains(name)) return;
    projects_.look_ahead().project(name, {});
    for (const std::string& provider : conda_names(name))
      query_.universe.prefetch({"conda", provider});
  }

  Listing list(const std::string& name) override {
    if (has(name, '[')) {
      const auto [project, extra] = cut(name, "[");
      return {.candidates = {{""}},
              .feature = Feature{std::string(project), std::string(cut(extra, "]").first)}};
    }
    Releases found = direct_.contains(name)
                         ? Releases{{direct_.at(name)}, "the manifest points at that one"}
                         : from_index(name);
    Listing listing{.note = std::move(found.note)};
    Offers& offers = offers_[name];
    for (Release& release : found.list) {
      const bool unknown = release.direct && projects_.metadata(release).version.empty();
      using Form = Candidate::Form;
      listing.candidates.push_back(
          {.version = unknown ? "" : release.version.str(),
           .build = release.file.name,
           .prerelease = release.version.is_prerelease(),
           .released = release.released || !is_for_build()
                           ? release.released
                           : parse_day(request_.catalog.month_of(name, release.version.str())),
           .tier = release.tier,
           .form = release.needs_compiler ? Form::SourceToCompile
                   : release.is_source()  ? Form::Source
                                          : Form::Built,
           .is_withdrawn = release.file.yanked});
      offers.emplace_back(std::move(release));
    }
    add_conda_providers(name, offers, listing);
    add_python_rules(offers, listing);
    return listing;
  }

  void prefetch_dependencies(const std::string& name, size_t candidate) override {
    if (const Release* release = release_of(name, candidate))
      projects_.look_ahead().metadata(release->file);
  }

  std::vector<Rule> dependencies(const std::string& name, size_t candidate) override {
    const Release* release = release_of(name, candidate);
    if (release == nullptr)
      return has(name, '[') ? rules_of_alias_extras(name) : asks_for_extras(name, candidate);
    Metadata metadata;
    std::vector<Rule> rules;
    try {
      metadata = projects_.metadata(*release);
    } catch (const Error& error) {
      // A file that cannot be read leaves others to try; a failed download must not pick one.
      if (error.code() != ErrorCode::Other) throw;
      rules.push_back({.kind = Rule::Kind::Unusable, .reason = error.diagnostic().cause});
    }

    const MetadataByPython corrected =
        rules.empty() ? projects_.corrections(*release, query_.earlier) : MetadataByPython();
    Strings pythons;
    for (const auto& [python, own] : corrected) {
      pythons.push_back(python);
      add_rules(name, own, select_pythons({python}, true), rules);
    }
    add_rules(name, metadata,
              pythons.empty() ? std::nullopt : std::optional(select_pythons(pythons, false)),
              rules);
    if (metadata.contents && !is_for_build()) add_runtime_rules(name, *metadata.contents, rules);
    for (Rule& rule : rules)
      rule.subject = CandidateSet::only(listing_of(name).candidates.size(), candidate);
    if (metadata.dependencies && !release->is_source()) cover_sources(name, *release, rules);
    return rules;
  }

  void note_choice(const std::map<PackageKey, size_t>& chosen) override {
    if (const auto python = chosen.find(python_package()); python != chosen.end())
      python_ =
          minor_version(query_.universe.listing(python->first).candidates[python->second].version);
  }

  std::optional<LockedPackage> lock(const std::string& name, size_t candidate) override {
    const Release* release = release_of(name, candidate);
    if (release == nullptr) return std::nullopt;
    if (release->file.yanked)
      progress_.warn(fmt::format("{} has been yanked by its publisher", release->file.name));
    const MetadataByPython corrected = projects_.corrections(*release, query_.earlier);
    LockedPackage package =
        projects_.locked(*release, corrected.contains(python_) ? corrected.at(python_)
                                                               : projects_.metadata(*release));
    notes_.append_range(projects_.repairs(*release));
    if (release->tier >= kOversizedTier) notes_.push_back(note_on_oversized(*release));
    dates_.note_choice(*release);
    const auto is_this = [&](const Entry& entry) { return entry.requirement.name == name; };
    if (!is_for_build() && std::ranges::any_of(entries_, is_this))
      package.details.set(kRequested, true);
    if (package.from_source) sources_.push_back(package);
    return package;
  }

  Strings notes() override {
    Strings all = notes_;
    if (const std::optional<std::string> note = dates_.note()) all.push_back(*note);
    for (const BuildSettings& entry : settings_of(request_.manifest).builds) {
      // One with no version has a name that only its build can tell.
      const auto may_be_meant = [&](const LockedPackage& package) {
        return package.version.empty() || is_named_by(entry, request_.manifest, package);
      };
      if (entry.package != "*" && std::ranges::none_of(sources_, may_be_meant))
        all.push_back(fmt::format("`build` names {}, but the stack has no such package from source",
                                  entry.package));
    }
    return all;
  }

 private:
  /// For each candidate of a project, its file. Empty for one that stands for a conda package.
  using Offers = std::vector<std::optional<Release>>;

  bool is_for_build() const { return query_.build_requirements != nullptr; }

  const Listing& listing_of(const std::string& name) const {
    return query_.universe.listing({kSource, name});
  }

  const Release* release_of(const std::string& name, size_t candidate) const {
    const auto found = offers_.find(name);
    return found != offers_.end() && found->second[candidate] ? &found->second[candidate].value()
                                                              : nullptr;
  }

  /// A release's source asks for what its wheel does, so a conflict rules both out, and the source
  /// is never fetched to find that again. Only a wheel for any Python 3 speaks for every Python:
  /// another's needs merely limit the source, and rule it out where the wheel itself would run.
  void cover_sources(const std::string& name, const Release& wheel, std::vector<Rule>& rules) {
    const Offers& offers = offers_.at(name);
    CandidateSet sources(offers.size());
    for (size_t i = 0; i < offers.size(); ++i) {
      if (offers[i] && offers[i].value().is_source() && offers[i].value().version == wheel.version)
        sources.add(i);
    }
    if (sources.empty()) return;
    const bool speaks_for_all = std::ranges::any_of(wheel.fits, [](const PythonFit& fit) {
      return fit.kind == PythonFit::Kind::Pure && fit.major == 3 && fit.minor == 0;
    });
    std::vector<Rule> more;
    for (Rule& rule : rules) {
      if (rule.kind != Rule::Kind::Needs || rule.then.package == python_package()) continue;
      if (speaks_for_all) {
        rule.subject = rule.subject.value() | sources;
      } else {
        Rule& limit = more.emplace_back(rule);
        limit.subject = sources;
        limit.kind = Rule::Kind::Limits;
      }
    }
    rules.append_range(std::move(more));
    if (!speaks_for_all && !wheel.file.yanked)
      rules.push_back({.subject = sources,
                       .when = {selector_.python_for(wheel.fits)},
                       .kind = Rule::Kind::Unusable,
                       .structural = true});
  }

  std::string note_on_oversized(const Release& release) {
    const bool is_pinned =
        std::ranges::contains(query_.pins, release.file.name, &LockedPackage::file);
    const auto& unanswered = projects_.index().files(release.project).unanswered;
    return fmt::format(
        "{} {} is the build for GPUs, which is far larger than one for the CPU: {}",
        release.project, release.version.str(),
        is_pinned ? fmt::format("the lock has it, and `tfprov lock --update {}` looks for another",
                                release.project)
        : unanswered.empty()
            ? "neither its maker nor conda has one that fits"
            : fmt::format("conda has none that fits, and its maker's site has not answered ({})",
                          unanswered.begin()->second.cause));
  }

  Releases from_index(const std::string& name) {
    const Manifest& manifest = request_.manifest;
    const auto asks = [&](const std::function<bool(const Specifiers&)>& test) {
      return std::ranges::any_of(entries_, [&](const Entry& e) {
        return e.requirement.name == name && test(e.requirement.versions);
      });
    };
    const ProjectFiles& known = projects_.index().files(name);
    const auto pin = std::ranges::find_if(query_.pins, [&](const LockedPackage& package) {
      return package.source == kSource && package.name == name;
    });
    // A site that is down for a moment must not change what is locked.
    if (pin != query_.pins.end() && known.unanswered.contains(pin->details.get(kPage)))
      throw Error(known.unanswered.at(pin->details.get(kPage)));
    // The tools that install and build are today's, whatever day the libraries are of.
    const bool is_tool = is_for_build() || name == "pip";
    Releases found =
        choose_releases(name, known.files, request_.target,
                        {.prereleases = (settings_of(manifest).prereleases && !is_tool) ||
                                        asks(&Specifiers::names_prerelease),
                         .sources_last = is_for_build(),
                         .is_too_new = [&](const IndexFile& file, const Version& version) {
                           return !is_tool && dates_.is_too_new(name, file, version);
                         }});
    if (!known.note.empty()) found.note += (found.note.empty() ? "" : "; ") + known.note;
    for (Release& release : found.list) {
      // Where the index has no SHA-256, the lock's says which file this is.
      if (pin != query_.pins.end() && pin->file == release.file.name &&
          release.file.checksum.algorithm != "sha256" && !local_path(release.file.url()))
        release.file.checksum = {"sha256", pin->sha256};
      const CpuFit fit = cpu_fit(request_, name, release.version.str());
      release.tier += fit == CpuFit::Oversized ? kOversizedTier
                      : fit == CpuFit::Chosen  ? kChosenGpuBuildTier
                                               : 0;
    }
    std::ranges::stable_sort(found.list, {}, &Release::tier);
    return found;
  }

  /// The conda packages that might install a project.
  std::set<std::string> conda_names(const std::string& project) const {
    if (is_for_build()) return {};
    std::set<std::string> names{project, replace_all(project, "-", "_"),
                                replace_all(project, "-", "."), "python-" + project};
    for (const auto* table : python::provides_tables(request_)) {
      for (const auto& entry : *table) {
        if (std::ranges::contains(entry.second, project, fold_name)) names.insert(entry.first);
      }
    }
    return names;
  }

  /// They come after the index's files, so they are taken only when conda installs them anyway or
  /// no file fits. But they come before a build for GPUs that the target has no use for.
  void add_conda_providers(const std::string& project, Offers& offers, Listing& listing) {
    const auto first =
        std::ranges::lower_bound(listing.candidates, kCondaTier + 1, {}, &Candidate::tier) -
        listing.candidates.begin();
    std::vector<Candidate> aliases;
    const auto provides = [project](const Candidate& candidate) {
      return has(candidate.provides, project);
    };
    std::vector<Selection> providers;
    for (const std::string& name : conda_names(project)) {
      std::set<std::string> seen;
      for (const Candidate& candidate : query_.universe.listing({"conda", name}).candidates) {
        if (provides(candidate) && seen.insert(candidate.version).second &&
            !direct_.contains(project)) {
          aliases.push_back(
              {.version = candidate.version, .build = name, .is_alias = true, .tier = kCondaTier});
        }
      }
      if (!seen.empty())
        providers.push_back({{"conda", name}, "conda's " + name, provides, "provides " + project});
    }
    listing.candidates.insert_range(listing.candidates.begin() + first, aliases);
    offers.insert(offers.begin() + first, aliases.size(), std::nullopt);
    const size_t count = listing.candidates.size();
    CandidateSet own(count);
    for (size_t i = 0; i < count; ++i) {
      if (offers[i]) own.add(i);
    }
    for (const Selection& provider : providers) {
      listing.rules.push_back({.subject = own,
                               .when = {provider},
                               .kind = Rule::Kind::Unusable,
                               .reason = "that would install it twice"});
    }
    for (size_t i = 0; i < count; ++i) {
      if (offers[i]) continue;
      const Candidate& alias = listing.candidates[i];
      const auto accepts = [provides, version = alias.version](const Candidate& c) {
        return c.version == version && provides(c);
      };
      listing.rules.push_back(
          {.subject = CandidateSet::only(count, i),
           .then = {{"conda", alias.build}, alias.version, accepts, "provides " + project},
           .structural = true});
    }
  }

  void add_python_rules(const Offers& offers, Listing& listing) {
    const size_t count = listing.candidates.size();
    if (!is_for_build()) {
      listing.rules.push_back({.subject = CandidateSet::present(count),
                               .then = {{kStackSource, "python"}, "python"},
                               .structural = true});
    }
    std::map<std::string, size_t> rule_of;  // One rule covers all files with the same demand.
    const auto add = [&](const std::string& demand, size_t candidate,
                         const std::function<std::optional<Selection>()>& select) {
      if (!rule_of.contains(demand)) {
        std::optional<Selection> python = select();
        if (!python) return;
        rule_of[demand] = listing.rules.size();
        listing.rules.push_back({.subject = CandidateSet(count), .then = std::move(*python)});
      }
      listing.rules[rule_of[demand]].subject.value().add(candidate);
    };
    for (size_t i = 0; i < offers.size(); ++i) {
      if (!offers[i]) continue;
      const Release& release = offers[i].value();
      add("requires " + release.file.requires_python, i,
          [&] { return selector_.python_for(release.file.requires_python); });
      if (release.is_source()) continue;
      Selection python = selector_.python_for(release.fits);
      add("tag " + python.text, i, [&] { return std::move(python); });
    }
  }

  /// The Pythons that are of these minor versions, or else those that are not.
  static Selection select_pythons(const Strings& minors, bool among) {
    return {python_package(),
            fmt::format("python {}{}", among ? "" : "other than ", join(minors, ", ")),
            [minors, among](const Candidate& c) {
              return has(minors, minor_version(c.version)) == among;
            },
            "minor"};
  }

  void add_rules(const std::string& project, const Metadata& metadata,
                 const std::optional<Selection>& condition, std::vector<Rule>& rules) {
    const size_t first = rules.size();
    if (const auto python = selector_.python_for(metadata.requires_python))
      rules.push_back({.then = *python});
    for (const std::string& text : metadata.dependencies.value_or(Strings()))
      add_requirement(project, text, true, rules);
    for (size_t i = first; condition && i < rules.size(); ++i) rules[i].when.push_back(*condition);
  }

  /// Binaries need what they are compiled against, which their metadata seldom says.
  void add_runtime_rules(const std::string& project, const SourceContents& contents,
                         std::vector<Rule>& rules) const {
    for (const PackageKey& package : runtime_packages(request_, contents)) {
      if (package.name != project && !query_.universe.listing(package).candidates.empty())
        rules.push_back({.then = {package, package.name}, .reason = "it is compiled against that"});
    }
  }

  /// Adds the rules for one line of a project's metadata.
  void add_requirement(const std::string& project, const std::string& text, bool unconditional_too,
                       std::vector<Rule>& rules) {
    const std::optional<Requirement> requirement =
        Requirement::parse(text, Requirement::Author::Publisher);
    // Even a line that cannot be read must not stop those who do not ask for its extra.
    const Requirement known =
        requirement.value_or(Requirement{.marker = Marker::parse(cut(text, ";").second)});
    Strings extras = known.marker ? known.marker->extras() : Strings();
    if (unconditional_too) extras.emplace_back();
    for (const std::string& extra : extras) {
      std::optional<std::vector<Selection>> when = selector_.conditions(known, extra);
      if (!when) continue;
      if (!extra.empty()) when->insert(when->begin(), select_extra(project, extra));
      if (!requirement) {
        rules.push_back({.when = *when,
                         .kind = Rule::Kind::Unusable,
                         .reason = fmt::format("its dependency `{}` cannot be read", text)});
      } else if (!known.url.empty() && !direct_.contains(known.name)) {
        rules.push_back(
            {.when = *when,
             .kind = Rule::Kind::Unusable,
             .reason = fmt::format("it needs {} from a URL, which the manifest must list itself",
                                   known.name)});
      } else {
        for (Selection& then : selector_.needs(known)) {
          const bool is_extra = has(then.package.name, '[');
          rules.push_back({.when = *when, .then = std::move(then), .structural = is_extra});
        }
      }
    }
  }

  /// conda's packages have no extras, so those come from the wheel of the same version. That is
  /// read only if an extra is asked for, through a further package `name[]version`.
  std::vector<Rule> asks_for_extras(const std::string& name, size_t candidate) const {
    const std::vector<Candidate>& candidates = listing_of(name).candidates;
    const std::string extras = fmt::format("{}[]{}", name, candidates[candidate].version);
    return {{.subject = CandidateSet::only(candidates.size(), candidate),
             .when = {select_extra(name, "")},
             .then = {{kSource, extras}, name},
             .structural = true}};
  }

  /// Every `name[extra]` needs `name[]`, which stands for "some extra is asked for".
  std::vector<Rule> rules_of_alias_extras(const std::string& name) {
    const std::string project(cut(name, "[").first);
    const std::optional<Version> version = Version::parse(cut(name, "]").second);
    std::vector<Rule> rules;
    if (!contains(name, "[]"))
      rules.push_back({.then = select_extra(project, ""), .structural = true});
    const Offers& offers = offers_[project];
    const auto twin = std::ranges::find_if(
        offers, [&](const auto& offer) { return offer && offer->version == version; });
    if (twin != offers.end()) {
      for (const std::string& text :
           projects_.metadata(twin->value()).dependencies.value_or(Strings()))
        add_requirement(project, text, false, rules);
    } else if (version) {
      progress_.warn(
          fmt::format("the index has no {} {}, so the extras of conda's package are unknown",
                      project, version->str()));
    }
    for (Rule& rule : rules) rule.subject = CandidateSet::present(1);
    return rules;
  }

  const Request& request_;
  Progress& progress_;
  Projects& projects_;
  SourceQuery query_;
  Selector selector_;
  Dates dates_{request_};
  Strings notes_;
  std::vector<LockedPackage> sources_;  // Those that it has locked.
  std::string python_;                  // The minor version that was chosen.
  std::vector<Entry> entries_;
  std::map<std::string, Release> direct_;
  std::map<std::string, Offers> offers_;
};

}  // namespace

std::unique_ptr<Source> make_source(const Request& request, Progress& progress, Projects& projects,
                                    const SourceQuery& query) {
  return std::make_unique<PypiSource>(request, progress, projects, query);
}

}  // namespace tfprov::pypi
