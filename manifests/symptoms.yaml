# What to do about a failed check, by what its output shows. The first that matches counts.
catalog: 1

symptoms:
  compiling:
    shows: the driver was still compiling
    remedy: >-
      the stack has no kernels for this GPU, and compiling them can take over an hour. Use a build
      that has them (`tfprov search NAME`), or run again with TFPROV_CHECK_TIMEOUT=7200; what is
      compiled is kept
  bytecode:
    shows: [marshal data too short, bad marshal data, EOF read where]
    remedy: a module's bytecode is damaged, as a crash can leave it. Run `tfprov apply --repair`
  busy:
    shows: [CUDA_ERROR_DEVICE_UNAVAILABLE, cudaErrorDevicesUnavailable, busy or unavailable, CUDA_ERROR_MPS_,
            cudaErrorMps]
    busy: always
    remedy: >-
      another process has the GPU to itself. See `nvidia-smi`, then wait, or choose a free one with
      CUDA_VISIBLE_DEVICES
  no-context:
    shows: cuDevicePrimaryCtxRetain failed with CUDA_ERROR_OUT_OF_MEMORY
    busy: always
    remedy: the GPU's memory is full. See `nvidia-smi`, then wait, or choose a free one with CUDA_VISIBLE_DEVICES
  memory:
    busy: if_crowded
    shows: [CUBLAS_STATUS_ALLOC_FAILED, CUDNN_STATUS_ALLOC_FAILED, CUDA_ERROR_OUT_OF_MEMORY,
            cudaErrorMemoryAllocation, out of memory, RESOURCE_EXHAUSTED]
    remedy: >-
      the GPU's memory is full. See `nvidia-smi`, then wait, or choose a free one with
      CUDA_VISIBLE_DEVICES. TensorFlow and JAX take most of it at their start, unless they run with
      TF_FORCE_GPU_ALLOW_GROWTH=true or XLA_PYTHON_CLIENT_PREALLOCATE=false
  no-kernel:
    shows: [no kernel image, NO_BINARY_FOR_GPU, cudaErrorNoKernelImageForDevice, ARCH_MISMATCH,
            invalid device function, CUDA_ERROR_INVALID_PTX]
    remedy: this build has no code for the GPU; `tfprov search NAME` lists those that have
  old-driver:
    shows: [cudaErrorInsufficientDriver, driver version is insufficient, UNSUPPORTED_PTX_VERSION]
    remedy: update the driver, or use an older CUDA; `tfprov search cuda` lists those that it runs
  no-driver:
    shows: [no usable driver, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH]
    remedy: install or repair the driver; after an update, restart the machine
  libdevice:
    shows: [libdevice not found, "Couldn't find a suitable version of ptxas", Failed to launch ptxas]
    remedy: XLA lacks ptxas or libdevice; run `tfprov lock --update`, or add the `ptxas` component of `cuda`
  cpu-fallback:
    checks: cuda
    shows: [fell back to the CPU, Cannot assign a device, Could not satisfy, not compiled with CUDA,
            Unknown backend, No CUDA GPUs are available, Found no NVIDIA driver]
    remedy: >-
      the framework does not see the GPU, and would run on the CPU. Use its GPU build;
      `tfprov search NAME` lists those that fit
  bad-driver:
    checks: cuda kernel
    shows: while
    remedy: >-
      none of the stack's libraries took part, so the fault is in the driver or the card. Restart the
      machine, then reinstall the driver
  bad-device:
    checks: cuda device
    shows: while
    remedy: the fault is in the driver or the card. Restart the machine, then reinstall the driver
  wrong-numbers:
    checks: cuda
    shows: [where the CPU gives, gives other numbers]
    remedy: >-
      this library computes wrongly on this GPU, and nothing trained with it could be trusted. Use a
      later CUDA; `tfprov search cuda` lists those that fit
  c-compiler:
    checks: cuda
    shows: Failed to find C compiler
    remedy: Triton compiles with a C compiler as it runs; add `gcc` from conda, or install the system's
  hang:
    checks: cuda
    shows: stopped at the time limit
    remedy: >-
      it hung. If `nvidia-smi` hangs too, restart the machine; otherwise use a later CUDA.
      TFPROV_CHECK_TIMEOUT sets the limit in seconds
  crash:
    checks: cuda
    shows: [killed by signal, crashed with status]
    remedy: >-
      the library crashed. Run `tfprov apply --repair` in case a file is damaged; otherwise use
      another release of it
  # The libraries say this when they cannot get memory for their own kernels.
  no-start:
    checks: cuda
    shows: [CUBLAS_STATUS_NOT_INITIALIZED, CUDNN_STATUS_NOT_INITIALIZED, CUDNN_STATUS_INTERNAL_ERROR,
            Failed to get convolution algorithm, DNN library initialization failed, Unable to find a valid cuDNN algorithm]
    busy: if_crowded
    remedy: >-
      the library could not start. If `nvidia-smi` shows the GPU's memory to be full, wait or choose a
      free one with CUDA_VISIBLE_DEVICES. Otherwise use another CUDA; `tfprov search cuda` lists those that fit
  library-error:
    checks: cuda
    shows: [CUBLAS_STATUS_, CUDNN_STATUS_]
    remedy: this library fails on this GPU. Use a later CUDA; `tfprov search cuda` lists those that fit
  instruction:
    checks: import
    shows: [killed by signal 4, crashed with status 0xC000001D]
    remedy: it uses instructions that this processor lacks; TensorFlow needs AVX from 1.6 on
