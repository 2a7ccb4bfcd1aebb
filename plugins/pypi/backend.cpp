#include "plugins/pypi/backend.hpp"

#include <utility>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "base/json.hpp"
#include "plugins/pypi/source_tree.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {

Backend::Backend(const BuildJob& job, Path tree, BuildEnvironment environment,
                 const Path& log_folder, Progress& progress)
    : job_(job),
      tree_(std::move(tree)),
      environment_(std::move(environment)),
      progress_(progress),
      log_path_(log_folder /
                fmt::format("{}-{}.log",
                            is_word(job.package.name, "-") ? job.package.name : "project",
                            unique_name())) {
  fs::create_directories(out());
  fs::create_directories(log_folder);
  log_ = File::create(log_path_);
  fs::create_directory(job.scratch / "driver");
  for (const std::string name :
       {"build_driver.py", "build_editable.py", "build_target.py", "editable_finder.py"})
    write_new_file(job.scratch / "driver" / name, embedded_text("plugins/pypi/" + name));
}

Backend::~Backend() {
  log_.reset();
  std::error_code ignored;
  if (!has_failed_) fs::remove(log_path_, ignored);
  progress_.working("");
}

Command Backend::command(Hook hook) const {
  constexpr std::array kHooks{"requires", "metadata", "build"};
  const LockedPackage& package = job_.package;
  const BuildSystem system = read_build_system(tree_);
  Json settings;
  settings["hook"] = kHooks.at(std::to_underlying(hook));
  settings["editable"] = package.details.get(kEditable);
  settings["out"] = out().string();
  settings["backend"] = system.backend;
  settings["backend_path"] = system.backend_path;
  settings["gpus"] = package.spec.gpus;
  settings["hides_cuda"] = package.spec.from_stack.has_value();
  settings["compiles"] = !package.spec.toolchains.empty();
  // What an earlier build left in the user's folder must not get into this one.
  const bool is_users_folder = !job_.source && !package.details.has(kCommit);
  settings["build_base"] = is_users_folder ? (job_.scratch / "build").string() : "";
  const Path file = job_.scratch / "driver/settings.json";
  replace_file(file, settings.dump(-1, ' ', true, Json::error_handler_t::replace),
               Durability::Cached);

  const Path python =
      job_.tools.prefix() / python::interpreter(job_.tools, package.label()).program;
  Command command{.arguments = {python.string(), (job_.scratch / "driver/build_driver.py").string(),
                                file.string()},
                  .environment = environment_.start,
                  .folder = tree_,
                  .ends_its_daemons = true};
  if (is_users_folder) command.environment["CYTHON_FORCE_REGEN"] = "1";
  return activated(environment_.activation, std::move(command));
}

void Backend::take_line(std::string_view line) {
  const std::string text = environment_.secrets.redact(trim(line, "\r"));
  output_.append(text).append("\n");
  if (log_) log_->write(text + "\n");
  progress_.relay(text);
  // Ninja writes `[3/20]`, and CMake's makefiles write `[ 15%]`.
  const std::string_view mark = text.starts_with('[') ? trim(cut(line.substr(1), "]").first) : "";
  if (is_word(mark, "/%") && is_digit(mark[0]) &&
      mark.find_first_of("/%") != std::string_view::npos)
    steps_ =
        cut(mark, "/").first == cut(mark, "/").second ? "" : replace_all(mark, "/", " of ") + ", ";
}

std::optional<BackendFailure> Backend::call(Hook hook) {
  output_.clear();
  std::string unfinished;
  Command watched = command(hook);
  watched.watcher = [&](std::string_view text) {
    for (unfinished += text; unfinished.contains('\n');
         unfinished.erase(0, unfinished.find('\n') + 1))
      take_line(cut(unfinished, "\n").first);
    const auto seconds =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - began_)
            .count();
    if (seconds > 0)
      progress_.working(fmt::format("Building {}: {}{}:{:02} so far", job_.package.label(), steps_,
                                    seconds / 60, seconds % 60));
  };
  Outcome outcome = run_captured(watched);
  if (!unfinished.empty()) take_line(unfinished);
  if (outcome.succeeded()) return std::nullopt;
  has_failed_ = true;
  if (outcome.end != Outcome::End::NotStarted) outcome.out = outcome.err = "";
  return BackendFailure{outcome.describe(), std::move(output_), log_path_};
}

}  // namespace tfprov::pypi
