# NVIDIA's own downloads, and what is taken from them. A file with no checksum here has none that
# could be confirmed. `file` is the name that a browser saves it under, if not that of its path.
catalog: 1

nvidia:
  # Where people fetch a file by hand.
  pages:
    cuda: https://developer.nvidia.com/cuda-toolkit-archive
    cudnn: https://developer.nvidia.com/rdp/cudnn-archive (it needs a free NVIDIA account)

  # The parts of the toolkit: their files in an installer, and their redistributable archives.
  # Nothing else is installed. `usual` ones are what frameworks load.
  parts:
    cudart:
      usual: true
      files: [lib*/libcudart*, bin/*cudart*, lib/x64/cudart*, include/*, lib*/libnvJitLink.so*, bin/*nvJitLink*]
      archives: [cuda_cudart, libnvjitlink]
    cublas: {usual: true, files: [lib*/libcublas*.so*, bin/*cublas*, lib/x64/cublas*], archives: [libcublas]}
    cufft: {usual: true, files: [lib*/libcufft*.so*, bin/*cufft*, lib/x64/cufft*], archives: [libcufft]}
    curand: {usual: true, files: [lib*/libcurand.so*, bin/*curand*, lib/x64/curand*], archives: [libcurand]}
    cusolver: {usual: true, files: [lib*/libcusolver*.so*, bin/*cusolver*, lib/x64/cusolver*], archives: [libcusolver]}
    cusparse: {usual: true, files: [lib*/libcusparse.so*, bin/*cusparse*, lib/x64/cusparse*], archives: [libcusparse]}
    nvrtc: {usual: true, files: [lib*/libnvrtc*.so*, bin/*nvrtc*, lib/x64/nvrtc*], archives: [cuda_nvrtc]}
    nvtx: {usual: true, files: [lib*/libnvToolsExt.so*, bin/*nvToolsExt*], archives: [cuda_nvtx]}
    cupti: {usual: true, files: [extras/CUPTI/lib*, extras/CUPTI/include/*], archives: [cuda_cupti]}
    # What XLA compiles with.
    ptxas: {usual: true, files: [bin/ptxas*, bin/nvlink*, nvvm/libdevice/*], archives: [cuda_nvcc, libnvvm]}
    npp: {files: [lib*/libnpp*.so*, bin/*npp*, lib/x64/npp*], archives: [libnpp]}
    nvcc:
      files: [bin/nvcc*, bin/cudafe*, bin/fatbinary*, bin/ptxas*, bin/nvlink*, bin/bin2c*, bin/cuobjdump*,
              bin/crt/*, nvvm/*, lib*/stubs/*, lib*/libcudadevrt.a, lib*/libculibos.a, lib/x64/cuda*]
      archives: [cuda_nvcc, libnvvm, cuda_crt, cuda_cccl, cuda_cuobjdump, libnvptxcompiler]

  # Members of an installer that are not even unpacked.
  never: ["*NVIDIA-Linux*", "*Display.*", "*samples*", "*Samples*", "*nsight*", "*Nsight*", "*nvvp*",
          "*compat/*", "*jre/*", "*doc/*", "*GFExperience*", "*PhysX*", "*HDAudio*"]

  # `{root}` is the toolkit's folder, and `X_Y` in a name its version.
  env:
    cuda:
      CUDA_HOME: "{root}"
      CUDA_PATH: "{root}"
      CUDA_PATH_VX_Y: "{root}"
      CUDA_ROOT: "{root}"
      PATH: {prepend: ["{root}/bin"]}
      XLA_FLAGS: {flags: ["--xla_gpu_cuda_data_dir={root}"]}
    cudnn:
      CUDNN_HOME: "{root}"
      CUDNN_PATH: "{root}"

  # Releases that have a redistributable manifest. They are used only with `from: vendor`.
  redistributables:
    cuda:
      folder: nvidia/cuda/redist
      releases: [11.4.4, 11.5.2, 11.6.2, 11.7.1, 11.8.0, 12.0.1, 12.1.1, 12.2.2, 12.3.2, 12.4.1, 12.5.1,
                 12.6.3, 12.8.1, 12.9.1, 13.0.2, 13.1.0, 13.2.0, 13.3.0]
    cudnn:
      folder: nvidia/cudnn/redist
      releases: [9.1.0, 9.3.0, 9.5.1, 9.8.0, 9.10.2, 9.13.1]
      cuda: [11, 12, 13]

  downloads:
    - {package: cuda, version: 8.0.61, platform: linux-64, file: cuda_8.0.61_375.26_linux.run,
       path: nvidia-portal/cuda/8.0/Prod2/local_installers/cuda_8.0.61_375.26_linux-run,
       sha256: 9ceca9c2397f841024e03410bfd6eabfd72b384256fbed1c1e4834b5b0ce9dc4}
    - {package: cuda, version: 8.0.61, platform: win-64, file: cuda_8.0.61_win10.exe,
       path: nvidia-portal/cuda/8.0/Prod2/local_installers/cuda_8.0.61_win10-exe,
       sha256: fc65652237548ad4d7b8a8d0417b4fc16daff1672ea1c8a688560394f9f0356f}
    - {package: cuda-patch, version: 8.0.61.2, cuda: 8.0, platform: linux-64, file: cuda_8.0.61.2_linux.run,
       path: nvidia-portal/cuda/8.0/Prod2/patches/2/cuda_8.0.61.2_linux-run,
       sha256: 2d59bc245db87fc9f03c6964da91cf87e939a4b17de38853ba6169ab732e5fc5}
    - {package: cuda-patch, version: 8.0.61.2, cuda: 8.0, platform: win-64, file: cuda_8.0.61.2_windows.exe,
       path: nvidia-portal/cuda/8.0/Prod2/patches/2/cuda_8.0.61.2_windows-exe,
       sha256: 58a5c4ecc98ce54073aa2c1dc824e561977e71eb5227aa0e573123b912fd09b0}
    - {package: cuda, version: 9.0.176, platform: linux-64, file: cuda_9.0.176_384.81_linux.run, size: 1643293725,
       path: nvidia-portal/cuda/9.0/Prod/local_installers/cuda_9.0.176_384.81_linux-run,
       sha256: 96863423feaa50b5c1c5e1b9ec537ef7ba77576a3986652351ae43e66bcd080c}
    - {package: cuda, version: 9.0.176, platform: win-64, file: cuda_9.0.176_win10.exe,
       path: nvidia-portal/cuda/9.0/Prod/local_installers/cuda_9.0.176_win10-exe,
       sha256: 615946c36c415d7d37b22dbade54469f0ed037b1b6470d6b8a108ab585e2621a}
    # A patch has all of cuBLAS, so only the last one is needed, and only on the GPUs under `gpu`.
    - {package: cuda-patch, version: 9.0.176.4, cuda: 9.0, gpu: ">=7.5", platform: linux-64, file: cuda_9.0.176.4_linux.run,
       path: nvidia-portal/cuda/9.0/Prod/patches/4/cuda_9.0.176.4_linux-run,
       sha256: 9353d0c9a7fa0f8483ae0ef12f372da14efaaf1e5f5ae011b142e9eaeb78d55f}
    - {package: cuda-patch, version: 9.0.176.4, cuda: 9.0, gpu: ">=7.5", platform: win-64, file: cuda_9.0.176.4_windows.exe,
       path: nvidia-portal/cuda/9.0/Prod/patches/4/cuda_9.0.176.4_windows-exe}
    - {package: cuda-patch, version: 9.1.85.3, cuda: 9.1, gpu: ">=7.5", platform: linux-64, file: cuda_9.1.85.3_linux.run,
       path: nvidia-portal/cuda/9.1/Prod/patches/3/cuda_9.1.85.3_linux,
       sha256: 421094368e4732677e5963d790fa161be2586ed90b291988477f8c8f9cd9ac8a}
    - {package: cuda-patch, version: 9.2.148.1, cuda: 9.2, gpu: ">=7.5", platform: linux-64, file: cuda_9.2.148.1_linux.run,
       path: nvidia-portal/cuda/9.2/Prod2/patches/1/cuda_9.2.148.1_linux,
       sha256: 9c8a2af575af998dfa2f9050c78b14d92dc8fd65946ee20236b32afd3da1a6cf}
    - {package: cuda, version: 9.1.85, platform: linux-64, file: cuda_9.1.85_387.26_linux.run,
       path: nvidia-portal/cuda/9.1/Prod/local_installers/cuda_9.1.85_387.26_linux,
       sha256: 8496c72b16fee61889f9281449b5d633d0b358b46579175c275d85c9205fe953}
    - {package: cuda, version: 9.2.148, platform: linux-64, file: cuda_9.2.148_396.37_linux.run,
       path: nvidia-portal/cuda/9.2/Prod2/local_installers/cuda_9.2.148_396.37_linux,
       sha256: f5454ec2cfdf6e02979ed2b1ebc18480d5dded2ef2279e9ce68a505056da8611}
    - {package: cuda, version: 10.0.130, platform: linux-64, file: cuda_10.0.130_410.48_linux.run,
       path: nvidia-portal/cuda/10.0/Prod/local_installers/cuda_10.0.130_410.48_linux,
       sha256: 92351f0e4346694d0fcb4ea1539856c9eb82060c25654463bfd8574ec35ee39a}
    - {package: cuda, version: 10.0.130, platform: win-64, file: cuda_10.0.130_411.31_win10.exe,
       path: nvidia-portal/cuda/10.0/Prod/local_installers/cuda_10.0.130_411.31_win10,
       sha256: 9dae54904570272c1fcdb10f5f19c71196b4fdf3ad722afa0862a238d7c75e6f}
    - {package: cuda, version: 10.1.243, platform: linux-64,
       path: nvidia/cuda/10.1/Prod/local_installers/cuda_10.1.243_418.87.00_linux.run,
       sha256: e7c22dc21278eb1b82f34a60ad7640b41ad3943d929bebda3008b72536855d31}
    - {package: cuda, version: 10.1.243, platform: win-64,
       path: nvidia/cuda/10.1/Prod/local_installers/cuda_10.1.243_426.00_win10.exe,
       sha256: 35d3c99c58dd601b2a2caa28f44d828cae1eaf8beb70702732585fa001cd8ad7}
    - {package: cuda, version: 10.2.89, platform: linux-64,
       path: nvidia/cuda/10.2/Prod/local_installers/cuda_10.2.89_440.33.01_linux.run,
       sha256: 560d07fdcf4a46717f2242948cd4f92c5f9b6fc7eae10dd996614da913d5ca11}
    - {package: cuda, version: 10.2.89, platform: win-64,
       path: nvidia/cuda/10.2/Prod/local_installers/cuda_10.2.89_441.22_win10.exe,
       sha256: b538271c4d9ffce1a8520bf992d9bd23854f0f29cee67f48c6139e4cf301e253}
    - {package: cuda, version: 11.0.3, platform: linux-64,
       path: nvidia/cuda/11.0.3/local_installers/cuda_11.0.3_450.51.06_linux.run,
       sha256: b079c4e408adf88c3f1ffb8418a97dc4227c37935676b4bf4ca0beec6c328cc0}
    - {package: cuda, version: 11.0.3, platform: win-64,
       path: nvidia/cuda/11.0.3/local_installers/cuda_11.0.3_451.82_win10.exe,
       md5: 80ae0fdbe04759123f3cab81f2aadabd}
    - {package: cuda, version: 11.2.2, platform: linux-64,
       path: nvidia/cuda/11.2.2/local_installers/cuda_11.2.2_460.32.03_linux.run,
       sha256: 0a2e477224af7f6003b49edfd2bfee07667a8148fe3627cfd2765f6ad72fa19d}
    - {package: cuda, version: 11.2.2, platform: win-64,
       path: nvidia/cuda/11.2.2/local_installers/cuda_11.2.2_461.33_win10.exe,
       sha256: e572654ac90ea720b73cf72f14af6b175dddf4ff282af822e32c19d63f0284c4}
    - {package: cudnn, version: 5.1, cuda: 8.0, platform: linux-64,
       path: nvidia/redist/cudnn/v5.1/cudnn-8.0-linux-x64-v5.1.tgz,
       sha256: c10719b36f2dd6e9ddc63e3189affaa1a94d7d027e63b71c3f64d449ab0645ce}
    - {package: cudnn, version: 5.1, cuda: 8.0, platform: win-64,
       path: nvidia/redist/cudnn/v5.1/cudnn-8.0-windows10-x64-v5.1.zip}
    - {package: cudnn, version: 6.0, cuda: 8.0, platform: linux-64,
       path: nvidia/redist/cudnn/v6.0/cudnn-8.0-linux-x64-v6.0.tgz,
       sha256: 9b09110af48c9a4d7b6344eb4b3e344daa84987ed6177d5c44319732f3bb7f9c}
    - {package: cudnn, version: 6.0, cuda: 8.0, platform: win-64,
       path: nvidia/redist/cudnn/v6.0/cudnn-8.0-windows10-x64-v6.0.zip}
    - {package: cudnn, version: 7.0.4, cuda: 9.0, platform: linux-64,
       path: nvidia/redist/cudnn/v7.0.4/cudnn-9.0-linux-x64-v7.tgz,
       sha256: 963da2057c298616dab0c754398dcb1cced1bdc5f21ca00258b149f709b5bc4f}
    - {package: cudnn, version: 7.0.5, cuda: 9.0, platform: linux-64,
       path: nvidia/redist/cudnn/v7.0.5/cudnn-9.0-linux-x64-v7.tgz,
       sha256: 1a3e076447d5b9860c73d9bebe7087ffcb7b0c8814fd1e506096435a2ad9ab0e}
    - {package: cudnn, version: 7.0.5, cuda: 9.0, platform: win-64,
       path: nvidia/redist/cudnn/v7.0.5/cudnn-9.0-windows10-x64-v7.zip}
    - {package: cudnn, version: 7.0.5, cuda: 9.1, platform: linux-64,
       path: nvidia/redist/cudnn/v7.0.5/cudnn-9.1-linux-x64-v7.tgz}
    - {package: cudnn, version: 7.1.4, cuda: 9.0, platform: linux-64,
       path: nvidia/redist/cudnn/v7.1.4/cudnn-9.0-linux-x64-v7.1.tgz,
       sha256: 60b581d0f05324c33323024a264aa3fb185c533e2f67dae7fda847b926bb7e57}
    - {package: cudnn, version: 7.1.4, cuda: 9.0, platform: win-64,
       path: nvidia/redist/cudnn/v7.1.4/cudnn-9.0-windows10-x64-v7.1.zip}
    - {package: cudnn, version: 7.2.1.38, cuda: 9.0, platform: linux-64,
       path: nvidia/redist/cudnn/v7.2.1/cudnn-9.0-linux-x64-v7.2.1.38.tgz,
       sha256: cf007437b9ac6250ec63b89c25f248d2597fdd01369c80146567f78e75ce4e37}
    - {package: cudnn, version: 7.6.5.32, cuda: 10.0, platform: linux-64,
       path: nvidia/redist/cudnn/v7.6.5/cudnn-10.0-linux-x64-v7.6.5.32.tgz,
       sha256: 28355e395f0b2b93ac2c83b61360b35ba6cd0377e44e78be197b6b61b4b492ba}
    - {package: cudnn, version: 7.6.5.32, cuda: 10.0, platform: win-64,
       path: nvidia/redist/cudnn/v7.6.5/cudnn-10.0-windows10-x64-v7.6.5.32.zip,
       sha256: 2767db23ae2cd869ac008235e2adab81430f951a92a62160884c80ab5902b9e8}
    - {package: cudnn, version: 7.6.5.32, cuda: 10.1, platform: linux-64,
       path: nvidia/redist/cudnn/v7.6.5/cudnn-10.1-linux-x64-v7.6.5.32.tgz,
       sha256: 7eaec8039a2c30ab0bc758d303588767693def6bf49b22485a2c00bf2e136cb3}
    - {package: cudnn, version: 7.6.5.32, cuda: 10.1, platform: win-64,
       path: nvidia/redist/cudnn/v7.6.5/cudnn-10.1-windows10-x64-v7.6.5.32.zip,
       sha256: 5e4275d738cc3a105cf6558b70b8a2ff514989ca1cd17bc8515086e20561a652}
    - {package: cudnn, version: 7.6.5.32, cuda: 10.2, platform: linux-64,
       path: nvidia/redist/cudnn/v7.6.5/cudnn-10.2-linux-x64-v7.6.5.32.tgz,
       sha256: 600267f2caaed2fd58eb214ba669d8ea35f396a7d19b94822e6b36f9f7088c20}
    - {package: cudnn, version: 7.6.5.32, cuda: 10.2, platform: win-64,
       path: nvidia/redist/cudnn/v7.6.5/cudnn-10.2-windows10-x64-v7.6.5.32.zip,
       sha256: fba812f60c61bc33b81db06cd55e8d769774d036186571d724295c71c9936064}
    - {package: cudnn, version: 7.6.5.32, cuda: 9.0, platform: linux-64,
       path: nvidia/redist/cudnn/v7.6.5/cudnn-9.0-linux-x64-v7.6.5.32.tgz,
       sha256: bd0a4c0090d5b02feec3f195738968690cc2470b9bc6026e6fe8ff245cd261c8}
    - {package: cudnn, version: 7.6.5.32, cuda: 9.0, platform: win-64,
       path: nvidia/redist/cudnn/v7.6.5/cudnn-9.0-windows10-x64-v7.6.5.32.zip,
       sha256: c7401514a6d7d24e8541f88c12e4328f165b5c5afd010ee462d356cac2158268}
    - {package: cudnn, version: 8.0.5.39, cuda: 11.0, platform: linux-64,
       path: nvidia/redist/cudnn/v8.0.5/cudnn-11.0-linux-x64-v8.0.5.39.tgz,
       sha256: 4e16ee7895deb4a8b1c194b812ba49586ef7d26902051401d3717511898a9b73}
    - {package: cudnn, version: 8.0.5.39, cuda: 11.0, platform: win-64,
       path: nvidia/redist/cudnn/v8.0.5/cudnn-11.0-windows-x64-v8.0.5.39.zip,
       sha256: a982fbfdecb7a632190c5d2346c19a3cbff86fb2780663b57f3ce547fdd3ce75}
    - {package: cudnn, version: 8.1.0.77, cuda: 11, platform: linux-64,
       path: nvidia/redist/cudnn/v8.1.0/cudnn-11.2-linux-x64-v8.1.0.77.tgz,
       sha256: dbe82faf071d91ba9bcf00480146ad33f462482dfee56caf4479c1b8dabe3ecb}
    - {package: cudnn, version: 8.1.0.77, cuda: 11, platform: win-64,
       path: nvidia/redist/cudnn/v8.1.0/cudnn-11.2-windows-x64-v8.1.0.77.zip,
       sha256: f5a23402ebed5b2add2ae0dc79df42f055f5851bbb3b1d0f6aa9dcdeeb9346ce}
    - {package: cudnn, version: 8.1.1.33, cuda: 11, platform: linux-64,
       path: nvidia/redist/cudnn/v8.1.1/cudnn-11.2-linux-x64-v8.1.1.33.tgz,
       sha256: 98a8784e92862f20018d20c281b30d4a0cd951f93694f6433ccf4ae9c502ba6a}
