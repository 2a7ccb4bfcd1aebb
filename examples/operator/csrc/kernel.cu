#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAException.h>

__global__ void kernel(const float* x, const float* y, float factor, float* sum, int64_t size) {
  const int64_t i = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < size) sum[i] = x[i] + factor * y[i];
}

void scaled_add_on_gpu(const float* x, const float* y, float factor, float* sum, int64_t size) {
  constexpr int kThreads = 256;
  if (size == 0) return;
  const auto blocks = static_cast<unsigned>((size + kThreads - 1) / kThreads);
  kernel<<<blocks, kThreads, 0, at::cuda::getCurrentCUDAStream()>>>(x, y, factor, sum, size);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}
