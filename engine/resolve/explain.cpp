#include "engine/resolve/explain.hpp"

#include <set>

#include <fmt/core.h>

namespace tfprov {
namespace {

constexpr size_t kMostLines = 9;
constexpr size_t kMostTrials = 4;
constexpr size_t kLongestCondition = 40;

std::string place_of(const Want& want) {
  return want.where.line > 0 ? fmt::format("{}:{}", want.where.file, want.where.line)
                             : want.where.file;
}

std::string in_words(Strings parts, std::string_view last_word) {
  if (parts.size() < 2) return join(parts, "");
  const std::string last = std::move(parts.back());
  parts.pop_back();
  return fmt::format("{} {} {}", join(parts, ", "), last_word, last);
}

const PackageKey* speaker(const Fact& fact) {
  if (fact.owner) return &*fact.owner;
  return fact.rule.when.empty() ? nullptr : &fact.rule.when[0].package;
}

/// Whether two facts say the same of different versions, and so share a line.
bool are_alike(const Fact& a, const Fact& b) {
  if (a.want || b.want) return a.want == b.want;
  return *speaker(a) == *speaker(b) && a.rule.kind == b.rule.kind &&
         a.rule.reason == b.rule.reason && a.rule.structural == b.rule.structural &&
         a.rule.then.package == b.rule.then.package;
}

/// Drops each line that the conflict does not need. A derivation keeps whatever it met on its way.
std::vector<Fact> essential(Universe& universe, std::vector<Fact> facts) {
  constexpr size_t kMostTried = 100;
  std::vector<Fact> tried;
  for (size_t i = facts.size(); i > 0 && tried.size() < kMostTried;
       i = std::min(i - 1, facts.size())) {
    const Fact fact = facts[i - 1];
    const auto is_alike = [&](const Fact& other) { return are_alike(fact, other); };
    if (fact.rule.structural || std::ranges::any_of(tried, is_alike)) continue;
    tried.push_back(fact);
    std::vector<Fact> without = facts;
    std::erase_if(without, is_alike);
    if (!can_all_hold(universe, without)) facts = std::move(without);
  }
  return facts;
}

class Explanation {
 public:
  Explanation(Universe& universe, const Problem& problem, const std::vector<Fact>& conflict)
      : universe_(universe), problem_(problem), conflict_(conflict) {
    follow_from_wants();
  }

  std::string cause() {
    Strings lines;
    for (const Group& group : groups()) {
      std::string line = describe(group);
      if (!line.empty() && !has(lines, line)) lines.push_back(std::move(line));
    }
    if (lines.size() > kMostLines) {
      // The manifest's entries come first, and the clash itself last.
      const auto hidden = static_cast<std::ptrdiff_t>(lines.size() - kMostLines + 1);
      const auto gap = lines.erase(lines.end() - 3 - hidden, lines.end() - 3);
      lines.insert(gap, fmt::format("({} more steps)", hidden));
    }
    return join(lines, "\n");
  }

  std::string remedy(const std::function<std::string()>& for_hardware) {
    Strings changes;
    Strings involved;
    size_t trials = 0;
    for (const Fact& fact : conflict_) {
      if (!fact.want) continue;
      const Want& want = problem_.wants[*fact.want];
      if (universe_.listing(want.selection.package).candidates.empty()) {
        return fmt::format("check the spelling of {} ({}), or add a source that has it",
                           want.selection.package.name, place_of(want));
      }
      involved.push_back(fmt::format("{} ({})", want.selection.package.name, place_of(want)));
      if (!want.selection.accepts || ++trials > kMostTrials) continue;
      if (const std::optional<std::string> version = version_that_fits(*fact.want)) {
        changes.push_back(fmt::format("{} to {}", involved.back(), *version));
      }
    }
    if (!changes.empty()) return "change " + join(changes, ", or ") + rules_to_ignore();
    const bool is_hardware = std::ranges::any_of(conflict_, [](const Fact& fact) {
      return !fact.owner && fact.rule.kind == Rule::Kind::Unusable;
    });
    if (is_hardware) return for_hardware();
    return fmt::format("remove {}, or replace a requirement above through `overrides`",
                       in_words(involved, "or")) +
           rules_to_ignore();
  }

 private:
  std::string rules_to_ignore() const {
    Strings names;
    for (const Fact& fact : conflict_) {
      if (!fact.rule.catalog_rule.empty() && !has(names, fact.rule.catalog_rule))
        names.push_back(fact.rule.catalog_rule);
    }
    return names.empty()
               ? ""
               : fmt::format(
                     "\nor add `ignore_rules: [{}]`, at your own risk; the checks still run",
                     join(names, ", "));
  }
  /// Facts that say the same of different versions.
  using Group = std::vector<const Fact*>;

  /// Finds how far each package is from the manifest, and which of its candidates matter.
  void follow_from_wants() {
    std::vector<bool> followed(conflict_.size());
    for (size_t depth = 0, found = 1; found > 0; ++depth) {
      found = 0;
      for (size_t i = 0; i < conflict_.size(); ++i) {
        const Fact& fact = conflict_[i];
        const PackageKey* from = speaker(fact);
        const bool is_next = from == nullptr || (depths_.contains(*from) && depths_[*from] < depth);
        if (followed[i] || !is_next || fact.rule.kind != Rule::Kind::Needs) continue;
        followed[i] = true;
        ++found;
        if (from != nullptr && subject(fact).empty()) continue;
        const CandidateSet& asked = universe_.select(fact.rule.then);
        if (depths_.emplace(fact.rule.then.package, depth).first->second != depth) continue;
        const auto [place, is_new] = relevant_.emplace(fact.rule.then.package, asked);
        if (!is_new) place->second = place->second | asked;
      }
    }
  }

