#pragma once

#include "plugins/pypi/build_environment.hpp"

namespace tfprov::pypi {

struct BackendFailure {
  std::string ending;  // How its process ended.
  std::string output;  // Both streams as they came, without secrets.
  Path log;
};

/// A project's PEP 517 backend. All that it prints goes into one log, which is kept only after a
/// failure.
class Backend {
 public:
  enum class Hook { Requires, Metadata, Build };

  Backend(const BuildJob& job, Path tree, BuildEnvironment environment, const Path& log_folder,
          Progress& progress);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  std::optional<BackendFailure> call(Hook hook);
  /// Where the hooks leave `requires.txt`, a `.dist-info` folder and the wheel.
  Path out() const { return job_.scratch / "out"; }

 private:
  Command command(Hook hook) const;
  void take_line(std::string_view line);

  const BuildJob& job_;
  Path tree_;
  BuildEnvironment environment_;
  Progress& progress_;
  Path log_path_;
  std::optional<File> log_;
  bool has_failed_ = false;
  std::string output_;
  std::string steps_;  // How many of its files the build has compiled, if it tells.
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace tfprov::pypi
