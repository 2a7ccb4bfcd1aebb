# What frameworks need beyond their own metadata. Each rule has a name and gives its reason.
catalog: 1

rules:
  # TensorFlow's wheels before 2.14 declare no CUDA, and load one exact release of it by name.
  tensorflow-0.12-1.2-cuda:
    when: {tensorflow: ">=0.12,<=1.2"}
    from: pip
    device: gpu
    need: {cuda: 8.0, cudnn: 5.1}
    reason: its wheels were built for that
  tensorflow-1.3-1.4-cuda:
    when: {tensorflow: ">=1.3,<=1.4"}
    from: pip
    device: gpu
    need: {cuda: 8.0, cudnn: 6}
    reason: its wheels were built for that
  tensorflow-1.5-1.7-cuda:
    when: {tensorflow: ">=1.5,<=1.7"}
    from: pip
    device: gpu
    need: {cuda: 9.0, cudnn: 7.0}
    reason: its wheels were built for that
  tensorflow-1.8-1.9-cuda:
    when: {tensorflow: ">=1.8,<=1.9"}
    from: pip
    device: gpu
    need: {cuda: 9.0, cudnn: 7}
    reason: its wheels were built for that
  tensorflow-1.10-1.12-cuda:
    when: {tensorflow: ">=1.10,<=1.12"}
    from: pip
    device: gpu
    need: {cuda: 9.0, cudnn: ">=7.2,<8"}
    reason: its wheels were built for that
  tensorflow-1.13-1.14-cuda:
    when: {tensorflow: ">=1.13,<=1.14"}
    from: pip
    device: gpu
    need: {cuda: 10.0, cudnn: ">=7.4,<8"}
    reason: its wheels were built for that
  tensorflow-1.15-2.0-cuda:
    when: {tensorflow: ">=1.15,<=2.0"}
    from: pip
    device: gpu
    need: {cuda: 10.0, cudnn: 7.6}
    reason: its wheels were built for that
  tensorflow-2.1-2.3-cuda:
    when: {tensorflow: ">=2.1,<=2.3"}
    from: pip
    device: gpu
    need: {cuda: 10.1, cudnn: 7.6}
    reason: its wheels were built for that
  tensorflow-2.4-cuda:
    when: {tensorflow: 2.4}
    from: pip
    device: gpu
    need: {cuda: 11.0, cudnn: 8}
    reason: its wheels were built for that
  tensorflow-2.5-2.11-cuda:
    when: {tensorflow: ">=2.5,<=2.11"}
    from: pip
    device: gpu
    need: {cuda: ">=11.2,<12", cudnn: ">=8.1,<9"}
    reason: its wheels were built for that
  tensorflow-2.12-2.13-cuda:
    when: {tensorflow: ">=2.12,<=2.13"}
    from: pip
    device: gpu
    need: {cuda: 11.8, cudnn: ">=8.6,<9"}
    reason: its wheels were built for that
  tensorflow-and-cuda:
    when: {tensorflow: ">=2.14"}
    from: pip
    device: gpu
    platform: linux-64
    need: {tensorflow: "*"}
    reason: as a stack entry it brings its CUDA wheels

  # Two releases of cuDNN would write the same files, and one process would load both CUDAs.
  tensorflow-with-pytorch:
    when: {tensorflow: ">=2.14", pytorch: ">=1.13"}
    from: pip
    device: gpu
    platform: linux-64
    need: {cuda: "*", cudnn: "*"}
    reason: TensorFlow and PyTorch must share one CUDA and one cuDNN

  # These wheels declare CUDA in an extra, or not at all.
  onnxruntime-1.18-cuda:
    when: {onnxruntime: ">=1.7,<=1.18"}
    from: pip
    device: gpu
    need: {cuda: 11, cudnn: 8}
    reason: its wheels were built for that
  onnxruntime-1.26-cuda:
    when: {onnxruntime: ">=1.19,<=1.26"}
    from: pip
    device: gpu
    need: {cuda: 12, cudnn: 9}
    reason: its wheels were built for that
  onnxruntime-1.32-cuda:
    when: {onnxruntime: ">=1.27,<=1.32"}
    from: pip
    device: gpu
    need: {cuda: 13, cudnn: 9}
    reason: its wheels were built for that
  onnxruntime-later-cuda:
    when: {onnxruntime: ">=1.33"}
    from: pip
    device: gpu
    need: {cuda: ">=13", cudnn: ">=9"}
    reason: its wheels do not bring them
  cupy-cuda-11:
    when: {cupy-cuda11x: "*"}
    from: pip
    device: gpu
    need: {cuda: ">=11.2,<12"}
    reason: its wheels were built for that
  cupy-cuda-12:
    when: {cupy-cuda12x: "*"}
    from: pip
    device: gpu
    need: {cuda: 12}
    reason: its wheels were built for that
  cupy-cuda-13:
    when: {cupy-cuda13x: "*"}
    from: pip
    device: gpu
    need: {cuda: 13}
    reason: its wheels were built for that
  cupy-headers:
    when: {cupy: "*", cuda-cudart: ">=12.2"}
    from: pip
    with: ["conda:cuda-cudart-dev"]
    reason: it compiles its kernels with CUDA's headers
  jax-0.4.6-cuda:
    when: {jax: ">=0.4,<=0.4.6"}
    from: pip
    device: gpu
    need: {cuda: ">=11.4,<12", cudnn: ">=8.6,<9"}
    reason: its wheels were built for that

  # cuDNN must be no older than what a build was compiled against, which the metadata understates.
  jax-0.4.28-cudnn:
    when: {jax: ">=0.4.7,<=0.4.28"}
    from: pip
    device: gpu
    limit: {cudnn: "<9"}
    reason: it loads cuDNN 8
  jax-0.4.29-cudnn:
    when: {jax: ">=0.4.29"}
    from: pip
    device: gpu
    limit: {cudnn: ">=9.1"}
    reason: it was built against cuDNN 9.1 or later
  conda-jax-cudnn:
    when: {jaxlib: ">=0.7.2"}
    from: conda
    device: gpu
    limit: {cudnn: ">=9.13"}
    reason: conda-forge builds it against cuDNN 9.13 or later

  # What does not exist.
  tensorflow-windows-gpu:
    when: {tensorflow: ">=2.11"}
    device: gpu
    platform: win-64
    always: true
    reason: 2.10 is the last TensorFlow for a GPU on Windows itself; later ones need WSL2 and a linux-64 stack
  tensorflow-arm-gpu:
    when: {tensorflow: "*"}
    from: pip
    device: gpu
    platform: linux-aarch64
    always: true
    reason: TensorFlow's wheels for Arm are for the CPU only
  jax-windows-gpu:
    when: {jax: "*"}
    device: gpu
    platform: win-64
    always: true
    reason: JAX has no GPU build for Windows itself; it needs WSL2 and a linux-64 stack
  tensorflow-gpu-stub:
    when: {tensorflow-gpu: ">=2.12"}
    from: pip
    always: true
    reason: that is a stub that fails to install; the package is now named tensorflow
  cudnn-zlib:
    when: {cudnn: ">=8.3,<9"}
    platform: win-64
    with: ["conda:libzlib-wapi"]
    reason: it loads zlibwapi.dll and does not ship it

  # XLA compiles with ptxas and libdevice, which conda's runtime packages lack.
  tensorflow-ptxas:
    when: {cudatoolkit: 11, tensorflow: ">=2.4,<=2.13"}
    device: gpu
    with: ["pypi:nvidia-cuda-nvcc-cu11"]
    reason: XLA compiles with its ptxas and libdevice
  xla-cuda-11:
    when: {nvidia-cuda-nvcc-cu11: "*", tensorflow: "*"}
    env: &xla
      PATH: {prepend: ["${site_packages}/nvidia/cuda_nvcc/bin"]}
      XLA_FLAGS: {flags: ["--xla_gpu_cuda_data_dir=${site_packages}/nvidia/cuda_nvcc"]}
    reason: TensorFlow does not look there by itself
  xla-cuda-12:
    when: {nvidia-cuda-nvcc-cu12: "*", tensorflow: "*"}
    env: *xla
    reason: TensorFlow does not look there by itself

  keras-on-pytorch:
    when: {keras: ">=3", pytorch: "*"}
    unless: [tensorflow]
    env: {KERAS_BACKEND: torch}
    reason: Keras would look for TensorFlow
  keras-on-jax:
    when: {keras: ">=3", jax: "*"}
    unless: [tensorflow, pytorch]
    env: {KERAS_BACKEND: jax}
    reason: Keras would look for TensorFlow

  # Releases that came later and broke what old frameworks assume. `limit` is for those with which
  # nothing works. A warning, or one feature that fails, gets `prefer`, which a pin beats.
  tensorflow-protobuf:
    when: {tensorflow: "<2.9.1"}
    limit: {protobuf: "<3.21"}
    reason: protobuf 4 refuses its generated code
  python-3.5-protobuf:
    when: {protobuf: "*", python: 3.5}
    limit: {protobuf: "<3.18"}
    reason: later releases install on Python 3.5 but use newer syntax
  tensorflow-numpy-1.17:
    when: {tensorflow: "<=1.14"}
    prefer: {numpy: "<1.17"}
    reason: later NumPy prints warnings at every import
  tensorflow-numpy-1.20:
    when: {tensorflow: "<=2.4"}
    prefer: {numpy: "<1.20"}
    reason: with later NumPy, recurrent layers fail on symbolic tensors
  tensorflow-numpy-2:
    when: {tensorflow: "<2.18"}
    limit: {numpy: "<2"}
    reason: it was compiled against NumPy 1
  tensorflow-h5py:
    when: {tensorflow: "<2.4"}
    prefer: {h5py: "<3"}
    reason: with h5py 3, saved models do not load
  tensorflow-gast:
    when: {tensorflow: "<=1.14"}
    prefer: {gast: "<=0.2.2"}
    reason: AutoGraph uses nodes that later releases dropped
  tensorflow-1.4-keras:
    when: {tensorflow: "<=1.4"}
    prefer: {keras: "<=2.1.3"}
    reason: later Keras calls functions that this TensorFlow lacks
  tensorflow-1.12-keras:
    when: {tensorflow: ">=1.5,<=1.12"}
    prefer: {keras: "<=2.2.4"}
    reason: later Keras calls functions that this TensorFlow lacks
  tensorflow-2.1-keras:
    when: {tensorflow: ">=1.13,<=2.1"}
    limit: {keras: "<=2.3.1"}
    reason: Keras 2.4 requires TensorFlow 2.2
  pytorch-numpy-2:
    when: {pytorch: "<=2.2"}
    prefer: {numpy: "<2"}
    reason: it was compiled against NumPy 1
  tensorflow-numpy-1.24:
    when: {tensorflow: "<=2.5"}
    limit: {numpy: "<1.24"}
    reason: it uses numpy.object, which later releases dropped
  tensorflow-numpy-2.6:
    when: {tensorflow: "<=2.22"}
    limit: {numpy: "<2.6"}
    reason: with NumPy 2.6 it does not import
  tensorflow-0.12-keras:
    when: {tensorflow: "<1"}
    limit: {keras: "<2"}
    reason: Keras 2 needs TensorFlow 1
  tensorflow-2.6-keras:
    when: {tensorflow: 2.6}
    limit: {keras: 2.6, tensorflow-estimator: 2.6}
    reason: TensorFlow 2.6.0 allows later ones and fails with them
  tensorflow-2.5-keras:
    when: {tensorflow: ">=2.2,<=2.5"}
    limit: {keras: "<2.6"}
    reason: later Keras is part of a later TensorFlow
  tensorflow-1-tflearn:
    when: {tensorflow: "<=1"}
    limit: {tflearn: "<0.5"}
    reason: TFLearn 0.5 is for TensorFlow 2
  tensorflow-2-tflearn:
    when: {tensorflow: ">=2"}
    limit: {tflearn: ">=0.5"}
    reason: earlier TFLearn is for TensorFlow 1
  tflearn-pillow:
    when: {tflearn: "*"}
    limit: {pillow: "<10"}
    reason: it uses Image.ANTIALIAS, which later releases dropped
  tensorflow-wrapt:
    when: {tensorflow: ">=2.12,<=2.15"}
    prefer: {wrapt: "<1.15"}
    reason: with later wrapt, saving a model fails
  tensorboard-setuptools:
    when: {tensorboard: "<=2.20"}
    prefer: {setuptools: "<82"}
    reason: it imports pkg_resources, which later releases dropped
  pytorch-1.10-setuptools:
    when: {pytorch: "<=1.10"}
    prefer: {setuptools: "<=59.5"}
    reason: with later setuptools, torch.utils.tensorboard does not import
  pytorch-2.1-setuptools:
    when: {pytorch: "<=2.1"}
    prefer: {setuptools: "<70"}
    reason: with later setuptools, its extensions do not build
  jax-scipy:
    when: {jax: "<=0.4.23"}
    limit: {scipy: "<1.13"}
    reason: it uses scipy.linalg.tril, which later releases dropped
  jax-numpy-2:
    when: {jax: "<=0.4.25"}
    limit: {numpy: "<2"}
    reason: it was compiled against NumPy 1
  ipython-jedi:
    when: {ipython: "<7.20"}
    prefer: {jedi: "<0.18"}
    reason: with later Jedi, completion crashes the kernel
