# The names that `stack:` accepts, and the packages that can be each of them, best first.
catalog: 1

components:
  tensorflow:
    about: "TensorFlow. `from: vendor` is NVIDIA's build of 1.15, for current GPUs"
    providers:
      - {from: pip, package: tensorflow, versions: ">=2.14", device: gpu, platform: linux-64,
         with: ["pypi:tensorflow[and-cuda]"]}
      - {from: pip, package: tensorflow, versions: ">=2.1,<2.14", device: gpu, platform: "*-64"}
      - {from: pip, package: tensorflow-gpu, versions: "<2.1", device: gpu, platform: "*-64"}
      - {from: pip, package: tensorflow, device: cpu}
      - {from: pip, package: tensorflow-cpu, device: cpu, on_request: true}
      - {from: conda, package: tensorflow, on_request: true}
      - {from: pip, package: nvidia-tensorflow, asked_as: vendor, platform: linux-64}

  vllm:
    about: vLLM, which brings its own PyTorch
    leads: true  # It is chosen before PyTorch, of which it asks for one exact release.
    providers: [{from: pip, package: vllm, platform: linux-*}]

  pytorch:
    about: PyTorch, which brings its own CUDA
    providers:
      - {from: pip, package: torch, versions: "*+cpu", device: cpu}
      - {from: pip, package: torch, versions: "*+cu*", device: gpu, platform: [win-64, linux-aarch64]}
      - {from: pip, package: torch, device: cpu, platform: win-64}
      - {from: pip, package: torch, versions: "<2.11", device: cpu, platform: linux-aarch64}
      - {from: conda, package: pytorch, on_request: true, on_cpu_too: true}
      # PyPI has one build for Linux. It also runs without a GPU, but brings gigabytes of CUDA.
      - {from: pip, package: torch, versions: ">=2.11", platform: linux-aarch64}
      - {from: pip, package: torch, platform: linux-64}
  jax:
    about: JAX. For a GPU on Linux only
    providers:
      - {from: pip, package: jax, versions: ">=0.7.2", device: gpu, with: ["pypi:jax[cuda13]"]}
      - {from: pip, package: jax, versions: ">=0.4.23", device: gpu, with: ["pypi:jax[cuda12]"]}
      - {from: pip, package: jax, versions: ">=0.4.7,<=0.4.22", device: gpu, with: ["pypi:jax[cuda12-pip]"]}
      - {from: pip, package: jax, versions: ">=0.4.7,<=0.4.25", device: gpu, with: ["pypi:jax[cuda11-pip]"]}
      - {from: pip, package: jax, versions: ">=0.4,<=0.4.6", device: gpu, with: ["pypi:jax[cuda11-cudnn86]"]}
      - {from: pip, package: jax, device: cpu, with: ["pypi:jaxlib", "pypi:jax[cpu]"]}
      - {from: conda, package: jax, on_request: true}

  onnxruntime:
    about: ONNX Runtime
    providers:
      - {from: pip, package: onnxruntime-gpu, device: gpu, platform: "*-64"}
      - {from: pip, package: onnxruntime, device: cpu}

  cupy:
    about: CuPy, which needs a GPU
    providers:
      - {from: pip, package: cupy-cuda13x, device: gpu}
      - {from: pip, package: cupy-cuda12x, device: gpu}
      - {from: pip, package: cupy-cuda11x, device: gpu}
      - {from: conda, package: cupy, on_request: true}

  python:
    about: CPython, from conda
    turn: second
    # Newer ones are taken when asked for; many libraries have no builds for them yet.
    prefer: "<=3.13"
    providers:
      - {from: conda, package: python, with: ["pypi:pip"]}

  keras:
    about: Keras, of the framework's time
    turn: library
    providers: [{from: pip, package: keras}, {from: conda, package: keras, on_request: true}]

  tflearn:
    about: TFLearn, of TensorFlow's time
    turn: library
    providers: [{from: pip, package: tflearn}]

  triton:
    about: Triton, which compiles for the GPU with its own ptxas and the machine's C compiler
    turn: library
    providers: [{from: pip, package: triton, platform: linux-*, with: ["pypi:torch"]}]

  jupyter:
    about: Jupyter Notebook, with a kernel that starts activated
    turn: library
    providers:
      - {from: pip, package: notebook, with: ["pypi:ipykernel"]}
      - {from: conda, package: notebook, on_request: true, with: ["conda:ipykernel"]}

  spyder:
    about: The Spyder IDE
    turn: library
    providers: [{from: pip, package: spyder}, {from: conda, package: spyder, on_request: true}]

  cuda:
    about: The CUDA toolkit, never the driver
    turn: last
    selects_gpu: true
    parts: [cudart, cublas, cufft, curand, cusolver, cusparse, nvrtc, nvtx, cupti, ptxas, npp, nvcc]
    providers:
      - from: conda
        package: cuda-cudart
        with: ["conda:libcublas", "conda:libcufft", "conda:libcurand", "conda:libcusolver",
               "conda:libcusparse", "conda:cuda-nvrtc"]
        parts: {cudart: [], cublas: "conda:libcublas", cufft: "conda:libcufft", curand: "conda:libcurand",
                cusolver: "conda:libcusolver", cusparse: "conda:libcusparse", nvrtc: "conda:cuda-nvrtc",
                nvtx: "conda:cuda-nvtx", cupti: "conda:cuda-cupti", ptxas: "conda:cuda-nvcc-tools",
                npp: "conda:libnpp", nvcc: "conda:cuda-nvcc"}
      - from: conda
        package: cudatoolkit
        parts: {cudart: [], cublas: [], cufft: [], curand: [], cusolver: [], cusparse: [], nvrtc: [],
                nvtx: [], cupti: [], npp: []}
      # Before 13 this name on PyPI is only a placeholder.
      - from: pip
        package: nvidia-cuda-runtime
        versions: ">=13"
        with: ["pypi:nvidia-cublas"]
        parts: {cudart: [], cublas: "pypi:nvidia-cublas", cufft: "pypi:nvidia-cufft",
                curand: "pypi:nvidia-curand", cusolver: "pypi:nvidia-cusolver",
                cusparse: "pypi:nvidia-cusparse", nvrtc: "pypi:nvidia-cuda-nvrtc",
                cupti: "pypi:nvidia-cuda-cupti", ptxas: "pypi:nvidia-cuda-nvcc",
                nvcc: ["conda:cuda-nvcc", "conda:cuda-cudart="]}
      - from: pip
        package: nvidia-cuda-runtime-cu12
        versions: 12
        with: ["pypi:nvidia-cublas-cu12"]
        parts: {cudart: [], cublas: "pypi:nvidia-cublas-cu12", cufft: "pypi:nvidia-cufft-cu12",
                curand: "pypi:nvidia-curand-cu12", cusolver: "pypi:nvidia-cusolver-cu12",
                cusparse: "pypi:nvidia-cusparse-cu12", nvrtc: "pypi:nvidia-cuda-nvrtc-cu12",
                cupti: "pypi:nvidia-cuda-cupti-cu12", ptxas: "pypi:nvidia-cuda-nvcc-cu12",
                nvcc: ["conda:cuda-nvcc", "conda:cuda-cudart="]}
      - from: pip
        package: nvidia-cuda-runtime-cu11
        versions: 11
        with: ["pypi:nvidia-cublas-cu11"]
        parts: {cudart: [], cublas: "pypi:nvidia-cublas-cu11", cupti: "pypi:nvidia-cuda-cupti-cu11",
                ptxas: "pypi:nvidia-cuda-nvcc-cu11"}
      - {from: vendor, package: cuda, parts: all}

  cudnn:
    about: cuDNN
    turn: last
    selects_gpu: true
    layouts: true
    follows: cuda
    providers:
      - {from: conda, package: cudnn}
      - {from: pip, package: nvidia-cudnn-cu13, versions: ">=9", cuda: 13}
      - {from: pip, package: nvidia-cudnn-cu12, versions: ">=8", cuda: 12}
      - {from: pip, package: nvidia-cudnn-cu11, versions: ">=8", cuda: 11}
      - {from: vendor, package: cudnn}
