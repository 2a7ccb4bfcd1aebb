#include "plugins/python/python.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "engine/stack/generation.hpp"

namespace tfprov::python {
namespace {

bool is_dotted_name(std::string_view name) {
  return std::ranges::all_of(split(name, '.'), [](std::string_view part) {
    return is_word(part, "_") && !is_digit(part[0]);
  });
}

/// One word for the shell that is also a run of string literals for Python.
std::string quote_for_both(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    // Python warns of a backslash before `$` or a backtick.
    quoted += c == '$' || c == '`'    ? fmt::format("\"'{}'\"", c)
              : c == '"' || c == '\\' ? fmt::format("\\{}", c)
                                      : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace

std::array<const std::map<std::string, Strings>*, 2> provides_tables(const Request& request) {
  return {&request.manifest.sections.get<Provides>().projects,
          &request.catalog.sections.get<Provides>().projects};
}

std::optional<std::string> well_known_project(const ModuleFacts& facts, std::string module) {
  for (; !module.empty(); module.resize(has(module, '.') ? module.rfind('.') : 0)) {
    if (const auto known = facts.projects.find(module); known != facts.projects.end())
      return known->second;
  }
  return std::nullopt;
}

std::optional<Strings> provided_projects(const Request& request, const std::string& conda_name) {
  for (const auto* table : provides_tables(request)) {
    const auto found = table->find(conda_name);
    if (found == table->end()) continue;
    Strings projects;
    for (const std::string& project : found->second) projects.push_back(fold_name(project));
    return projects;
  }
  return std::nullopt;
}

std::string with_working_shebang(std::string script, std::string_view prefix) {
  constexpr size_t kLongestLine = 127;
  std::string_view rest = script;
  if (!consume(rest, "#!")) return script;
  consume_while(rest, [](char c) { return c == ' '; });
  if (!consume(rest, prefix)) return script;
  const auto [line, body] = cut(rest, "\n");
  const bool has_blank = prefix.find_first_of(kBlanks) != std::string_view::npos;
  if (!has_blank && script.find('\n') <= kLongestLine) return script;

  const auto [program, options] = cut(trim(line), " ");
  const std::string_view name = program.substr(program.rfind('/') + 1);
  if (!name.starts_with("python")) {
    return fmt::format("#!/usr/bin/env {}{}\n{}", options.empty() ? "" : "-S ",
                       trim(fmt::format("{} {}", name, options)), body);
  }
  // The shell runs the second line. To Python it is plain strings, which count as the docstring.
  // A declared encoding must stay on one of the first two lines.
  const auto [second, others] = cut(body, "\n");
  const bool declares = second.starts_with('#') && contains(second, "coding");
  return fmt::format("#!/bin/sh\n{}\n\"exec\" {} {}\"$0\" \"$@\"\n{}",
                     declares ? second : "# -*- coding: utf-8 -*-",
                     quote_for_both(fmt::format("{}{}", prefix, program)),
                     options.empty() ? "" : quote_for_both(options) + " ",
                     declares ? others : body);
}

const Interpreter& interpreter(const Layout& layout, const std::string& needed_by) {
  if (!layout.interpreter) {
    throw Error({.what = "cannot install " + needed_by,
                 .cause = "it is a Python package, and the stack has no Python",
                 .remedy = "add `python` under `stack`"});
  }
  return *layout.interpreter;
}

std::vector<const Placement*> place_script(Layout& layout, const std::string& owner,
                                           std::string_view name, std::string_view options,
                                           std::string_view body, bool has_console) {
  const Path program = layout.prefix() / interpreter(layout, owner).program;
  const std::string path = fmt::format("{}{}", layout.platform().scripts_folder(), name);
  const std::string text =
      fmt::format("#!{}{}{}\n{}", program.string(), options.empty() ? "" : " ", options, body);
  if (!layout.platform().is_windows())
    return {&layout.place_text(owner, path, with_working_shebang(text, layout.prefix().string()),
                               true)};

  // The script must not have the name of the module that it imports.
  const std::string stem = path.ends_with(".py") ? path.substr(0, path.size() - 3) : path;
  const std::string script = stem == path ? path + "-script.py" : path;
  Strings command{native_text(has_console ? program : program.parent_path() / "pythonw.exe")};
  for (const std::string_view option : words(options)) command.emplace_back(option);
  command.push_back(native_text(layout.prefix() / script));
  return {&layout.place_text(owner, script, fmt::format("#!python\n{}", body)),
          &layout.place_text(owner, stem + layout.platform().program_suffix(),
                             launcher_for(command, has_console), true)};
}

void place_dll_folders(Layout& layout) {
  if (!layout.platform().is_windows() || !layout.interpreter ||
      release_numbers(layout.interpreter->version) < std::vector<uint64_t>{3, 8})
    return;
  Json folders = Json::array();
  for (const auto* edits : {&layout.activation.edits, &layout.activation.last_edits}) {
    for (const EnvEdit& edit : *edits) {
      if (fold_case(edit.name) == "PATH" && edit.extends() && Path(edit.value).is_absolute())
        folders.push_back(edit.value);
    }
  }
  // In ASCII, since Python reads these files in the user's code page. The name sorts before others.
  layout.place_text(
      "tfprov", layout.interpreter->site_packages + "/00-tfprov-dlls.pth",
      fmt::format("import os; [os.add_dll_directory(p) for p in {} if os.path.isdir(p)]\n",
                  folders.dump(-1, ' ', true)));
}

void place_kernel(Layout& layout) {
  if (!layout.interpreter ||
      !layout.placements().contains(layout.interpreter->site_packages + "/ipykernel/__init__.py"))
    return;
  const Path stack = GenerationPaths{layout.prefix()}.stack_folder();
  std::string name = lower(stack.filename().string());
  std::ranges::replace_if(name, [](char c) { return !is_word({&c, 1}, "-._"); }, '-');
  Json kernel;
  kernel["argv"] = {(stack / "bin" / "python").string() + layout.platform().program_suffix(), "-m",
                    "ipykernel", "-f", "{connection_file}"};
  kernel["display_name"] = stack.filename().string() + " (tfprov)";
  kernel["language"] = "python";
  layout.place_text("tfprov", fmt::format("share/jupyter/kernels/tfprov-{}/kernel.json", name),
                    to_text(kernel));
}

std::vector<const Placement*> place_entry_point(Layout& layout, const std::string& owner,
                                                std::string_view entry, bool has_console) {
  const std::string_view name = trim(cut(entry, "=").first);
  const std::string_view target = cut(cut(entry, "=").second, "[").first;
  const std::string_view module = trim(cut(target, ":").first);
  const std::string_view function = trim(cut(target, ":").second);
  const bool is_python = name.starts_with("python") &&
                         name.find_first_not_of("0123456789.", 6) == std::string_view::npos;
  if (trim(name, ".").empty() || has(name, '/') || is_python || !is_dotted_name(module) ||
      !is_dotted_name(function)) {
    throw Error({.what = "cannot install " + owner,
                 .cause = fmt::format("its entry point `{}` is not valid", entry),
                 .remedy = "choose another version of it, and tell its publisher"});
  }
  const std::string body = fmt::format(
      "import sys\nfrom {} import {}\n\nif __name__ == \"__main__\":\n    sys.exit({}())\n", module,
      cut(function, ".").first, function);
  return place_script(layout, owner, name, "", body, has_console);
}

}  // namespace tfprov::python
