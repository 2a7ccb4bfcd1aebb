#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace tfprov {

size_t core_count();

/// Calls `work(0)` to `work(count - 1)`, begun in that order, on up to `threads` threads.
/// After a call throws no more begin, and the first exception is rethrown.
void parallel_for(size_t count, size_t threads, const std::function<void(size_t)>& work);

/// Threads for work that is only a guess. What has not begun at the end is dropped, and so are
/// errors: whoever really needs the result meets them again in a Memo.
class Prefetcher {
 public:
  Prefetcher() = default;
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher();

  void start(std::function<void()> work);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::thread> threads_;
  bool closing_ = false;
};

/// Computes each value once, for any number of threads. A failure is remembered too.
template <class Value>
class Memo {
 public:
  const Value& get(const std::string& key, const std::function<Value()>& compute) {
    Slot& slot = [&]() -> Slot& {
      const std::lock_guard guard(mutex_);
      return slots_[key];
    }();
    const std::lock_guard guard(slot.mutex);
    if (!slot.value && !slot.failure) {
      try {
        slot.value.emplace(compute());
      } catch (...) {
        slot.failure = std::current_exception();
      }
    }
    if (slot.failure) std::rethrow_exception(slot.failure);
    return *slot.value;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Value> value;
    std::exception_ptr failure;
  };

  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

}  // namespace tfprov
