#include "plugins/probe/cublas_probe.hpp"

#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <vector>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace tfprov::probe {
namespace {

constexpr int kToDevice = 1;
constexpr int kToHost = 2;

[[noreturn]] void fail(std::string what) {
  throw Error({.code = ErrorCode::Verification, .what = std::move(what)});
}

/// The declarations are those that CUDA 8 to 13 share, so the build needs no toolkit.
struct Cuda {
  SharedLibrary runtime;
  SharedLibrary blas;

  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    if (const int status = runtime.function<int(Arguments...)>(name)(arguments...)) {
      fail(fmt::format("{} failed with {}", name,
                       runtime.function<const char*(int)>("cudaGetErrorName")(status)));
    }
  }

  template <class... Arguments>
  void call_blas(const char* name, Arguments... arguments) const {
    static const std::map<int, std::string> kStatuses{
        {1, "NOT_INITIALIZED"}, {3, "ALLOC_FAILED"},      {7, "INVALID_VALUE"},
        {8, "ARCH_MISMATCH"},   {13, "EXECUTION_FAILED"}, {14, "INTERNAL_ERROR"},
        {15, "NOT_SUPPORTED"}};
    if (const int status = blas.function<int(Arguments...)>(name)(arguments...)) {
      fail(fmt::format("{} failed with CUBLAS_STATUS_{}", name,
                       kStatuses.contains(status) ? kStatuses.at(status) : std::to_string(status)));
    }
  }
};

/// Column-major, as cuBLAS has it.
using Matrix = std::vector<float>;

/// `rows` by `inner` times `inner` by `columns`.
struct Shape {
  size_t rows, inner, columns;
};

/// Whole numbers from -8 to 8. Their products are exact in any order of addition, even in the
/// shorter formats of tensor cores, so the comparison needs no tolerance.
Matrix small_integers(size_t count, uint32_t seed) {
  Matrix values(count);
  for (float& value : values) {
    seed = seed * 1664525U + 1013904223U;
    value = static_cast<float>((seed >> 16U) % 17U) - 8.0F;
  }
  return values;
}

Matrix multiply_on_cpu(const Matrix& a, const Matrix& b, Shape shape) {
  Matrix c(shape.rows * shape.columns);
  for (size_t column = 0; column < shape.columns; ++column) {
    for (size_t k = 0; k < shape.inner; ++k) {
      const float factor = b[column * shape.inner + k];
      for (size_t row = 0; row < shape.rows; ++row)
        c[column * shape.rows + row] += a[k * shape.rows + row] * factor;
    }
  }
  return c;
}

Matrix multiply_on_gpu(const Cuda& cuda, void* handle, const Matrix& a, const Matrix& b,
                       Shape shape) {
  const auto upload = [&](const Matrix& matrix) {
    void* memory = nullptr;
    cuda.call("cudaMalloc", &memory, matrix.size() * sizeof(float));
    std::unique_ptr<void, int (*)(void*)> owned(memory,
                                                cuda.runtime.function<int(void*)>("cudaFree"));
    cuda.call("cudaMemcpy", memory, matrix.data(), matrix.size() * sizeof(float), kToDevice);
    return owned;
  };
  Matrix c(shape.rows * shape.columns, NAN);  // So that a kernel that never ran cannot pass.
  const auto on_gpu = std::array{upload(a), upload(b), upload(c)};
  const auto m = static_cast<int>(shape.rows);
  const auto n = static_cast<int>(shape.columns);
  const auto k = static_cast<int>(shape.inner);
  const float one = 1;
  const float zero = 0;
  cuda.call_blas("cublasSgemm_v2", handle, 0, 0, m, n, k, &one, on_gpu[0].get(), m, on_gpu[1].get(),
                 k, &zero, on_gpu[2].get(), m);
  cuda.call("cudaMemcpy", c.data(), on_gpu[2].get(), c.size() * sizeof(float), kToHost);
  return c;
}

void compare_products(const Cuda& cuda, void* handle, int device, Shape shape) {
  const Matrix a = small_integers(shape.rows * shape.inner, 1);
  const Matrix b = small_integers(shape.inner * shape.columns, 2);
  const Matrix expected = multiply_on_cpu(a, b, shape);
  const Matrix actual = multiply_on_gpu(cuda, handle, a, b, shape);
  const auto [want, got] = std::mismatch(expected.begin(), expected.end(), actual.begin());
  if (want == expected.end()) return;
  fail(fmt::format("GPU {} gives {} where the CPU gives {}, in a {}x{} by {}x{} product", device,
                   *got, *want, shape.rows, shape.inner, shape.inner, shape.columns));
}

}  // namespace

std::string probe_cublas(const std::string& cudart, const std::string& cublas) {
  constexpr std::array kShapes{Shape{2, 3, 2}, Shape{257, 129, 65}, Shape{512, 512, 512}};
  const Cuda cuda{SharedLibrary(cudart), SharedLibrary(cublas)};
  int count = 0;
  int version = 0;
  cuda.call("cudaGetDeviceCount", &count);
  if (count == 0) fail("the stack's CUDA sees no GPU");
  for (int device = 0; device < count; ++device) {
    void* handle = nullptr;
    cuda.call("cudaSetDevice", device);
    cuda.call_blas("cublasCreate_v2", &handle);
    cuda.call_blas("cublasGetVersion_v2", handle, &version);
    for (const Shape& shape : kShapes) compare_products(cuda, handle, device, shape);
    cuda.call_blas("cublasDestroy_v2", handle);
  }
  return fmt::format("cuBLAS {} matches the CPU in {} products on {} GPU{}", version,
                     kShapes.size(), count, count == 1 ? "" : "s");
}

}  // namespace tfprov::probe
