# The last TensorFlow 1, with the CUDA that it was built for. For GPUs up to the RTX 20 series.
stack:
  tensorflow: 1.15
  cuda: 10.0
  cudnn: 7.6
  python: 3.7
