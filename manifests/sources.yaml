# What comes from its makers rather than from a conda channel or the ordinary Python index.
catalog: 1

sites:
  nvidia: https://developer.download.nvidia.com/compute
  nvidia-portal: https://developer.nvidia.com/compute
  pytorch: https://download.pytorch.org/whl
  jax: https://storage.googleapis.com/jax-releases
  pyg: https://data.pyg.org/whl
  openmmlab: https://download.openmmlab.com
  github: https://github.com

indexes:
  pytorch-builds:
    projects: [torch, torchvision, torchaudio]
    page: pytorch/{label}/{project}/
    builds_of: pytorch
  jax-builds:
    projects: [jaxlib]
    page: jax/jax_cuda_releases.html
    builds_of: jax
  # The ordinary index has only placeholders under these names.
  nvidia-tensorflow:
    projects: [nvidia-tensorflow, nvidia-tensorboard, nvidia-dali-nvtf-plugin, nvidia-dali-cuda110,
               nvidia-horovod, nvidia-tensorrt]
    page: nvidia/redist/{project}/

licences:
  NVIDIA cuDNN Software License Agreement:
    url: https://docs.nvidia.com/deeplearning/cudnn/latest/reference/eula.html
    packages: ["*:cudnn", "*:libcudnn*", "pypi:nvidia-cudnn*"]
  NVIDIA CUDA End User License Agreement:
    url: https://docs.nvidia.com/cuda/eula/
    packages: ["vendor:*", "conda:cudatoolkit", "conda:cuda-*", "conda:libcublas*", "conda:libcufft*",
               "conda:libcurand*", "conda:libcusolver*", "conda:libcusparse*", "conda:libnpp*",
               "conda:libnvjitlink*", "pypi:nvidia-cu*", "pypi:nvidia-nvjitlink*"]