  CandidateSet subject(const Fact& fact) {
    const CandidateSet all =
        fact.rule.subject ? *fact.rule.subject : universe_.select(fact.rule.when[0]);
    const auto relevant = relevant_.find(*speaker(fact));
    return relevant != relevant_.end() && all.meets(relevant->second) ? all & relevant->second
                                                                      : all;
  }

  std::vector<Group> groups() {
    std::vector<Group> result;
    for (const Fact& fact : conflict_) {
      if (fact.rule.structural) continue;
      const auto same = std::ranges::find_if(
          result, [&](const Group& group) { return are_alike(*group[0], fact); });
      (same == result.end() ? result.emplace_back() : *same).push_back(&fact);
    }
    std::ranges::stable_sort(result, {}, [&](const Group& group) {
      const PackageKey* from = speaker(*group[0]);
      if (group[0]->want) return size_t{0};
      const bool ends = group[0]->rule.kind == Rule::Kind::Unusable || !depths_.contains(*from);
      return ends ? SIZE_MAX : depths_[*from] + 1;
    });
    return result;
  }

  std::string versions(const PackageKey& package, const CandidateSet& set) {
    const std::vector<Candidate>& candidates = universe_.listing(package).candidates;
    std::set<std::pair<std::vector<uint64_t>, std::string>> found;
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (set.has(i)) found.emplace(release_numbers(candidates[i].version), candidates[i].version);
    }
    Strings all;
    for (const auto& version : found) all.push_back(version.second);
    return all.size() > 3 ? all.front() + " to " + all.back() : in_words(all, "or");
  }

  std::string describe(const Group& group) {
    const Fact& first = *group[0];
    const Rule& rule = first.rule;
    if (first.want) {
      return fmt::format("{} asks for {}{}", place_of(problem_.wants[*first.want]), rule.then.text,
                         shortage(group));
    }
    CandidateSet subjects = subject(first);
    for (const Fact* fact : group) subjects = subjects | subject(*fact);
    const PackageKey& from = *speaker(first);
    std::string line = std::string(trim(from.name + " " + versions(from, subjects)));
    for (size_t i = first.owner ? 0 : 1; group.size() == 1 && i < rule.when.size(); ++i) {
      if (rule.when[i].text.size() <= kLongestCondition) line += " with " + rule.when[i].text;
    }
    if (rule.kind == Rule::Kind::Unusable) return line + " cannot be used: " + rule.reason;
    return fmt::format("{} {} {}{}{}", line,
                       rule.kind == Rule::Kind::Needs ? "needs" : "allows only", objects(group),
                       rule.reason.empty() ? "" : " (" + rule.reason + ")",
                       rule.kind == Rule::Kind::Needs ? shortage(group) : "");
  }

  CandidateSet selected(const Group& group) {
    CandidateSet all = universe_.select(group[0]->rule.then);
    for (const Fact* fact : group) all = all | universe_.select(fact->rule.then);
    return all;
  }

  std::string objects(const Group& group) {
    Strings texts;
    for (const Fact* fact : group) {
      if (!has(texts, fact->rule.then.text)) texts.push_back(fact->rule.then.text);
    }
    const PackageKey& package = group[0]->rule.then.package;
    if (texts.size() <= 2) return in_words(texts, "or");
    if (selected(group).empty()) return texts[0] + " or the like";
    return package.name + " " + versions(package, selected(group));
  }

  /// Says so if no candidate at all matches.
  std::string shortage(const Group& group) {
    if (!selected(group).empty()) return "";
    const PackageKey& package = group[0]->rule.then.package;
    const Listing& listing = universe_.listing(package);
    const std::string note = listing.note.empty() ? "" : " (" + listing.note + ")";
    if (listing.candidates.empty()) return ", but there is no " + package.name + note;
    return fmt::format(", but there is only {} {}{}", package.name,
                       versions(package, CandidateSet::present(listing.candidates.size())), note);
  }

  std::optional<std::string> version_that_fits(size_t want) {
    Problem loosened = problem_;
    Selection& selection = loosened.wants[want].selection;
    selection.accepts = nullptr;
    try {
      const Answer answer = search(universe_, loosened);
      if (!answer.chosen.contains(selection.package)) return std::nullopt;
      return universe_.listing(selection.package)
          .candidates[answer.chosen.at(selection.package)]
          .version;
    } catch (const Error&) {
      return std::nullopt;  // A failed trial must not hide the conflict itself.
    }
  }

  Universe& universe_;
  const Problem& problem_;
  const std::vector<Fact>& conflict_;
  std::map<PackageKey, size_t> depths_;
  std::map<PackageKey, CandidateSet> relevant_;
};

}  // namespace

Diagnostic explain(Universe& universe, const Problem& problem, const std::vector<Fact>& conflict,
                   const std::function<std::string()>& for_hardware) {
  const std::vector<Fact> facts = essential(universe, conflict);
  Explanation explanation(universe, problem, facts);
  return {.code = ErrorCode::NoSolution,
          .what = "no set of packages fits the manifest",
          .cause = explanation.cause(),
          .remedy = explanation.remedy(for_hardware)};
}

}  // namespace tfprov
