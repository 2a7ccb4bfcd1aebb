// Stands in for NVIDIA's driver, runtime, cuBLAS and cuDNN at once, and computes on the CPU.
//
// STANDIN_GPUS is how many GPUs there are. These have a value for each, with commas, or one for
// all:
//   STANDIN_CAPABILITY  as in 61
//   STANDIN_MEMORY      in MiB
//   STANDIN_STATE       free; exclusive, full, crowded or mps-full where others use it; mig where
//   it
//                       is split, and mig-empty where it then has no instance
// CUDA_VISIBLE_DEVICES is honoured. STANDIN_KERNEL_MODULE=geforce or =newer makes this a
// forward-compatibility library that the machine refuses, and STANDIN_MPS=down a client with no
// server. STANDIN_LOG names a file that gets a line for each context, and STANDIN_SECONDS delays
// each. STANDIN_FAULT is WHERE:WHAT. WHERE is a function's name, to which a product adds `/ROWS`.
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

std::vector<std::string> items_of(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

std::string setting_of(int gpu, const char* name, const char* fallback) {
  const std::vector<std::string> values = items_of(setting(name, fallback));
  return values.at(std::min<size_t>(gpu, values.size() - 1));
}

std::string state_of(int gpu) {
  return setting_of(gpu, "STANDIN_STATE", "free");
}
size_t memory_of(int gpu) {
  return std::stoull(setting_of(gpu, "STANDIN_MEMORY", "16384")) << 20U;
}
/// It is kept in the environment, since each library is a copy of this one with variables of its
/// own.
int current_gpu() {
  return std::stoi(setting("STANDIN_CURRENT", "0"));
}

/// As NVIDIA's guides have it: the list ends at its first entry that is no GPU, and where there is
/// a MIG instance, a process sees one of those and nothing else.
std::vector<int> visible_gpus() {
  std::vector<std::string> all;
  for (int gpu = 0; gpu < std::stoi(setting("STANDIN_GPUS", "0")); ++gpu)
    all.push_back(std::to_string(gpu));
  std::vector<int> visible;
  for (std::string id : std::getenv("CUDA_VISIBLE_DEVICES") != nullptr
                            ? items_of(setting("CUDA_VISIBLE_DEVICES"))
                            : all) {
    if (id.starts_with("MIG-") || id.starts_with("GPU-")) id.erase(0, 4);
    if (!std::ranges::contains(all, id)) break;
    if (state_of(std::stoi(id)) == "mig") return {std::stoi(id)};
    if (state_of(std::stoi(id)) != "mig-empty") visible.push_back(std::stoi(id));
  }
  return visible;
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
  // This cuBLAS says it is 10.0, which on capability 7 stops at so many batches in fp16.
  if (sizeof(Value) == 2 && setting_of(current_gpu(), "STANDIN_CAPABILITY", "61")[0] == '7')
    sums.resize(std::min(sums.size(), m * n * 65'535));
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
#include <map>
#include <sstream>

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
int cuInit(unsigned) {
  if (const std::string module = setting("STANDIN_KERNEL_MODULE"); !module.empty()) return module == "geforce" ? 804 : 803;
  if (setting("STANDIN_MPS") == "down") return 805;
  return visible_gpus().empty() && setting("STANDIN_GPUS", "0") != "0" ? 100 : status_of("cuInit");
}
int cuDeviceTotalMem_v2(size_t* bytes, int gpu) { return give(bytes, memory_of(gpu)); }
int cuDriverGetVersion(int* version) { return give(version, 12040); }
int cuGetErrorName(int status, const char** name) {
  static const std::map<int, const char*> kNames{{2, "CUDA_ERROR_OUT_OF_MEMORY"}, {46, "CUDA_ERROR_DEVICE_UNAVAILABLE"},
      {100, "CUDA_ERROR_NO_DEVICE"}, {803, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"}, {804, "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE"},
      {805, "CUDA_ERROR_MPS_CONNECTION_FAILED"}, {808, "CUDA_ERROR_MPS_MAX_CLIENTS_REACHED"}};
  return give(name, kNames.contains(status) ? kNames.at(status) : "CUDA_ERROR_UNKNOWN");
}
int cuDeviceGetCount(int* count) { return give(count, static_cast<int>(visible_gpus().size())); }
int cuDeviceGet(int* device, int ordinal) { return give(device, visible_gpus().at(ordinal)); }
int cuDeviceGetAttribute(int* value, int attribute, int gpu) {
  const int capability = std::stoi(setting_of(gpu, "STANDIN_CAPABILITY", "61"));
  return give(value, attribute == 75 ? capability / 10 : capability % 10);
}
int cuDeviceGetName(char* name, int size, int gpu) { std::strncpy(name, state_of(gpu) == "mig" ? "Stand-in GPU MIG 1g.5gb" : "Stand-in GPU", static_cast<size_t>(size)); return 0; }
int cuDevicePrimaryCtxRetain(Handle*, int gpu) {
  static std::string current = "STANDIN_CURRENT=" + std::to_string(gpu);
  putenv(current.data());
  std::ofstream(setting("STANDIN_LOG"), std::ios::app) << gpu << '\n';
  std::this_thread::sleep_for(std::chrono::duration<double>(std::stod(setting("STANDIN_SECONDS", "0"))));
  const std::string state = state_of(gpu);
  return state == "exclusive" ? 46 : state == "full" ? 2 : state == "mps-full" ? 808 : status_of("cuDevicePrimaryCtxRetain");
}
int cuCtxSetCurrent(Handle) { return 0; }
int cuCtxSynchronize() { return 0; }
int cuMemGetInfo_v2(size_t* free, size_t* total) { *total = memory_of(current_gpu());
  return give(free, state_of(current_gpu()) == "crowded" ? size_t{90} << 20U : *total / 2); }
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

int cublasCreate_v2(Handle*) { return state_of(current_gpu()) == "crowded" ? 1 : status_of("cublasCreate"); }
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
