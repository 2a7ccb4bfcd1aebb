// Stands in for NVIDIA's driver, runtime, cuBLAS and cuDNN at once, and computes on the CPU.
//
// STANDIN_GPUS is how many GPUs there are, and STANDIN_CAPABILITY theirs, as in 61.
// STANDIN_FAULT is WHERE:WHAT. WHERE is a function's name, to which a product adds `/ROWS`.
// WHAT is wrong, nan, idle, crash, hang, compile, or a status to return.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "plugins/probe/api.hpp"

namespace {

using tfprov::probe::DevicePointer;
using tfprov::probe::Half;
using tfprov::probe::Handle;

struct Index {
  unsigned x, y;
} blockIdx, blockDim, threadIdx;

std::string setting(const char* name, const char* fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

template <class Value>
int give(Value* result, Value value) {
  *result = value;
  return 0;
}

void* host(DevicePointer address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Does `work`, which fills `result`, unless the fault that is set for `where` comes first.
template <class Work>
int unless_faulty(const std::string& where, std::vector<float>& result, Work work) {
  const std::string fault = setting("STANDIN_FAULT");
  const size_t colon = fault.find(':');
  const std::string what = colon != std::string::npos && where.starts_with(fault.substr(0, colon))
                               ? fault.substr(colon + 1)
                               : "";
  volatile int* volatile nowhere = nullptr;
  if (what == "crash") *nowhere = 0;
  if (what == "compile") {
    std::filesystem::create_directories(setting("CUDA_CACHE_PATH"));
    std::ofstream(setting("CUDA_CACHE_PATH") + "/module") << "code";
  }
  if (what == "hang" || what == "compile") std::this_thread::sleep_for(std::chrono::hours(1));
  if (!what.empty() && std::isdigit(what[0]) != 0) return std::stoi(what);
  if (what == "idle") result.clear();
  if (what != "idle") work();
  if (what == "wrong") result.back() += 1;
  if (what == "nan") result[result.size() / 2] = NAN;
  return 0;
}

int status_of(const std::string& where) {
  std::vector<float> nothing(1);
  return unless_faulty(where, nothing, [] {});
}

template <class Value>
int gemm(const std::string& name, size_t m, size_t n, size_t k, float alpha, const Value* a,
         size_t lda, size_t a_stride, const Value* b, size_t ldb, size_t b_stride, Value* c,
         size_t ldc, size_t c_stride, size_t batch) {
  const std::vector<float> left(a, a + (batch - 1) * a_stride + lda * k);
  std::vector<float> sums(m * n * batch);
  const int status = unless_faulty(name + "/" + std::to_string(m), sums, [&] {
    for (size_t column = 0; column < n * batch; ++column) {
      for (size_t i = 0; i < k; ++i) {
        // NOLINTNEXTLINE(readability-redundant-casting): it is a half in the other instance.
        const float factor = static_cast<float>(alpha) *
                             static_cast<float>(b[column / n * b_stride + column % n * ldb + i]);
        const float* from = &left[column / n * a_stride + i * lda];
        for (size_t row = 0; row < m; ++row) sums[column * m + row] += from[row] * factor;
      }
    }
  });
  for (size_t i = 0; status == 0 && i < sums.size(); ++i)
    c[i / m / n * c_stride + i / m % n * ldc + i % m] = static_cast<Value>(sums[i]);
  return status;
}

// The compiler's own half precision, so that the probe's encoding meets an independent one.
#ifdef __clang__
using Real16 = __fp16;
#else
__extension__ using Real16 = _Float16;
#endif

const Real16* real(const Half* values) {
  return reinterpret_cast<const Real16*>(values);
}

using Shape = std::array<int, 4>;

int describe(Handle descriptor, Shape shape) {
  return give(static_cast<Shape*>(descriptor), shape);
}

}  // namespace

#define KERNEL
#include "plugins/probe/multiply.cu"

extern "C" {

// A function whose definition below differs from the probe's declaration does not compile.
#define DECLARE(name, ...) std::type_identity_t<__VA_ARGS__> name;
TFPROV_DRIVER_API(DECLARE)
TFPROV_RUNTIME_API(DECLARE)
TFPROV_CUBLAS_API(DECLARE)
TFPROV_CUDNN_API(DECLARE)

// clang-format off
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int cuInit(unsigned) { return status_of("cuInit"); }
int cuDriverGetVersion(int* version) { return give(version, 12040); }
int cuGetErrorName(int status, const char** name) {
  return give(name, status == 2 ? "CUDA_ERROR_OUT_OF_MEMORY" : status == 46 ? "CUDA_ERROR_DEVICE_UNAVAILABLE" : "CUDA_ERROR_UNKNOWN");
}
int cuDeviceGetCount(int* count) { return give(count, std::stoi(setting("STANDIN_GPUS", "0"))); }
int cuDeviceGet(int* device, int ordinal) { return give(device, ordinal); }
int cuDeviceGetAttribute(int* value, int attribute, int) {
  const int capability = std::stoi(setting("STANDIN_CAPABILITY", "61"));
  return give(value, attribute == 75 ? capability / 10 : capability % 10);
}
int cuDeviceGetName(char* name, int size, int) { std::strncpy(name, "Stand-in GPU", static_cast<size_t>(size)); return 0; }
int cuDevicePrimaryCtxRetain(Handle*, int) { return status_of("cuDevicePrimaryCtxRetain"); }
int cuCtxSetCurrent(Handle) { return 0; }
int cuCtxSynchronize() { return 0; }
int cuMemGetInfo_v2(size_t* free, size_t* total) { return give(free, size_t{1} << 30U) + give(total, size_t{2} << 30U); }
int cuMemAlloc_v2(DevicePointer* address, size_t size) { return give(address, reinterpret_cast<DevicePointer>(std::malloc(size))) + status_of("cuMemAlloc"); }
int cuMemFree_v2(DevicePointer address) { std::free(host(address)); return 0; }
int cuMemcpyHtoD_v2(DevicePointer to, const void* from, size_t size) { std::memcpy(host(to), from, size); return 0; }
int cuMemcpyDtoH_v2(void* to, DevicePointer from, size_t size) { std::memcpy(to, host(from), size); return 0; }
int cuMemcpyDtoD_v2(DevicePointer to, DevicePointer from, size_t size) {
  std::vector<float> nothing(1);
  return unless_faulty("cuMemcpyDtoD", nothing, [&] { std::memcpy(host(to), host(from), size); });
}
int cuMemsetD8_v2(DevicePointer to, unsigned char value, size_t size) { std::memset(host(to), value, size); return 0; }
int cuModuleLoadData(Handle*, const void* text) {
  return std::strstr(static_cast<const char*>(text), ".entry multiply(") != nullptr ? status_of("cuModuleLoadData") : 218;
}
int cuModuleGetFunction(Handle*, Handle, const char* name) { return std::strcmp(name, "multiply"); }

const char* cudaGetErrorName(int) { return "cudaErrorUnknown"; }
int cudaSetDevice(int) { return 0; }
int cudaFree(void*) { return 0; }

int cublasCreate_v2(Handle*) { return status_of("cublasCreate"); }
int cublasDestroy_v2(Handle) { return 0; }
int cublasGetVersion_v2(Handle, int* version) { return give(version, 10000); }
int cublasSgemm_v2(Handle, int, int, int m, int n, int k, const float* alpha, const float* a, int lda, const float* b, int ldb, const float*, float* c, int ldc) {
  return gemm("cublasSgemm_v2", m, n, k, *alpha, a, lda, 0, b, ldb, 0, c, ldc, 0, 1);
}
int cublasHgemm(Handle, int, int, int m, int n, int k, const Half* alpha, const Half* a, int lda, const Half* b, int ldb, const Half*, Half* c, int ldc) {
  return gemm("cublasHgemm", m, n, k, *real(alpha), real(a), lda, 0, real(b), ldb, 0, reinterpret_cast<Real16*>(c), ldc, 0, 1);
}
int cublasSgemmStridedBatched(Handle, int, int, int m, int n, int k, const float* alpha, const float* a, int lda, long long sa, const float* b, int ldb, long long sb, const float*, float* c, int ldc, long long sc, int batch) {
  return gemm("cublasSgemmStridedBatched", m, n, k, *alpha, a, lda, sa, b, ldb, sb, c, ldc, sc, batch);
}
int cublasHgemmStridedBatched(Handle, int, int, int m, int n, int k, const Half* alpha, const Half* a, int lda, long long sa, const Half* b, int ldb, long long sb, const Half*, Half* c, int ldc, long long sc, int batch) {
  return gemm("cublasHgemmStridedBatched", m, n, k, *real(alpha), real(a), lda, sa, real(b), ldb, sb, reinterpret_cast<Real16*>(c), ldc, sc, batch);
}

size_t cudnnGetVersion() { return 7605; }
const char* cudnnGetErrorString(int) { return "CUDNN_STATUS_EXECUTION_FAILED"; }
int cudnnCreate(Handle*) { return 0; }
int cudnnDestroy(Handle) { return 0; }
int cudnnCreateTensorDescriptor(Handle* descriptor) { return give<Handle>(descriptor, new Shape); }
int cudnnCreateFilterDescriptor(Handle* descriptor) { return give<Handle>(descriptor, new Shape); }
int cudnnCreateConvolutionDescriptor(Handle*) { return 0; }
int cudnnSetTensor4dDescriptor(Handle descriptor, int, int, int n, int c, int h, int w) { return describe(descriptor, {n, c, h, w}); }
int cudnnSetFilter4dDescriptor(Handle descriptor, int, int, int k, int c, int h, int w) { return describe(descriptor, {k, c, h, w}); }
int cudnnSetConvolution2dDescriptor(Handle, int, int, int, int, int, int, int, int) { return 0; }
int cudnnGetConvolutionForwardWorkspaceSize(Handle, Handle, Handle, Handle, Handle, int, size_t* size) { return give(size, size_t{0}); }
// clang-format on

/// Runs the kernel's real source, a thread at a time.
int cuLaunchKernel(Handle, unsigned grid_x, unsigned grid_y, unsigned, unsigned block_x,
                   unsigned block_y, unsigned, unsigned, Handle, void** arguments, void**) {
  const auto matrix = [&](int i) { return *static_cast<float**>(arguments[i]); };
  const auto size = [&](int i) { return *static_cast<unsigned*>(arguments[i]); };
  std::vector<float> result(size_t{size(3)} * size(5), NAN);
  blockDim = {block_x, block_y};
  const int status = unless_faulty("cuLaunchKernel", result, [&] {
    for (unsigned x = 0; x < grid_x * block_x; ++x) {
      for (unsigned y = 0; y < grid_y * block_y; ++y) {
        blockIdx = {x / block_x, y / block_y};
        threadIdx = {x % block_x, y % block_y};
        multiply(matrix(0), matrix(1), result.data(), size(3), size(4), size(5));
      }
    }
  });
  std::ranges::copy(result, matrix(2));
  return status;
}

int cudnnConvolutionForward(Handle, const void*, Handle in, const void* x, Handle filter,
                            const void* w, Handle, int, void*, size_t, const void*, Handle out,
                            void* y) {
  const Shape from = *static_cast<Shape*>(in);
  const Shape window = *static_cast<Shape*>(filter);
  const Shape to = *static_cast<Shape*>(out);
  const auto at = [](const void* values, Shape shape, Shape i) {
    return static_cast<const float*>(
        values)[((i[0] * shape[1] + i[1]) * shape[2] + i[2]) * shape[3] + i[3]];
  };
  const auto each = [](Shape shape, const auto& visit) {
    for (int i = 0; i < shape[0] * shape[1] * shape[2] * shape[3]; ++i)
      visit(Shape{i / shape[3] / shape[2] / shape[1], i / shape[3] / shape[2] % shape[1],
                  i / shape[3] % shape[2], i % shape[3]});
  };
  std::vector<float> result;
  const int status = unless_faulty("cudnnConvolutionForward", result, [&] {
    each(to, [&](Shape o) {
      float& sum = result.emplace_back();
      each({1, window[1], window[2], window[3]}, [&](Shape t) {
        sum += at(w, window, {o[1], t[1], t[2], t[3]}) *
               at(x, from, {o[0], t[1], o[2] + t[2], o[3] + t[3]});
      });
    });
  });
  std::ranges::copy(result, static_cast<float*>(y));
  return status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
}
