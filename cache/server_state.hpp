#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>

namespace tfprov {

/// What this process has learned of one server. Thread-safe.
class ServerState {
 public:
  static ServerState& of(const std::string& url);

  /// The right to have one request unanswered. Making one waits until the server has room.
  class Turn {
   public:
    explicit Turn(ServerState& server);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    ServerState& server_;
  };

  /// It has answered 429: nothing is sent for this long, and then half as much at a time.
  void slow_down(std::chrono::milliseconds pause);

  /// Which of a route's authorities has signed its certificate.
  std::atomic<size_t> authority = 0;

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t open_ = 0;
  size_t most_open_ = 100;
  std::chrono::steady_clock::time_point paused_until_;
};

}  // namespace tfprov
