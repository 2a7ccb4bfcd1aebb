#include "base/threads.hpp"

#include <algorithm>
#include <atomic>

namespace tfprov {

size_t core_count() {
  return std::max(1U, std::thread::hardware_concurrency());
}

void parallel_for(size_t count, size_t threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto drain = [&] {
    try {
      for (size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      for (size_t i = 1; i < std::min(threads, count); ++i) helpers.emplace_back(drain);
    } catch (const std::system_error&) {
      helpers.shrink_to_fit();  // The system has no more threads, so these do all the work.
    }
    drain();
  }
  if (failure) std::rethrow_exception(failure);
}

Workers::~Workers() {
  {
    const std::lock_guard guard(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::start(std::function<void()> work) {
  const std::lock_guard guard(mutex_);
  if (closing_) return;
  queue_.push_back(std::move(work));
  // A limit that refuses one of the first threads is reported here, before a library crashes on it.
  constexpr size_t kRequiredThreads = 12;
  const bool is_required = threads_.size() < kRequiredThreads;
  try {
    if ((is_required || queue_.size() > idle_) && threads_.size() < most_threads_)
      threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    if (is_required) throw;
    most_threads_ = threads_.size();  // The system has no more.
  }
  changed_.notify_one();
}

void Workers::serve() {
  while (true) {
    std::unique_lock guard(mutex_);
    ++idle_;
    changed_.wait(guard, [&] { return closing_ || !queue_.empty(); });
    --idle_;
    if (closing_) return;
    const std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    guard.unlock();
    try {
      work();
    } catch (const std::exception&) {
      continue;
    }
  }
}

}  // namespace tfprov
