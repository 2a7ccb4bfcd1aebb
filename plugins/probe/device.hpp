#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "engine/target/target.hpp"
#include "plugins/probe/libraries.hpp"

namespace tfprov::probe {

/// One GPU's primary context, which the runtime and its libraries share.
class Device {
 public:
  Device(const Driver& driver, int ordinal, Gpu gpu);

  void make_current() const { driver.cuCtxSetCurrent(context_); }
  /// The shortest of some runs of `work`, until the GPU has finished it.
  double seconds(const std::function<void()>& work, int runs) const;
  /// Whether others have so much of its memory that a library may fail for want of more.
  bool is_crowded() const;

  const Driver& driver;
  int ordinal;
  Gpu gpu;

 private:
  Handle context_ = nullptr;
};

/// Memory on the current device. Every bit starts as one, which is NaN in each format, so that
/// work that was never done cannot pass.
class Buffer {
 public:
  Buffer(const Driver& driver, size_t size);
  template <class Value>
  Buffer(const Driver& driver, const std::vector<Value>& values)
      : Buffer(driver, values.size() * sizeof(Value)) {
    driver.cuMemcpyHtoD_v2(address, values.data(), size_);
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { driver_.cuMemFree_v2.unchecked(address); }

  template <class Value>
  std::vector<Value> read() const {
    std::vector<Value> values(size_ / sizeof(Value));
    driver_.cuMemcpyDtoH_v2(values.data(), address, size_);
    return values;
  }
  template <class Value>
  Value* as() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's own rule.
    return reinterpret_cast<Value*>(address);
  }

  DevicePointer address = 0;

 private:
  const Driver& driver_;
  size_t size_;
};

/// Copies memory each way, compares it, and returns the device's facts and speeds in words.
std::string check_device(const Device& device);

}  // namespace tfprov::probe
