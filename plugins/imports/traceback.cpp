#include "plugins/imports/traceback.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugins/pypi/formats.hpp"
#include "plugins/pypi/requirement.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::imports {
namespace {

using python::Installed;

bool is_in_dotted_name(char c) {
  return is_alnum(c) || c == '_' || c == '.';
}

/// Such as `numpy.core` in "module 'numpy.core' has no attribute", and every other word.
Strings names_in(std::string_view text) {
  Strings names;
  while (!text.empty()) {
    consume_while(text, [](char c) { return !is_in_dotted_name(c); });
    const std::string name(trim(consume_while(text, is_in_dotted_name), "."));
    if (!name.empty() && !has(names, name)) names.push_back(name);
  }
  return names;
}

std::string without_paths(std::string_view text) {
  Strings kept;
  for (const std::string_view word : words(text)) {
    const size_t slash = word.find_last_of("/\\");
    if (slash == std::string_view::npos) {
      kept.emplace_back(word);
    } else if (contains(word, ".so")) {
      kept.emplace_back(word.substr(slash + 1));
    }
  }
  return join(kept, " ");
}

/// The project for a module that is nowhere. Anyone can publish a name that was merely guessed.
std::optional<std::string> project_for(const std::string& module, const python::ModuleFacts& facts,
                                       const Installed* importer) {
  if (std::optional<std::string> known = python::well_known_project(facts, module)) return known;
  const bool has_metadata = importer != nullptr && fs::is_directory(importer->info);
  const std::string metadata =
      has_metadata ? read_file_if_present(importer->info / "METADATA").value_or("") : "";
  for (const std::string& line : pypi::header_values(metadata, "Requires-Dist")) {
    const auto requirement = pypi::Requirement::parse(line, pypi::Requirement::Author::Publisher);
    if (requirement && requirement->is_for_extra() && requirement->url.empty() &&
        requirement->name == fold_name(cut(module, ".").first))
      return requirement->name;
  }
  return std::nullopt;
}

bool is_in_standard_library(const Subject& subject, std::string_view module) {
  const std::string top(cut(module, ".").first);
  return !subject.sites.empty() &&
         (fs::exists(subject.sites[0].parent_path() / (top + ".py")) ||
          fs::exists(subject.sites[0].parent_path() / top / "__init__.py"));
}

}  // namespace

Traceback Traceback::parse(std::string_view output) {
  Traceback traceback;
  bool follows_frames = false;
  // A warning may come first, with frames of its own. NumPy explains itself in one.
  for (const std::string_view line : words(output, "\r\n")) {
    if (std::string_view rest = trim(line); consume(rest, "File \"")) {
      // The frames of an exception that another came from are the inner ones, and are printed
      // first.
      traceback.files.emplace_back(cut(rest, "\"").first);
      follows_frames = true;
    } else if (line[0] != ' ' && !line.starts_with("Traceback") &&
               !contains(line, "the above exception")) {
      if (std::exchange(follows_frames, false)) traceback.last_line = line;
      (traceback.last_line.empty() ? traceback.preamble : traceback.error)
          .append(line)
          .append("\n");
    }
  }
  if (traceback.last_line.empty()) traceback.error = output;
  std::string_view module = cut(traceback.last_line, "No module named ").second;
  if (module.empty()) module = cut(traceback.error, "No module named ").second;
  consume(module, "'");
  traceback.missing_module = consume_while(module, is_in_dotted_name);
  if (contains(traceback.error, ": cannot open shared object file"))
    traceback.missing_library =
        words(cut(traceback.error, ": cannot open shared object file").first, " \n:/").back();
  return traceback;
}

std::string Traceback::symptom() const {
  constexpr size_t kLongest = 160;
  const std::string text = without_paths(last_line);
  return text.size() <= kLongest ? text : text.substr(0, text.rfind(' ', kLongest)) + " ...";
}

