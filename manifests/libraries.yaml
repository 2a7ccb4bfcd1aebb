# What the system's loader has to find. A library that nothing here leads to is optional.
catalog: 1

libraries:
  # What activation puts on the library path.
  folders:
    - lib/python*/site-packages/nvidia/*/lib
    - Lib/site-packages/nvidia/*/bin
    - Lib/site-packages/nvidia/*/bin/x86_64
  files:
    - lib/libcublas*
    - lib/libcudart.so*
    - lib/libcudnn*
    - lib/libcufft*
    - lib/libcupti.so*
    - lib/libcurand.so*
    - lib/libcusolver*
    - lib/libcusparse*
    - lib/libnccl.so*
    - lib/libnpp*
    - lib/libnvJitLink.so*
    - lib/libnvrtc*
    - lib/libnvToolsExt.so*
  # What a library opens by a name with no version, which only development packages have. It aborts
  # the process if that is missing, so the stack gets that name for the first file that matches.
  unversioned:
    libcudnn_cnn_infer.so.8:
      libnvrtc.so: [libnvrtc.so.*, libnvrtc-*.so.11.2]
      libcuda.so: [libcuda.so.1]
  driver: [libcuda.so.1, libnvidia-ml.so.1, nvcuda.dll]
  # What Windows itself has.
  system: [advapi32.dll, api-ms-win-*, bcrypt*.dll, cfgmgr32.dll, comctl32.dll, comdlg32.dll, crypt32.dll,
           dbghelp.dll, ext-ms-*, gdi32.dll, imagehlp.dll, iphlpapi.dll, kernel32.dll, msvcrt.dll, ncrypt.dll,
           ntdll.dll, ole32.dll, oleaut32.dll, powrprof.dll, propsys.dll, psapi.dll, rpcrt4.dll, secur32.dll,
           setupapi.dll, shell32.dll, shlwapi.dll, ucrtbase.dll, user32.dll, userenv.dll, version.dll,
           winmm.dll, wldap32.dll, ws2_32.dll, wsock32.dll]
  # By the lower-case name of what is missing: the package that `apply` adds for it.
  packages:
    libcrypt.so.1: conda:libxcrypt
    libcudart.so.12: pypi:nvidia-cuda-runtime-cu12
    libcudart.so.13: pypi:nvidia-cuda-runtime
    libegl.so.1: conda:libegl
    libfontconfig.so.1: conda:fontconfig
    libfreetype.so.6: conda:freetype
    libgfortran.so.4: conda:libgfortran4
    libgfortran.so.5: conda:libgfortran5
    libgl.so.1: conda:libgl
    libglib-2.0.so.0: conda:libglib
    libglu.so.1: conda:libglu
    libgomp.so.1: conda:libgomp
    libgthread-2.0.so.0: conda:libglib
    libice.so.6: conda:xorg-libice
    libopengl.so.0: conda:libopengl
    libsm.so.6: conda:xorg-libsm
    libsndfile.so*: conda:libsndfile
    libstdc++.so.6: conda:libstdcxx-ng
    libusb-1.0.so.0: conda:libusb
    libx11.so.6: conda:xorg-libx11
    libxcb.so.1: conda:libxcb
    libxext.so.6: conda:xorg-libxext
    libxkbcommon.so.0: conda:libxkbcommon
    libxrender.so.1: conda:xorg-libxrender
  # The same, for the message where it does not, or where that has not helped.
  remedies:
    libgfortran.so.3: add `libgfortran=3` from conda
    libgfortran.so.4: add `libgfortran4` from conda
    libgfortran.so.5: add `libgfortran5` from conda
    libgomp.so.1: add `libgomp` from conda
    libstdc++.so.6: add `libstdcxx-ng` from conda
    libcrypt.so.1: add `libxcrypt` from conda, or the system's libxcrypt-compat
    libnsl.so.1: install the system's libnsl
    libgl.so.1: add `libgl` from conda
    libglib-2.0.so.0: add `glib` from conda
    libcudnn*: add cuDNN of that major version; `cudnn` under `stack` brings it
    cudnn*.dll: add cuDNN of that major version; `cudnn` under `stack` brings it
    libcu*: add the CUDA release that has it; `cuda` under `stack` brings it
    cu*64_*.dll: add the CUDA release that has it; `cuda` under `stack` brings it
    libnv*: add the CUDA release that has it; `cuda` under `stack` brings it
    msvcp140*.dll: add `vc14_runtime` from conda, or install the VC++ redistributable
    vcruntime140*.dll: add `vc14_runtime` from conda, or install the VC++ redistributable
    zlibwapi.dll: add `libzlib-wapi` from conda

# What programs write into a stack as they run, which `verify --files` lets be.
caches: ["*.pyc", "*/__pycache__/*", "var/cache/*", "*/lib2to3/*.pickle"]

# Only here for its anchor.
scripts:
  tensorflow: &tensorflow
    - ${site}/tensorflow*/libtensorflow_framework.so.2
    - ${site}/tensorflow*/python/_pywrap_tensorflow.so
    - ${site}/tensorflow*/python/_pywrap_tensorflow.pyd
    - ${site}/tensorflow*/python/_pywrap_tensorflow_internal.so
    - ${site}/tensorflow*/python/_pywrap_tensorflow_internal.pyd

