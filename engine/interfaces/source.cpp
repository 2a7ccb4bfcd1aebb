#include "engine/interfaces/source.hpp"

namespace tfprov {

void Universe::add(const std::string& name, std::unique_ptr<Source> source) {
  sources_.emplace_back(name, std::move(source));
}

Source& Universe::source(const std::string& name) const {
  for (const auto& [known, source] : sources_) {
    if (known == name) return *source;
  }
  throw Error({.what = "there is no package source named `" + name + "`",
               .remedy = "correct the catalog entry that names it"});
}

Universe::Entry& Universe::entry(const PackageKey& package) {
  if (const auto found = entries_.find(package); found != entries_.end()) return found->second;
  Listing listing = source(package.source).list(package.name);
  return entries_.emplace(package, Entry{std::move(listing), {}}).first->second;
}

const Listing& Universe::listing(const PackageKey& package) {
  return entry(package).listing;
}

const CandidateSet& Universe::select(const Selection& selection) {
  Entry& known = entry(selection.package);
  const std::vector<Candidate>& candidates = known.listing.candidates;
  const auto [place, is_new] = known.selections.try_emplace(
      {selection.accepts ? selection.syntax + "\n" + selection.text : "",
       selection.includes_aliases},
      candidates.size());
  for (size_t i = 0; is_new && i < candidates.size(); ++i) {
    if (candidates[i].is_alias && !selection.includes_aliases) continue;
    if (!selection.accepts || selection.accepts(candidates[i])) place->second.add(i);
  }
  return place->second;
}

void Universe::prefetch(const PackageKey& package) {
  if (!entries_.contains(package)) source(package.source).prefetch_listing(package.name);
}

}  // namespace tfprov
