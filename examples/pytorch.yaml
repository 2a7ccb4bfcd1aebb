# The newest PyTorch. Its wheels bring their own CUDA.
stack:
  pytorch: "*"
pip: [numpy]
