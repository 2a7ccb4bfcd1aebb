#include "cache/server_state.hpp"

#include <map>

#include "cache/url.hpp"

namespace tfprov {

ServerState& ServerState::of(const std::string& url) {
  // Never destroyed: threads may outlive `main`.
  static auto* const kServers = new std::map<std::string, ServerState>;
  static std::mutex mutex;
  const std::string name = server_of(url);
  const std::lock_guard guard(mutex);
  return (*kServers)[name];
}

ServerState::Turn::Turn(ServerState& server) : server_(server) {
  std::unique_lock lock(server.mutex_);
  while (true) {
    if (std::chrono::steady_clock::now() < server.paused_until_) {
      server.changed_.wait_until(lock, server.paused_until_);
    } else if (server.open_ >= server.most_open_) {
      server.changed_.wait(lock);
    } else {
      break;
    }
  }
  ++server.open_;
}

ServerState::Turn::~Turn() {
  const std::lock_guard guard(server_.mutex_);
  --server_.open_;
  server_.changed_.notify_all();
}

void ServerState::slow_down(std::chrono::milliseconds pause) {
  const std::lock_guard guard(mutex_);
  const auto now = std::chrono::steady_clock::now();
  // The other refusals of the same wave say nothing new.
  if (now >= paused_until_) most_open_ = std::max<size_t>(1, std::min(most_open_, open_ + 1) / 2);
  paused_until_ = std::max(paused_until_, now + pause);
}

}  // namespace tfprov
