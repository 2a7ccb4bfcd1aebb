#include "cli/console.hpp"

#include <cstdio>

#include <fmt/core.h>

#include "base/system.hpp"
#include "base/text.hpp"

namespace tfprov::cli {
namespace {

constexpr size_t kMostBars = 8;
constexpr size_t kBarWidth = 20;

std::string bar_line(const std::string& name, uint64_t done, uint64_t total, size_t width) {
  const size_t filled = total == 0 ? 0 : std::min<size_t>(kBarWidth, done * kBarWidth / total);
  const std::string figures =
      fmt::format(" [{:<{}}] {:>8} of {:>8}", std::string(filled, '#'), kBarWidth, human_size(done),
                  total == 0 ? "?" : human_size(total));
  // A line that wraps could not be erased.
  const size_t room =
      std::min<size_t>(48, width > figures.size() + 8 ? width - figures.size() - 1 : 8);
  return fmt::format("{:<{}.{}}{}", printable(name), room, room, figures).substr(0, width - 1) +
         "\n";
}

}  // namespace

std::string printable(std::string_view text) {
  const bool is_text = is_utf8(text);
  std::string safe;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_c1 = byte >= 0x80 && byte < 0xA0 && safe.ends_with('\xC2');
    if (is_c1) safe.pop_back();
    if (is_c1 || byte == 0x7F || (byte > 0x7F && !is_text) ||
        (byte < 0x20 && c != '\n' && c != '\t')) {
      safe += fmt::format("\\x{:02x}", byte);
    } else {
      safe += c;
    }
  }
  return safe;
}

std::string hanging(std::string_view text, size_t indent) {
  return replace_all(text, "\n", "\n" + std::string(indent, ' '));
}

Console::Console() : width_(terminal_width()) {}

void Console::say(const std::string& line) {
  const std::lock_guard guard(mutex_);
  draw(line + "\n");
}

void Console::warn(const std::string& line) {
  const std::lock_guard guard(mutex_);
  // One command may solve several times.
  if (warnings_.insert(line).second) draw("warning: " + line + "\n");
}

void Console::report(const Diagnostic& error) {
  std::string text = "error: " + error.what;
  if (!error.cause.empty()) text += "\n  cause: " + hanging(error.cause, 9);
  if (!error.remedy.empty()) text += "\n  remedy: " + hanging(error.remedy, 10);
  say(text);
}

void Console::hide(Secrets secrets) {
  const std::lock_guard guard(mutex_);
  secrets_.push_back(std::move(secrets));
}

std::string Console::redact(std::string_view text) {
  const std::lock_guard guard(mutex_);
  return without_secrets(text);
}

std::string Console::without_secrets(std::string_view text) {
  if (!variables_) variables_.emplace().add_variables(current_environment());
  std::string safe = variables_->redact(text);
  for (const Secrets& secrets : secrets_) safe = secrets.redact(safe);
  return safe;
}

void Console::transferred(const std::string& name, uint64_t done, uint64_t total) {
  using std::chrono_literals::operator""ms;
  const std::lock_guard guard(mutex_);
  transfers_[name] = {done, total};
  const auto waited = std::chrono::steady_clock::now() - drawn_;
  if (width_ && waited > 100ms) draw("");
  if (!width_ && waited > 10'000ms)
    draw(fmt::format("Downloading {}: {} so far\n", name, human_size(done)));
}

void Console::transfer_ended(const std::string& name, bool complete) {
  const std::lock_guard guard(mutex_);
  const auto ended = transfers_.extract(name);
  if (!width_ && complete && ended) {
    draw(fmt::format("Downloaded {} ({})\n", name, human_size(ended.mapped().done)));
  } else if (bars_shown_ > 0) {
    draw("");
  }
}

void Console::working(const std::string& text) {
  using std::chrono_literals::operator""ms;
  const std::lock_guard guard(mutex_);
  work_ = text;
  const auto waited = std::chrono::steady_clock::now() - drawn_;
  if (width_ && (waited > 200ms || text.empty())) draw("");
  if (!width_ && waited > 30'000ms && !text.empty()) draw(text + "\n");
}

void Console::relay(const std::string& line) {
  if (is_verbose_) say(line);
}

void Console::draw(const std::string& lines) {
  std::string text = bars_shown_ > 0 ? fmt::format("\x1b[{}A\x1b[J", bars_shown_) : "";
  text += printable(without_secrets(lines));
  bars_shown_ = 0;
  for (const auto& [name, transfer] : transfers_) {
    if (!width_ || bars_shown_ == kMostBars) break;
    text += bar_line(name, transfer.done, transfer.total, *width_);
    ++bars_shown_;
  }
  if (width_ && !work_.empty()) {
    text += printable(without_secrets(work_)).substr(0, width_.value() - 1) + "\n";
    ++bars_shown_;
  }
  write_to(stderr, text);
  drawn_ = std::chrono::steady_clock::now();
}

}  // namespace tfprov::cli
