#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <future>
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

/// For work that mostly waits for a server's small answers.
constexpr size_t kThreadsForRequests = 100;

/// Threads that take work in the order it is given. What has not begun at the end is dropped, and
/// so are errors: whoever needs a result meets them in a Memo or a ReadAhead.
class Workers {
 public:
  explicit Workers(size_t most_threads = 12) : most_threads_(most_threads) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  void start(std::function<void()> work);

  /// Results that readers have asked for and not yet taken.
  std::atomic<size_t> outstanding = 0;

 private:
  void serve();

  size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::thread> threads_;
  size_t idle_ = 0;
  bool closing_ = false;
};

/// One reader's results, made ahead of it on shared threads and taken in order. All the readers on
/// those threads share `room`, which bounds their memory, but each can always have one result.
template <class Result>
class ReadAhead {
 public:
  ReadAhead(Workers& workers, size_t room) : workers_(workers), room_(room) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() { workers_.outstanding -= results_.size(); }

  bool empty() const { return results_.empty(); }
  bool has_room() const { return results_.empty() || workers_.outstanding < room_; }

  /// `work` must own what it uses: it may outlive the reader.
  void add(std::function<Result()> work) {
    const auto task = std::make_shared<std::packaged_task<Result()>>(std::move(work));
    results_.push_back(task->get_future());
    ++workers_.outstanding;
    workers_.start([task] { (*task)(); });
  }

  Result take() {
    std::future<Result> first = std::move(results_.front());
    results_.pop_front();
    first.wait();
    --workers_.outstanding;
    return first.get();
  }

 private:
  Workers& workers_;
  size_t room_;
  std::deque<std::future<Result>> results_;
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
    return slot.value.value();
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
