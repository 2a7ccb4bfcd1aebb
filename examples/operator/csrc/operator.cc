#include <torch/extension.h>

void scaled_add_on_gpu(const float* x, const float* y, float factor, float* sum, int64_t size);

torch::Tensor scaled_add(torch::Tensor x, torch::Tensor y, float factor) {
  TORCH_CHECK(x.sizes() == y.sizes() && x.device() == y.device(), "x and y must be alike");
  x = x.contiguous();
  y = y.contiguous();
  torch::Tensor sum = torch::empty_like(x);
  const float* first = x.data_ptr<float>();
  const float* second = y.data_ptr<float>();
  float* result = sum.data_ptr<float>();
  if (x.is_cuda()) {
#ifdef WITH_CUDA
    const at::DeviceGuard guard(x.device());
    scaled_add_on_gpu(first, second, factor, result, x.numel());
#else
    TORCH_CHECK(false, "scaled_add was built for the CPU");
#endif
  } else {
    for (int64_t i = 0; i < x.numel(); ++i) result[i] = first[i] + factor * second[i];
  }
  return sum;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("scaled_add", &scaled_add);
}
