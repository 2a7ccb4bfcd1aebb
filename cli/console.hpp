#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "base/error.hpp"
#include "base/progress.hpp"
#include "base/secrets.hpp"

namespace tfprov::cli {

/// `text` with control characters spelled out, so that no package or manifest can steer a terminal.
std::string printable(std::string_view text);

/// `text` with every line but the first indented.
std::string hanging(std::string_view text, size_t indent);

/// Standard error: bars that redraw on a terminal, and plain lines elsewhere. It shows no secret.
class Console final : public Progress {
 public:
  Console();

  void say(const std::string& line) override;
  void warn(const std::string& line) override;
  void transferred(const std::string& name, uint64_t done, uint64_t total) override;
  void transfer_ended(const std::string& name, bool complete) override;
  void working(const std::string& text) override;
  void relay(const std::string& line) override;
  void be_verbose() { is_verbose_ = true; }
  void report(const Diagnostic& error);

  /// From now on, hides these as well as those among this process's variables.
  void hide(Secrets secrets);
  /// For a line that is printed elsewhere.
  std::string redact(std::string_view text);

 private:
  struct Transfer {
    uint64_t done = 0;
    uint64_t total = 0;
  };

  /// Prints `lines` above the bars. The mutex must be held.
  void draw(const std::string& lines);

  std::string without_secrets(std::string_view text);

  std::mutex mutex_;
  std::set<std::string> warnings_;
  std::vector<Secrets> secrets_;
  std::optional<Secrets> variables_;  // Read when first needed, which for `run` is never.
  std::optional<size_t> width_;
  std::map<std::string, Transfer> transfers_;
  std::string work_;
  bool is_verbose_ = false;
  size_t bars_shown_ = 0;
  std::chrono::steady_clock::time_point drawn_ = std::chrono::steady_clock::now();
};

}  // namespace tfprov::cli
