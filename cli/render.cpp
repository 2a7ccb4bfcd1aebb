#include "cli/render.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"

namespace tfprov::cli {
namespace {

/// Columns as wide as their widest cell. The last may have several lines.
std::string table(const std::vector<Strings>& rows, size_t indent = 0) {
  std::vector<size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Strings& row : rows) {
    std::string line(indent, ' ');
    for (size_t i = 0; i + 1 < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
    line += hanging(row.back(), indent + 4);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string count_of(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string versions(const Json& report) {
  Strings parts;
  for (const auto& entry : report["stack"].items())
    parts.push_back(entry.key() + " " + entry.value().get<std::string>());
  const size_t count =
      report.contains("packages") ? report["packages"].size() : number_at(report, "package_count");
  return parts.empty() ? count_of(count, "package")
                       : fmt::format("{} ({})", join(parts, ", "), count_of(count, "package"));
}

std::string builds(const Json& report) {
  return fmt::format("{} builds, because {}", text_at(report, "builds"), text_at(report, "reason"));
}

std::string heading(const Json& report, const std::string& name) {
  return fmt::format("{}: {}\n{}.\n", name, versions(report), builds(report));
}

std::string notes(const Json& report) {
  std::string text;
  for (const std::string& note : texts_at(report, "notes")) text += "note: " + note + "\n";
  return text;
}

std::string choices(const Json& report) {
  std::map<std::string, std::string> chosen = report["stack"];
  for (const Json& package : report["packages"])
    chosen.emplace(text_at(package, "name"), text_at(package, "version"));
  std::vector<Strings> rows;
  for (const auto& choice : report["choices"].items())
    rows.push_back({choice.key() + " " + chosen[choice.key()], choice.value()});
  return rows.empty() ? "" : "\n" + table(rows, 2);
}

std::string cautions(const Json& report) {
  std::string text;
  for (const Json& licence : report["licences"]) {
    const Strings packages = texts_at(licence, "packages");
    text += fmt::format(
        "licence: {} for {}: {}\n", text_at(licence, "name"),
        packages.size() > 3 ? count_of(packages.size(), "package") : join(packages, ", "),
        text_at(licence, "url"));
  }
  for (const std::string& warning : texts_at(report, "warnings"))
    text += "warning: " + warning + "\n";
  return text;
}

std::string target_line(const Json& report) {
  const Strings gpus = texts_at(report, "gpus");
  const std::string cuda = text_at(report, "driver_cuda");
  return fmt::format(
      "For {}{}{}.\n", text_at(report, "platform"),
      gpus.empty() ? "; name a GPU with --gpu to see what fits it" : " with " + join(gpus, ", "),
      cuda.empty() ? "" : " and a driver for CUDA " + cuda);
}

std::string unknown_scripts(const Json& report) {
  const uint64_t count = number_at(report, "unknown_scripts");
  return count == 0 ? ""
                    : fmt::format("note: {} not downloaded yet may also run an install script\n",
                                  count_of(count, "package"));
}

std::string totals(const Json& report) {
  std::map<std::string, size_t> counts;
  uint64_t bytes = 0;
  bool all_sized = true;
  for (const Json& step : report["steps"]) {
    ++counts[text_at(step, "kind")];
    bytes += number_at(step, "bytes");
    all_sized = all_sized && (step.contains("bytes") || step["kind"] != "download");
  }
  return fmt::format("{} to install, {} to change, {} to remove; {}{} to download.",
                     counts["install"], counts["change"], counts["remove"],
                     all_sized ? "" : "over ",
                     counts["download"] == 0 ? "nothing" : human_size(bytes));
}

bool is_outside(const Json& step) {
  return has(Strings{"installer", "uninstaller", "persist"}, text_at(step, "kind"));
}

std::string no_changes(const Json& report) {
  return std::ranges::any_of(report["steps"], is_outside) ? "No changes inside the stack."
                                                          : "No changes.";
}

std::string outside_steps(const Json& report) {
  std::string text;
  for (const Json& step : report["steps"]) {
    if (!is_outside(step)) continue;
    Strings marks;
    if (step.contains("system")) marks.emplace_back("needs --allow-system");
    if (step.contains("elevated")) marks.emplace_back("needs elevation");
    if (step.contains("irreversible")) marks.emplace_back("cannot be undone");
    text += fmt::format("  {} {}{}\n    {}\n", text_at(step, "kind"), text_at(step, "name"),
                        marks.empty() ? "" : " (" + join(marks, ", ") + ")",
                        hanging(text_at(step, "detail"), 4));
  }
  return text.empty() ? "" : "Outside the stack:\n" + text + "\n";
}

std::string check_table(const Json& report, size_t indent) {
  std::vector<Strings> rows;
  for (const Json& check : report["checks"])
    rows.push_back({text_at(check, "status"), text_at(check, "name"), text_at(check, "detail")});
  return table(rows, indent);
}

std::string machine_change(const Json& report) {
  const std::string change = text_at(report, "machine_change");
  return change.empty() ? "" : "Its GPU checks no longer count: " + change + ".\n";
}

std::string set_aside(const Json& report) {
  std::string text;
  for (const Json& aside : report.value("set_aside", Json::array())) {
    const Strings files = texts_at(aside, "files");
    const std::string what = files.size() == 1 ? files[0] : count_of(files.size(), "file");
    text += text_at(aside, "to").empty()
                ? fmt::format("Would set aside {} of {}\n", what, text_at(aside, "from"))
                : fmt::format("Set aside {} in {}\n", what, text_at(aside, "to"));
  }
  return text;
}

std::string restored(const Json& report) {
  const size_t count = texts_at(report, "restored").size();
  return set_aside(report) +
         (count == 0 ? ""
                     : fmt::format("Restored {} that had changed.\n", count_of(count, "file")));
}

}  // namespace

std::string render_plan(const Json& report) {
  const auto package_of = [](const Json& step) {
    return std::pair(text_at(step, "name"), text_at(step, "source"));
  };
  std::map<std::pair<std::string, std::string>, uint64_t> downloads;
  for (const Json& step : report["steps"]) {
    if (step["kind"] == "download") downloads[package_of(step)] = number_at(step, "bytes");
  }
  // A download shares the line of the package that it is for.
  std::vector<Strings> rows;
  for (const Json& step : report["steps"]) {
    if (step["kind"] == "download" || is_outside(step)) continue;
    const auto download = step["kind"] == "install" || step["kind"] == "change"
                              ? downloads.extract(package_of(step))
                              : decltype(downloads)::node_type();
    rows.push_back({text_at(step, "kind"), text_at(step, "name"), text_at(step, "version"),
                    download && download.mapped() > 0 ? human_size(download.mapped()) : "",
                    text_at(step, "detail")});
  }
  for (const auto& [package, bytes] : downloads)
    rows.insert(rows.begin(),
                {"download", package.first, "", bytes > 0 ? human_size(bytes) : "", ""});
  return heading(report, text_at(report, "name")) +
         (rows.empty() ? "" : choices(report) + "\n" + table(rows, 2) + "\n") +
         outside_steps(report) + cautions(report) + notes(report) + unknown_scripts(report) +
         (report["changes"] == true ? totals(report) : no_changes(report)) + "\n";
}

std::string render_apply(const Json& report) {
  const std::string name = text_at(report, "name");
  const uint64_t generation = number_at(report, "generation");
  if (report["steps"].empty())
    return restored(report) + notes(report) +
           fmt::format("No changes. Generation {} of {} is active.\n", generation, name);
  return heading(report, name) + check_table(report, 2) + notes(report) + restored(report) +
         fmt::format("{}Generation {} of {} is active.\n",
                     report["changes"] == true ? "" : no_changes(report) + " ", generation, name);
}

std::string render_init(const Json& report) {
  return notes(report) +
         fmt::format("Wrote {0}. Next: tfprov plan {0}\n", text_at(report, "manifest"));
}

std::string render_pack(const Json& report) {
  return fmt::format("Wrote {} ({}) for {}: {}\n", text_at(report, "bundle"),
                     human_size(number_at(report, "bytes")), text_at(report, "target"),
                     versions(report));
}

std::string render_image(const Json& report) {
  return fmt::format("Wrote {} ({}) for {}: {}\n  image: {}\n  base:  {}\n",
                     text_at(report, "image"), human_size(number_at(report, "bytes")),
                     text_at(report, "target"), versions(report), text_at(report, "digest"),
                     text_at(report, "base"));
}

std::string render_gc(const Json& report) {
  const char* verb = report["dry_run"] == true ? "Would delete" : "Deleted";
  std::string text = set_aside(report);
  for (const Json& spared : report["spared"]) {
    text += fmt::format("Generation {} of {} stays: {}\n", number_at(spared, "generation"),
                        text_at(spared, "stack"), text_at(spared, "reason"));
  }
  for (const std::string& path : texts_at(report, "left_alone"))
    text += fmt::format("{} stays: no stack.json lists it\n", path);
  for (const auto& stack : report["generations"].items()) {
    Strings numbers;
    for (const Json& number : stack.value()) numbers.push_back(number.dump());
    text += fmt::format("{} {} of {}: {}\n", verb, count_of(numbers.size(), "generation"),
                        stack.key(), join(numbers, ", "));
  }
  return text + fmt::format("{} {} from the store ({}), leaving {}.\n", verb,
                            count_of(number_at(report, "entries"), "package"),
                            human_size(number_at(report, "bytes")),
                            human_size(number_at(report, "bytes_left")));
}

std::string render_lock(const Json& report) {
  return heading(report, text_at(report, "target")) +
         fmt::format("{} {}\n", report["changes"] == true ? "Wrote" : "No changes to",
                     text_at(report, "lock"));
}

std::string render_checks(const Json& report) {
  return restored(report) +
         (report["checks"].empty() ? "The stack has no checks.\n" : check_table(report, 0));
}

std::string render_status(const Json& report) {
  const std::string drift = text_at(report, "drift");
  const Strings pending = texts_at(report, "owed_checks");
  return heading(report, text_at(report, "name")) + check_table(report, 2) +
         table({{"generation", fmt::format("{}, made {}", number_at(report, "generation"),
                                           text_at(report, "created"))},
                {"prefix", text_at(report, "prefix")},
                {"manifest", text_at(report, "manifest")}}) +
         (drift.empty() ? "It matches its manifest.\n"
                        : "It does not match its manifest: " + drift + "\n") +
         notes(report) + machine_change(report) +
         (pending.empty() ? "" : "The next apply runs these checks: " + join(pending, ", ") + "\n");
}

std::string render_stacks(const Json& report) {
  std::vector<Strings> rows;
  for (const Json& stack : report["stacks"]) {
    rows.push_back({text_at(stack, stack.contains("reference") ? "reference" : "name"),
                    fmt::format("generation {}", number_at(stack, "generation")), versions(stack),
                    stack.contains("site") ? "the site's" : text_at(stack, "manifest")});
  }
  return rows.empty() ? "There are no stacks.\n" : table(rows);
}

std::string render_packages(const Json& report) {
  std::vector<Strings> rows;
  for (const Json& package : report["packages"])
    rows.push_back(
        {text_at(package, "name"), text_at(package, "version"),
         text_at(package, "source") + (package.contains("by_hand") ? ", installed by hand" : "")});
  std::ranges::sort(rows);
  return table(rows);
}

std::string render_history(const Json& report) {
  constexpr size_t kMostShown = 4;
  std::vector<Strings> rows;
  for (const Json& generation : report["generations"]) {
    Strings differences = texts_at(generation, "differences");
    if (differences.size() > kMostShown + 1) {
      const size_t more = differences.size() - kMostShown;
      differences.resize(kMostShown);
      differences.push_back(fmt::format("{} more", more));
    }
    rows.push_back({fmt::format("{} {}", generation["active"] == true ? '*' : ' ',
                                number_at(generation, "generation")),
                    text_at(generation, "created"),
                    rows.empty()          ? versions(generation)
                    : differences.empty() ? "the same versions"
                                          : join(differences, ", ")});
  }
  return table(rows);
}

std::string render_rollback(const Json& report) {
  return restored(report) +
         fmt::format(
             "Generation {} of {} is active: {}\nThe manifest and its lock are "
             "unchanged, so the next apply follows them again.\n",
             number_at(report, "generation"), text_at(report, "name"), versions(report)) +
         machine_change(report);
}

std::string render_doctor(const Json& report) {
  std::string text;
  for (const auto& [list, word] :
       {std::pair("causes", "cause"), std::pair("cautions", "caution")}) {
    for (const Json& entry : report[list])
      text += fmt::format("{}: {}\n  fix: {}\n", word, hanging(text_at(entry, "cause"), 7),
                          hanging(text_at(entry, "fix"), 7));
  }
  const std::string python = text_at(report, "python");
  text +=
      fmt::format("{}This machine has {}.{}\n", text.empty() ? "Nothing was found wrong. " : "\n",
                  text_at(report, "machine"), python.empty() ? "" : " Checks of " + python + ":");
  std::vector<Strings> sources;
  for (const Json& source : report["sources"]) {
    const std::string state = text_at(source, "state");
    sources.push_back({text_at(source, "kind"),
                       fmt::format("{} (from {}){}{}", text_at(source, "value"),
                                   text_at(source, "from"), state.empty() ? "" : ": ", state)});
  }
  return text + check_table(report, 2) + "\nPackages come from:\n" + table(sources, 2) +
         (report["causes"].empty() ? ""
                                   : "\nThis manifest would work here (`doctor --manifest`):\n" +
                                         text_at(report, "manifest"));
}

std::string render_why(const Json& report) {
  std::string text;
  for (const Json& entry : report["chain"]) {
    text += fmt::format("{} {}\n", text_at(entry, "name"), text_at(entry, "version"));
    const Strings reasons = texts_at(entry, "reasons");
    for (const std::string& reason : reasons) text += "  " + reason + "\n";
    const std::string choice = text_at(entry, "choice");
    if (choice.starts_with("not ")) text += "  " + choice + "\n";
  }
  return text;
}

std::string render_products(const Json& report) {
  std::vector<Strings> rows;
  for (const Json& component : report["components"]) {
    Strings releases;
    for (const Json& build : component["builds"]) {
      if (build["fits"] != "no" && build["fits"] != "warning")
        releases.push_back(text_at(build, "release"));
    }
    const std::string range =
        releases.empty() ? ""
                         : fmt::format("{} to {}", trim(cut(releases.front(), ",").first, ">="),
                                       trim(split(releases.back(), ',').back(), "<="));
    rows.push_back({text_at(component, "name"),
                    range.empty() && !component["builds"].empty() ? "none fits" : range,
                    text_at(component, "about")});
  }
  return target_line(report) + table(rows, 2);
}

std::string render_builds(const Json& report) {
  const Json& component = report["components"][0];
  std::vector<Strings> rows{{"release", "date", "Python", "CUDA", "cuDNN", "kernels", "fits"}};
  for (const Json& build : component["builds"]) {
    const std::string label = text_at(build, "label");
    const std::string objection = text_at(build, "objection");
    rows.push_back({text_at(build, "release") + (label.empty() ? "" : "+" + label),
                    text_at(build, "date"), text_at(build, "python"), text_at(build, "cuda"),
                    text_at(build, "cudnn"), join(texts_at(build, "kernels"), " "),
                    text_at(build, "fits") +
                        (objection.empty() ? "" : " " + objection.substr(objection.rfind('[')))});
  }
  const Strings parts = texts_at(component, "parts");
  return fmt::format("{}: {}.\n", text_at(component, "name"), text_at(component, "about")) +
         (parts.empty() ? "" : "Components: " + join(parts, ", ") + ".\n") +
         (rows.size() == 1 ? "Its versions come from the indexes.\n"
                           : target_line(report) + table(rows, 2));
}

std::string render_remove(const Json& report) {
  return set_aside(report) + fmt::format("Removed {}.\n", text_at(report, "name")) + notes(report);
}

}  // namespace tfprov::cli
