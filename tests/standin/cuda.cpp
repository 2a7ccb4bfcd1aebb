// Stands in for NVIDIA's driver, runtime and cuBLAS at once, and computes on the CPU.
// STANDIN_GPUS is how many GPUs there are. STANDIN_FAULT is wrong, idle, status or crash.

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

namespace {

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

int give(int* result, int value) {
  *result = value;
  return 0;
}

int gpu_count() {
  return std::stoi("0" + std::string(setting("STANDIN_GPUS")));
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) {
  return 0;
}
int cuDriverGetVersion(int* version) {
  return give(version, 12040);
}
int cuDeviceGetCount(int* count) {
  return give(count, gpu_count());
}
int cuDeviceGet(int* device, int ordinal) {
  return give(device, ordinal);
}
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  return give(value, attribute == 75 ? 6 : 1);
}
int cuDeviceGetName(char* name, int size, int /*device*/) {
  std::strncpy(name, "Stand-in GPU", static_cast<size_t>(size));
  return 0;
}

const char* cudaGetErrorName(int /*status*/) {
  return "cudaErrorUnknown";
}
int cudaGetDeviceCount(int* count) {
  return give(count, gpu_count());
}
int cudaSetDevice(int /*device*/) {
  return 0;
}
int cudaMalloc(void** memory, size_t size) {
  *memory = std::malloc(size);
  return 0;
}
int cudaFree(void* memory) {
  std::free(memory);
  return 0;
}
int cudaMemcpy(void* to, const void* from, size_t size, int /*direction*/) {
  std::memcpy(to, from, size);
  return 0;
}

int cublasCreate_v2(void** /*handle*/) {
  return 0;
}
int cublasDestroy_v2(void* /*handle*/) {
  return 0;
}
int cublasGetVersion_v2(void* /*handle*/, int* version) {
  return give(version, 10000);
}

int cublasSgemm_v2(void* /*handle*/, int /*transpose_a*/, int /*transpose_b*/, int m, int n, int k,
                   const float* alpha, const float* a, int lda, const float* b, int ldb,
                   const float* /*beta*/, float* c, int ldc) {
  const std::string_view fault = setting("STANDIN_FAULT");
  if (fault == "crash") std::raise(SIGSEGV);
  if (fault == "status") return 13;
  if (fault == "idle") return 0;
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < m; ++row) {
      float sum = 0;
      for (int i = 0; i < k; ++i) sum += a[i * lda + row] * b[column * ldb + i];
      c[column * ldc + row] = *alpha * sum;
    }
  }
  if (fault == "wrong" && m > 100) c[m * n - 1] += 1;
  return 0;
}
}
