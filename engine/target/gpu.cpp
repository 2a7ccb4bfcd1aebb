#include "engine/target/gpu.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace tfprov {

std::string Gpu::label() const {
  return fmt::format("GPU {} ({})", id, name);
}

std::string GpuReport::str() const {
  Strings names;
  for (const Gpu& gpu : gpus) names.push_back(gpu.name);
  if (!withheld.empty()) return "no GPU for this process";
  if (cuda.empty()) return problem.empty() ? "no driver" : "no usable driver";
  return fmt::format("{} with {}",
                     driver.empty() ? "a driver for CUDA " + cuda
                                    : fmt::format("driver {} (CUDA {})", driver, cuda),
                     gpus.empty() ? "no GPU" : join(names, ", "));
}

}  // namespace tfprov
