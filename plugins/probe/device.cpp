#include "plugins/probe/device.hpp"

#include <numeric>

#include <fmt/core.h>

namespace tfprov::probe {

Device::Device(const Driver& driver, int ordinal, Gpu gpu)
    : driver(driver), ordinal(ordinal), gpu(std::move(gpu)) {
  int device = 0;
  driver.cuDeviceGet(&device, ordinal);
  driver.cuDevicePrimaryCtxRetain(&context_, device);
}

double Device::seconds(const std::function<void()>& work, int runs) const {
  auto best = std::chrono::duration<double>::max();
  for (int run = 0; run < runs; ++run) {
    driver.cuCtxSynchronize();
    const auto start = std::chrono::steady_clock::now();
    work();
    driver.cuCtxSynchronize();
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

bool Device::is_crowded() const {
  constexpr size_t kAmple = size_t{4} << 30U;
  size_t free = 0;
  size_t total = 0;
  driver.cuMemGetInfo_v2(&free, &total);
  return free < kAmple && free <= total / 2;
}

Buffer::Buffer(const Driver& driver, size_t size) : driver_(driver), size_(size) {
  driver.cuMemAlloc_v2(&address, size);
  driver.cuMemsetD8_v2(address, 0xFF, size);
}

std::string check_device(const Device& device) {
  constexpr size_t kBytes = 16 << 20;
  const Driver& driver = device.driver;
  size_t free = 0;
  size_t total = 0;
  driver.cuMemGetInfo_v2(&free, &total);
  std::vector<uint32_t> sent(kBytes / sizeof(uint32_t));
  std::iota(sent.begin(), sent.end(), 1U);
  std::vector<uint32_t> received(sent.size());
  const Buffer first(driver, kBytes);
  const Buffer second(driver, kBytes);
  const auto speed = [&](const std::function<void()>& copy) {
    return kBytes / device.seconds(copy, 2) / 1e9;
  };
  const double in = speed([&] { driver.cuMemcpyHtoD_v2(first.address, sent.data(), kBytes); });
  const double within =
      speed([&] { driver.cuMemcpyDtoD_v2(second.address, first.address, kBytes); });
  const double out =
      speed([&] { driver.cuMemcpyDtoH_v2(received.data(), second.address, kBytes); });
  if (received != sent) fail("memory that was copied there and back has changed");
  return fmt::format(
      "{}: capability {}, {} of {} MiB free; {:.1f} GB/s in, {:.1f} out, {:.0f} within",
      device.gpu.label(), device.gpu.capability, free >> 20U, total >> 20U, in, out, within);
}

}  // namespace tfprov::probe
