#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace tfprov {

struct Gpu {
  std::string name;
  std::string capability;  // Such as 6.1.
  // Only one of this machine's has these, and they are not stored.
  std::string id{};     // What CUDA_VISIBLE_DEVICES takes for it: mostly its number.
  uint64_t memory = 0;  // In bytes; 0 if unknown.

  /// Such as `GPU 0 (NVIDIA A100)`.
  std::string label() const;
};

/// What NVIDIA's driver says of this machine.
struct GpuReport {
  std::vector<Gpu> gpus{};
  std::string cuda{};      // The newest CUDA that the driver runs.
  std::string problem{};   // Set when there is NVIDIA hardware but no usable driver.
  std::string driver{};    // Its own version, if it tells.
  std::string remedy{};    // For the problem.
  std::string withheld{};  // Why this process gets no GPU, though nothing is broken.

  /// Such as `driver 535.54.03 (CUDA 12.2) with NVIDIA A100`.
  std::string str() const;
  /// Why there are no `gpus`, in a clause of its own.
  std::string absence() const { return withheld.empty() ? "this machine has no GPU" : withheld; }
};

/// This machine's GPUs. Asking starts the driver, so that is put off until the answer matters.
class GpuQuery {
 public:
  explicit GpuQuery(std::function<GpuReport()> ask) : ask_(std::move(ask)) {}

  const GpuReport& operator()() const {
    const std::lock_guard guard(*mutex_);
    return report_ ? *report_ : report_.emplace(ask_());
  }
  bool was_asked() const { return report_.has_value(); }

 private:
  std::function<GpuReport()> ask_;
  std::shared_ptr<std::mutex> mutex_ = std::make_shared<std::mutex>();  // Checks run side by side.
  mutable std::optional<GpuReport> report_;
};

}  // namespace tfprov
