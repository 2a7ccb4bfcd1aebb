// The functions and constants that the probe uses, as CUDA 8 to 13 and cuDNN 5 to 9 all have them,
// so that the build needs no toolkit. tests/headers.cpp holds them against the real headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tfprov::probe {

using Handle = void*;
using DevicePointer = unsigned long long;
using Half = uint16_t;

// clang-format off
#define TFPROV_DRIVER_API(F) \
  F(cuInit, int(unsigned)) \
  F(cuDriverGetVersion, int(int*)) \
  F(cuGetErrorName, int(int, const char**)) \
  F(cuDeviceGetCount, int(int*)) \
  F(cuDeviceGet, int(int*, int)) \
  F(cuDeviceGetName, int(char*, int, int)) \
  F(cuDeviceGetAttribute, int(int*, int, int)) \
  F(cuDevicePrimaryCtxRetain, int(Handle*, int)) \
  F(cuCtxSetCurrent, int(Handle)) \
  F(cuCtxSynchronize, int()) \
  F(cuMemGetInfo_v2, int(size_t*, size_t*)) \
  F(cuMemAlloc_v2, int(DevicePointer*, size_t)) \
  F(cuMemFree_v2, int(DevicePointer)) \
  F(cuMemcpyHtoD_v2, int(DevicePointer, const void*, size_t)) \
  F(cuMemcpyDtoH_v2, int(void*, DevicePointer, size_t)) \
  F(cuMemcpyDtoD_v2, int(DevicePointer, DevicePointer, size_t)) \
  F(cuMemsetD8_v2, int(DevicePointer, unsigned char, size_t)) \
  F(cuModuleLoadData, int(Handle*, const void*)) \
  F(cuModuleGetFunction, int(Handle*, Handle, const char*)) \
  F(cuLaunchKernel, int(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**))

#define TFPROV_RUNTIME_API(F) \
  F(cudaSetDevice, int(int)) \
  F(cudaFree, int(void*)) \
  F(cudaGetErrorName, const char*(int))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define TFPROV_GEMM(T) int(Handle, int, int, int, int, int, const T*, const T*, int, const T*, int, const T*, T*, int)
#define TFPROV_BATCHED_GEMM(T) \
  int(Handle, int, int, int, int, int, const T*, const T*, int, long long, const T*, int, long long, const T*, T*, int, long long, int)
#define TFPROV_CUBLAS_API(F) \
  F(cublasCreate_v2, int(Handle*)) \
  F(cublasDestroy_v2, int(Handle)) \
  F(cublasGetVersion_v2, int(Handle, int*)) \
  F(cublasSgemm_v2, TFPROV_GEMM(float)) \
  F(cublasHgemm, TFPROV_GEMM(Half)) \
  F(cublasSgemmStridedBatched, TFPROV_BATCHED_GEMM(float)) \
  F(cublasHgemmStridedBatched, TFPROV_BATCHED_GEMM(Half))

// In cuDNN 5, cudnnSetConvolution2dDescriptor lacks the last argument, and ignores it.
#define TFPROV_CUDNN_API(F) \
  F(cudnnGetVersion, size_t()) \
  F(cudnnGetErrorString, const char*(int)) \
  F(cudnnCreate, int(Handle*)) \
  F(cudnnDestroy, int(Handle)) \
  F(cudnnCreateTensorDescriptor, int(Handle*)) \
  F(cudnnCreateFilterDescriptor, int(Handle*)) \
  F(cudnnCreateConvolutionDescriptor, int(Handle*)) \
  F(cudnnSetTensor4dDescriptor, int(Handle, int, int, int, int, int, int)) \
  F(cudnnSetFilter4dDescriptor, int(Handle, int, int, int, int, int, int)) \
  F(cudnnSetConvolution2dDescriptor, int(Handle, int, int, int, int, int, int, int, int)) \
  F(cudnnGetConvolutionForwardWorkspaceSize, int(Handle, Handle, Handle, Handle, Handle, int, size_t*)) \
  F(cudnnConvolutionForward, int(Handle, const void*, Handle, const void*, Handle, const void*, Handle, int, void*, size_t, const void*, Handle, void*))

#define TFPROV_CONSTANTS(F) \
  F(kNoDevice, CUDA_ERROR_NO_DEVICE, 100) \
  F(kStubLibrary, CUDA_ERROR_STUB_LIBRARY, 34) \
  F(kSystemNotReady, CUDA_ERROR_SYSTEM_NOT_READY, 802) \
  F(kDriverMismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803) \
  F(kCompatNotSupported, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, 804) \
  F(kFirstMpsError, CUDA_ERROR_MPS_CONNECTION_FAILED, 805) \
  F(kLastMpsError, CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED, 809) \
  F(kCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  F(kCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  F(kNoTranspose, CUBLAS_OP_N, 0) \
  F(kNchw, CUDNN_TENSOR_NCHW, 0) \
  F(kFloat, CUDNN_DATA_FLOAT, 0) \
  F(kCrossCorrelation, CUDNN_CROSS_CORRELATION, 1) \
  F(kImplicitGemm, CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, 0)

// cuBLAS has no function for these names before 11.4.
#define TFPROV_CUBLAS_STATUSES(F) \
  F(CUBLAS_STATUS_NOT_INITIALIZED, 1) \
  F(CUBLAS_STATUS_ALLOC_FAILED, 3) \
  F(CUBLAS_STATUS_INVALID_VALUE, 7) \
  F(CUBLAS_STATUS_ARCH_MISMATCH, 8) \
  F(CUBLAS_STATUS_EXECUTION_FAILED, 13) \
  F(CUBLAS_STATUS_INTERNAL_ERROR, 14) \
  F(CUBLAS_STATUS_NOT_SUPPORTED, 15)
// clang-format on

#define TFPROV_DEFINE(name, theirs, value) constexpr int name = value;
// NOLINTEND(bugprone-macro-parentheses)
TFPROV_CONSTANTS(TFPROV_DEFINE)
#undef TFPROV_DEFINE

}  // namespace tfprov::probe