rules:
  python-loads:
    when: {python: "*"}
    loads: [lib/python*/lib-dynload/_ctypes.*, lib/python*/lib-dynload/_ssl.*, lib/python*/lib-dynload/zlib.*,
            DLLs/_ctypes.pyd, DLLs/_ssl.pyd]
    folders: [Library/bin]
  numpy-loads:
    when: {numpy: "*"}
    loads: ["${site}/numpy/*core/*multiarray*.so", "${site}/numpy/*core/*multiarray*.pyd",
            "${site}/numpy/linalg/*.so", "${site}/numpy/linalg/*.pyd"]
    folders: ["${site}/numpy/.libs", "${site}/numpy.libs", Library/bin]
  scipy-loads:
    when: {scipy: "*"}
    loads: ["${site}/scipy/linalg/_fblas*.so"]
  tensorflow-loads:
    when: {tensorflow: "*"}
    loads: *tensorflow
    folders: [Library/bin]
    kernels: ["${site}/tensorflow*/python/_pywrap_tensorflow*", "${site}/tensorflow/libtensorflow_*.so.2"]
  pytorch-loads:
    when: {pytorch: "*"}
    loads: ["${site}/torch/lib/libtorch_global_deps.so", "${site}/torch/_C.*.so", "${site}/torch/_C.*.pyd"]
    folders: ["${site}/torch/lib", "${site}/nvidia/*/lib", "${site}/cusparselt/lib", Library/bin]
    kernels: ["${site}/torch/lib/*torch_cuda*", "${site}/torch/lib/libtorch.so", "${site}/torch/lib/*caffe2_gpu*"]
  jax-loads:
    when: {jax: "*"}
    loads: ["${site}/jaxlib/xla_extension.so", "${site}/jaxlib/_jax.so", "${site}/jax_plugins/xla_cuda*/*.so"]
    folders: ["${site}/nvidia/*/lib"]
    kernels: ["${site}/jax_plugins/xla_cuda*/*.so", "${site}/jaxlib/xla_extension.so"]
  onnxruntime-loads:
    when: {onnxruntime: "*"}
    device: gpu
    kernels: ["${site}/onnxruntime/capi/*onnxruntime_providers_cuda.*"]
  vllm-loads:
    when: {vllm: "*"}
    kernels: ["${site}/vllm/_C*.so"]
  cuda-loads:
    when: {cuda: "*"}
    opens: [libcudart.so.*, cudart64_*.dll]
    folders: &cuda ["${site}/nvidia/*/lib", "${site}/nvidia/*/bin", "${site}/nvidia/*/bin/x86_64", lib, Library/bin]
    kernels: [lib/libcublas*.so.*, cuda/lib64/libcublas*.so.*, "${site}/nvidia/*/lib/libcublas*.so.*"]
  cudnn-loads:
    when: {cudnn: "*"}
    opens: [libcudnn.so.*, cudnn64_*.dll]
    folders: *cuda
    kernels: [lib/libcudnn*.so.*, cud*/lib64/libcudnn*.so.*, "${site}/nvidia/cudnn/lib/libcudnn*.so.*"]
  # From 8 on, cuDNN loads its parts at their first use, and aborts if one is missing.
  cudnn-8-opens:
    when: {cudnn: 8}
    opens: [libcudnn_ops_infer.so.8, libcudnn_ops_train.so.8, libcudnn_cnn_infer.so.8, libcudnn_cnn_train.so.8,
            cudnn_ops_infer64_8.dll, cudnn_ops_train64_8.dll, cudnn_cnn_infer64_8.dll, cudnn_cnn_train64_8.dll]
    folders: *cuda
  cudnn-9-opens:
    when: {cudnn: 9}
    opens: [libcudnn_graph.so.9, libcudnn_ops.so.9, libcudnn_cnn.so.9, libcudnn_engines_precompiled.so.9,
            cudnn_graph64_9.dll, cudnn_ops64_9.dll, cudnn_cnn64_9.dll, cudnn_engines_precompiled64_9.dll]
    folders: *cuda

  # These releases load CUDA by name, and go on with the CPU if one library is missing.
  tensorflow-1.0-opens:
    when: {tensorflow: "<=1.0"}
    from: pip
    device: gpu
    loads: *tensorflow
    opens: [libcublas.so.8.0, libcufft.so.8.0, libcurand.so.8.0, libcudnn.so*,
            cublas64_80.dll, cufft64_80.dll, curand64_80.dll, cudnn64_5.dll]
  tensorflow-2.0-opens:
    when: {tensorflow: ">=1.14,<=2.0"}
    from: pip
    device: gpu
    loads: *tensorflow
    opens: [libcudart.so.10.0, libcublas.so.10.0, libcufft.so.10.0, libcurand.so.10.0, libcusolver.so.10.0, libcusparse.so.10.0, libcudnn.so.7,
            cudart64_100.dll, cublas64_100.dll, cufft64_100.dll, curand64_100.dll, cusolver64_100.dll, cusparse64_100.dll, cudnn64_7.dll]
  tensorflow-2.3-opens:
    when: {tensorflow: ">=2.1,<=2.3"}
    from: pip
    device: gpu
    loads: *tensorflow
    opens: [libcudart.so.10.1, libcublas.so.10, libcufft.so.10, libcurand.so.10, libcusolver.so.10, libcusparse.so.10, libcudnn.so.7,
            cudart64_101.dll, cublas64_10.dll, cufft64_10.dll, curand64_10.dll, cusolver64_10.dll, cusparse64_10.dll, cudnn64_7.dll]
  tensorflow-2.4-opens:
    when: {tensorflow: "2.4"}
    from: pip
    device: gpu
    loads: *tensorflow
    opens: [libcudart.so.11.0, libcublas.so.11, libcufft.so.10, libcurand.so.10, libcusolver.so.10, libcusparse.so.11, libcudnn.so.8,
            cudart64_110.dll, cublas64_11.dll, cufft64_10.dll, curand64_10.dll, cusolver64_10.dll, cusparse64_11.dll, cudnn64_8.dll]
  tensorflow-2.14-opens:
    when: {tensorflow: ">=2.5,<=2.14"}
    from: pip
    device: gpu
    loads: *tensorflow
    opens: [libcudart.so.11.0, libcublas.so.11, libcufft.so.10, libcurand.so.10, libcusolver.so.11, libcusparse.so.11, libcudnn.so.8,
            cudart64_110.dll, cublas64_11.dll, cufft64_10.dll, curand64_10.dll, cusolver64_11.dll, cusparse64_11.dll, cudnn64_8.dll]
  tensorflow-2.17-opens:
    when: {tensorflow: ">=2.15,<=2.17"}
    from: pip
    device: gpu
    loads: *tensorflow
    opens: [libcudart.so.12, libcublas.so.12, libcufft.so.11, libcusolver.so.11, libcusparse.so.12, libcudnn.so.8]
  tensorflow-2.22-opens:
    when: {tensorflow: ">=2.18,<=2.22"}
    from: pip
    device: gpu
    loads: *tensorflow
    opens: [libcudart.so.12, libcublas.so.12, libcufft.so.11, libcusolver.so.11, libcusparse.so.12, libcudnn.so.9]