Clues read_clues(const Traceback& traceback, const CheckContext& context,
                 python::Inventory& inventory, const Attempted& attempted) {
  Clues clues{traceback.symptom()};
  std::vector<const Installed*> callers;  // The innermost first.
  if (attempted.project != nullptr) callers.push_back(attempted.project);
  for (const Path& file : traceback.files) {
    const Installed* owner = inventory.owner_of_file(file);
    if (owner != nullptr && !has(callers, owner)) callers.insert(callers.begin(), owner);
  }
  // What the innermost package other than the suspect does is what has broken.
  const auto suspect = [&](const PackageRef& package) {
    const auto dependent = std::ranges::find_if(
        callers, [&](const Installed* caller) { return caller->package != package; });
    if (dependent == callers.end() || package.source.empty() ||
        std::ranges::contains(clues.faults, package, &Fault::package))
      return;
    clues.faults.push_back({Fault::Kind::TooNew, package, (*dependent)->package});
  };
  const auto locked = [&](const std::string& name) {
    const auto found = std::ranges::find(context.packages, name, &LockedPackage::name);
    return found == context.packages.end() ? nullptr : &*found;
  };
  const Installed* innermost = callers.empty() ? nullptr : callers[0];
  const Catalog& catalog = context.compatibility.catalog;

  if (!traceback.missing_library.empty()) {
    if (std::optional<Fault> fault =
            python::missing_library(catalog, traceback.missing_library, innermost))
      clues.faults = {std::move(*fault)};
    return clues;
  }
  if (const std::string& module = traceback.missing_module;
      !module.empty() && inventory.owner_of_module(module) == nullptr) {
    const std::optional<std::string> project =
        project_for(module, catalog.sections.get<python::ModuleFacts>(), innermost);
    if (project && locked(*project) != nullptr) {
      suspect(locked(*project)->ref());  // An earlier release of it had the module.
    } else if (project && innermost != nullptr) {
      clues.faults.push_back({Fault::Kind::Missing, {"pypi", *project}, innermost->package});
    } else if (project && !attempted.entry.empty()) {
      clues.faults.push_back({Fault::Kind::Missing, {"pypi", *project}, {}, attempted.entry});
    }
    return clues;
  }

  const LockedPackage* python = locked(context.runtime.name());
  const auto suspect_those_named_in = [&](const std::string& error) {
    for (const std::string& name : names_in(error)) {
      // An ordinary word may be the name of a module too, so it counts only in quotes or as a
      // project's.
      const bool is_quoted = contains(error, "module '" + name + "'") ||
                             contains(error, "from '" + name + "'") ||
                             contains(error, "named '" + name + "'");
      const Installed* owner = is_quoted || has(name, '.') ? inventory.owner_of_module(name)
                               : locked(fold_name(name)) != nullptr
                                   ? inventory.find(fold_name(name))
                                   : nullptr;
      if (owner != nullptr && owner != innermost) suspect(owner->package);
      if (owner == nullptr && is_quoted && python != nullptr &&
          is_in_standard_library(context.subject, name))
        suspect(python->ref());
    }
  };
  suspect_those_named_in(without_paths(traceback.last_line + "\n" + traceback.error));
  if (clues.faults.empty()) suspect_those_named_in(without_paths(traceback.preamble));
  for (size_t i = 0; i + 1 < callers.size(); ++i) {
    if (!std::ranges::contains(clues.faults, callers[i]->package, &Fault::package))
      clues.faults.push_back({Fault::Kind::TooNew, callers[i]->package, callers[i + 1]->package});
  }
  // With nothing else to go by, the interpreter is all that the package has called.
  if (clues.faults.empty() && python != nullptr && !traceback.files.empty()) suspect(python->ref());
  return clues;
}

std::string suggestion_for(const Traceback& traceback, const Clues& clues) {
  if (traceback.missing_module.empty() || !clues.faults.empty()) return "";
  return fmt::format(
      "add the project that has the module `{}` under `pip`. It may be named {}, but check that "
      "first: anyone can publish a package under a free name",
      traceback.missing_module, fold_name(cut(traceback.missing_module, ".").first));
}

}  // namespace tfprov::imports
