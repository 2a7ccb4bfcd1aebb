# How Python projects are built from source. docs/building.md describes what comes of it.
catalog: 1

# Only here for their anchors.
scripts:
  compiles: &compiles [Extension, ext_modules, ext-modules, build_ext, cffi_modules, cythonize, mesonpy,
                       scikit_build, skbuild, py_build_cmake, hatch-cython, numpy.distutils, nvcc]

builds:
  # A source gets a toolchain if it has one of `files` and its build scripts have one of `mentions`,
  # or once a build has failed for the lack of one of `programs`, or with one of `shows`.
  # It comes by the first of `ways` whose packages exist, or else from the machine, unless it is `required`.
  # `runtime` has what the stack then needs, for sources with those files.
  toolchains:
    c:
      title: a C and C++ compiler
      files: [.c, .cc, .cpp, .cxx, .cu, .pyx]
      mentions: *compiles
      programs: [gcc, g++, cc, c++, cpp, gcc-*, g++-*, cpp-*, c89*, c99*, clang*, "*-linux-gnu-*", ld, ld.*, as,
                 ar, ranlib, ccache, make, gmake, ninja]
      shows: [No CMAKE_C_COMPILER, No CMAKE_CXX_COMPILER, Unknown compiler(s), "Microsoft Visual C++",
              Unable to find vcvarsall.bat]
      platform: linux-*
      ways:
        # GCC 14 made errors of what much C code does, and GCC 13 stopped including <cstdint> for it.
        - "conda:gcc_{platform}": &gcc {prefer: "<=13", prefer_before: {2023-05: "<=11"}}
          "conda:gxx_{platform}": *gcc
          "conda:sysroot_{platform}": {versions: "<={glibc}", prefer: "<=2.28", optional: true}
          conda:libxcrypt: {optional: true}
          conda:make: {optional: true}
          conda:ninja: {optional: true}
      runtime: {conda:libstdcxx-ng: [.cc, .cpp, .cxx, .cu, .pyx]}
      megabytes_per_job: 1500
      remedy: use a conda channel that has GCC, or install gcc and g++ on this machine
      windows_remedy: >-
        install Microsoft's compiler, which tfprov then finds by itself:
        winget install Microsoft.VisualStudio.2022.BuildTools --override
        "--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"
    cuda:
      title: the CUDA compiler
      device: gpu
      files: [.cu]
      mentions: *compiles
      with: [c]
      programs: [nvcc, ptxas, cicc, cudafe++, fatbinary, nvlink]
      shows: [CUDA_HOME environment variable is not set, No CMAKE_CUDA_COMPILER, Failed to find nvcc,
              nvcc binary could not be located, nvcc was not found]
      ways:
        - conda:cuda-nvcc: {versions: "{cuda_major}", prefer: "<={cuda}"}
        - vendor:cuda: {versions: "{cuda}"}
      # Where the stack has one of these from conda, the build gets NAME-dev too.
      headers_of: [libcublas, libcufft, libcurand, libcusolver, libcusparse, libnpp, cuda-nvrtc, cuda-nvtx,
                   cuda-cupti, libnvjitlink]
      required: true
      megabytes_per_job: 4000
      remedy: >-
        choose a version of the framework whose CUDA is 12 or later, or name an installed toolkit as
        `cuda: {from: FOLDER}` under `stack`
    cmake:
      title: CMake
      files: [CMakeLists.txt]
      mentions: [cmake, CMake, scikit_build, skbuild]
      with: [c]
      programs: [cmake, ctest, cpack]
      shows: [CMake must be installed, Cannot find CMake, Could not find CMake]
      ways:
        # CMake 4 refuses projects that were written for 3.4 or earlier.
        - conda:cmake: {prefer: "<4"}
          conda:pkg-config: {optional: true}
      remedy: add cmake to its `requires` under `build`
    rust:
      title: the Rust compiler
      files: [Cargo.toml]
      mentions: [maturin, setuptools_rust, setuptools-rust, RustExtension]
      with: [c]
      programs: [cargo, rustc, rustup]
      shows: ["can't find Rust compiler", "Cargo, the Rust package manager, is not installed"]
      ways: [{conda:rust: {}}]
      megabytes_per_job: 1500
      remedy: use a conda channel that has Rust, or install it on this machine
    fortran:
      title: a Fortran compiler
      files: [.f, .f90, .f95]
      mentions: [f2py, gfortran, numpy.distutils, "'fortran'", Fortran]
      with: [c]
      programs: [gfortran*, f77, f95]
      shows: [no Fortran compiler found, No CMAKE_Fortran_COMPILER]
      platform: linux-*
      ways: [{"conda:gfortran_{platform}": *gcc}]
      runtime: {conda:libgfortran5: [.f, .f90, .f95]}
      remedy: use a conda channel that has gfortran, or install it on this machine

  # With the toolchains' `files`, these are the sources whose change has an editable project built again.
  headers: [.h, .hh, .hpp, .hxx, .cuh, .inl, .inc, .pxd, .pxi, .rs, .cmake, .in, Cargo.lock, meson.build, Makefile]

  # What is built against one of these runs only with that very version.
  frameworks: [torch, tensorflow, jaxlib]
  binding: [numpy]
  # A build chooses these by itself, whatever the stack has.
  independent: [pypi:setuptools, pypi:wheel, pypi:pip, pypi:packaging, conda:ld_impl_*]

  # Tools are never older than this, since earlier setuptools has no build backend.
  earliest_day: 2019-06-01
  # Tried after the source's own time and today: before Cython 3, and before setuptools 58.
  other_days: [2023-06-30, 2021-08-31]

  # The first CUDA that compiles for each compute capability.
  capabilities: {3.0: 8.0, 3.5: 8.0, 3.7: 8.0, 5.0: 8.0, 5.2: 8.0, 5.3: 8.0, 6.0: 8.0, 6.1: 8.0, 6.2: 8.0,
                 7.0: 9.0, 7.2: 9.2, 7.5: 10.0, 8.0: 11.0, 8.6: 11.1, 8.7: 11.5, 8.9: 11.8, 9.0: 11.8,
                 10.0: 12.8, 10.3: 12.9, 11.0: 13.0, 12.0: 12.8, 12.1: 12.9}
  # For a target that names no GPU, in a stack that has no framework to go by.
  usual_gpus: [7.5, 8.0, 9.0, 10.0, 12.0]
  architectures:
    TORCH_CUDA_ARCH_LIST: {each: "{major}.{minor}", with_ptx: "{major}.{minor}+PTX"}
    CUDAARCHS: {each: "{major}{minor}-real", with_ptx: "{major}{minor}"}
    FLASH_ATTN_CUDA_ARCHS: {each: "{major}0"}
    TCNN_CUDA_ARCHITECTURES: {each: "{major}{minor}"}
    NVTE_CUDA_ARCHS: {each: "{major}{minor}"}
    CUMM_CUDA_ARCH_LIST: {each: "{major}.{minor}", with_ptx: "{major}.{minor}+PTX"}
    TF_CUDA_COMPUTE_CAPABILITIES: {each: "{major}.{minor}", separator: ","}
    CUPY_NVCC_GENERATE_CODE: {each: "arch=compute_{major}{minor},code=sm_{major}{minor}"}
  gpu_env: {FORCE_CUDA: "1"}
  cpu_env: {FORCE_CUDA: "0", FORCE_ONLY_CPU: "1"}
  # Set where a build script has a variable of such a name. These builds would else download a wheel.
  switches: {"*_FORCE_BUILD": "TRUE"}
  # They get the number of jobs. They cannot change the result, so they are not in a build's key.
  job_variables: [MAX_JOBS, CMAKE_BUILD_PARALLEL_LEVEL, CARGO_BUILD_JOBS, NPY_NUM_BUILD_JOBS]
  thread_variables: [NVCC_THREADS]  # These get 1.
  # What a build gets of the caller's environment.
  kept_variables: ["*_proxy", ssl_cert_*, requests_ca_bundle, curl_ca_bundle, git_ssl_cainfo, cargo_http_cainfo,
                   node_extra_ca_certs, tfprov_child_*, systemroot, systemdrive, windir, comspec, pathext, os,
                   programfiles*, programw6432, programdata, commonprogram*, allusersprofile, processor_*,
                   number_of_processors]
  # What a build does not get of the manifest's `env`, so that changing it compiles nothing again.
  run_time_variables: [CUDA_VISIBLE_DEVICES, CUDA_DEVICE_ORDER, CUDA_LAUNCH_BLOCKING, CUDA_CACHE_*, CUDA_MODULE_LOADING,
                       CUBLAS_WORKSPACE_CONFIG, PYTHON*, "*_NUM_THREADS", HF_*, TRANSFORMERS_*, TOKENIZERS_*,
                       WANDB_*, MLFLOW_*, KERAS_*, MPL*, JUPYTER*, XLA_*, JAX_*, TF_CPP_*, TF_FORCE_*, TORCH_HOME,
                       PYTORCH_CUDA_ALLOC_CONF, PYTORCH_ALLOC_CONF, NCCL_DEBUG*, NCCL_SOCKET_*, MASTER_*, "*_CACHE",
                       "*_CACHE_DIR", DATA_*, DISPLAY]
  # Signs in a build script that it can fetch files by itself.
  downloads: [urlretrieve, urlopen, requests.get, FetchContent, ExternalProject_Add, "file(DOWNLOAD", git clone,
              submodule, maturin, RustExtension]
  # The package that is added to the stack when a build misses a header.
  header_packages: {bzlib.h: conda:bzip2, curl/curl.h: conda:libcurl, ffi.h: conda:libffi, GL/gl.h: conda:libgl-devel,
                    gmp.h: conda:gmp, hdf5.h: conda:hdf5, jpeglib.h: conda:libjpeg-turbo, lzma.h: conda:xz,
                    Eigen/*: conda:eigen, eigen3/*: conda:eigen, boost/*: conda:libboost-headers,
                    google/dense_hash_map: conda:sparsehash, libpq-fe.h: conda:libpq, mpi.h: conda:openmpi,
                    openssl/*: conda:openssl, png.h: conda:libpng, sndfile.h: conda:libsndfile,
                    sqlite3.h: conda:libsqlite, yaml.h: conda:yaml, zlib.h: conda:zlib, zstd.h: conda:zstd}

  # Builds that makers publish for each PyTorch and CUDA, on a page or as single files.
  prebuilt:
    pyg:
      projects: [torch-scatter, torch-sparse, torch-cluster, torch-spline-conv]
      page: pyg/torch-{torch}.0+{label}.html
    openmmlab:
      projects: [mmcv, mmcv-full]
      page: openmmlab/mmcv/dist/{label}/torch{torch}.0/index.html
    flash-attn:
      projects: [flash-attn]
      file: github/Dao-AILab/flash-attention/releases/download/v{version}/{wheel}
    causal-conv1d:
      projects: [causal-conv1d]
      file: github/Dao-AILab/causal-conv1d/releases/download/v{version}/{wheel}
    mamba-ssm:
      projects: [mamba-ssm]
      file: github/state-spaces/mamba/releases/download/v{version}/{wheel}
  prebuilt_wheel: "{name}-{version}+cu{cuda_major}torch{torch}cxx11abi{abi}-cp{python}-cp{python}-{platform}.whl"
  new_abi: ">=2.7"  # The releases of PyTorch that use the C++11 ABI.

symptoms:
  build-memory:
    checks: build
    shows: [Killed signal terminated, died due to signal 9, "\nKilled\n", virtual memory exhausted,
            "cc1plus: out of memory"]
    remedy: "the compilers ran out of memory. Allow fewer at once: `build: {{name}: {env: {MAX_JOBS: 1}}}`"
  build-disk:
    checks: build
    shows: [No space left on device, Disk quota exceeded]
    remedy: run `tfprov gc`, or set TFPROV_HOME to a folder on a larger disk
  build-architecture:
    checks: build
    shows: [Unsupported gpu architecture, Unknown CUDA arch]
    remedy: >-
      it asks for a GPU architecture that this CUDA or framework does not know. Choose a version of
      {name} that is of the framework's time, or change the architectures in its source
  build-old-torch:
    checks: build
    shows: [THC/THC.h, TH/TH.h, torch.utils.ffi, AT_CHECK, "const at::DeprecatedTypeProperties", "struct THCState"]
    remedy: "{name} was written for an earlier PyTorch. Choose one of its time under `stack`, or a later {name}"
  build-standard:
    checks: build
    shows: [or later compatible compiler is required, "You need C++"]
    remedy: >-
      {name} asks for an earlier C++ standard than the framework's headers need. Choose a framework
      of its time under `stack`, or a later {name}
  build-host-compiler:
    checks: build
    shows: unsupported GNU version
    remedy: this CUDA needs an earlier GCC than the conda channels have. Add a channel that has one, or choose a later CUDA
  build-network:
    checks: build
    shows: [urlopen error, Could not resolve host, Temporary failure in name resolution, "ProxyError", failed to download]
    remedy: its build downloads files by itself. Check the network, and set HTTPS_PROXY if you are behind a proxy
  build-library:
    checks: build
    shows: "cannot find -l"
    remedy: add the conda package that has this library under `conda`
