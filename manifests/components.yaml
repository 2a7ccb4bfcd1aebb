# The names that `stack:` accepts, and the packages that can be each of them, best first.
catalog: 1

components:
  tensorflow:
    providers:
      - {from: pip, package: tensorflow, versions: ">=2.14", device: gpu, with: ["pypi:tensorflow[and-cuda]"]}
      - {from: pip, package: tensorflow, versions: ">=2.1,<2.14", device: gpu}
      - {from: pip, package: tensorflow-gpu, versions: "<2.1", device: gpu}
      - {from: pip, package: tensorflow, device: cpu}
      - {from: pip, package: tensorflow-cpu, device: cpu, on_request: true}
      - {from: conda, package: tensorflow, on_request: true}

  pytorch:
    providers:
      # PyPI has one build for Linux. It brings its own CUDA and also runs without a GPU.
      - {from: pip, package: torch}
      - {from: conda, package: pytorch, on_request: true}

  python:
    turn: second
    # Newer ones are taken when asked for; many libraries have no builds for them yet.
    prefer: "<=3.13"
    providers:
      - {from: conda, package: python, with: ["pypi:pip"]}

  cuda:
    turn: last
    selects_gpu: true
    providers:
      - from: conda
        package: cuda-cudart
        with: ["conda:libcublas", "conda:libcufft", "conda:libcurand", "conda:libcusolver",
               "conda:libcusparse", "conda:cuda-nvrtc"]
      - {from: conda, package: cudatoolkit}
      # Before 13 this name on PyPI is only a placeholder.
      - {from: pip, package: nvidia-cuda-runtime, versions: ">=13", with: ["pypi:nvidia-cublas"]}
      - {from: pip, package: nvidia-cuda-runtime-cu12, versions: 12, with: ["pypi:nvidia-cublas-cu12"]}
      - {from: pip, package: nvidia-cuda-runtime-cu11, versions: 11, with: ["pypi:nvidia-cublas-cu11"]}

  cudnn:
    turn: last
    selects_gpu: true
    providers:
      - {from: conda, package: cudnn}
      - {from: pip, package: nvidia-cudnn-cu13, versions: ">=9"}
      - {from: pip, package: nvidia-cudnn-cu12, versions: ">=8"}
      - {from: pip, package: nvidia-cudnn-cu11, versions: ">=8"}

# What activation puts on the library path.
libraries:
  folders:
    - lib/python*/site-packages/nvidia/*/lib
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
