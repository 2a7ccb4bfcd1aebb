# What comes from its makers rather than from a conda channel or the ordinary Python index.
catalog: 1

sites:
  nvidia: https://developer.download.nvidia.com/compute
  nvidia-portal: https://developer.nvidia.com/compute
  pytorch: https://download.pytorch.org/whl
  jax: https://storage.googleapis.com/jax-releases
  jax-archive: https://us-python.pkg.dev/ml-oss-artifacts-published/jax/simple
  nvidia-wheels: https://pypi.nvidia.com
  pyg: https://data.pyg.org/whl
  openmmlab: https://download.openmmlab.com
  github: https://github.com

indexes:
  pytorch-builds:
    projects: [torch, torchvision, torchaudio]
    page: pytorch/{label}/{project}/
    builds_of: pytorch
    cpu_label: cpu
    for_any_build: {torchvision: "<0.3", torchaudio: "<0.10"}  # These have no CUDA code.
  jax-builds:
    projects: [jaxlib]
    page: jax/jax_cuda_releases.html
    builds_of: jax
    archives: [jax/jax_releases.html, "jax-archive/{project}/"]
  # The ordinary index has only placeholders under these names.
  nvidia-tensorflow:
    projects: [nvidia-tensorflow, nvidia-tensorboard, nvidia-dali-nvtf-plugin, nvidia-dali-cuda110,
               nvidia-horovod, nvidia-tensorrt]
    page: nvidia/redist/{project}/

# The package nvidia-pyindex wrote this one into its users' pip.conf.
retired_indexes: ["*://pypi.ngc.nvidia.com", "*://pypi.ngc.nvidia.com/*"]

licences:
  NVIDIA cuDNN Software License Agreement:
    url: https://docs.nvidia.com/deeplearning/cudnn/latest/reference/eula.html
    packages: ["*:cudnn", "*:libcudnn*", "pypi:nvidia-cudnn*"]
  NVIDIA CUDA End User License Agreement:
    url: https://docs.nvidia.com/cuda/eula/
    packages: ["vendor:*", "conda:cudatoolkit", "conda:cuda-*", "conda:libcublas*", "conda:libcufft*",
               "conda:libcurand*", "conda:libcusolver*", "conda:libcusparse*", "conda:libnpp*",
               "conda:libnvjitlink*", "pypi:nvidia-cu*", "pypi:nvidia-nvjitlink*"]
