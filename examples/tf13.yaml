# TensorFlow 1.3 with Keras, on the CPU.
stack:
  tensorflow: 1.3
  python: 3.5
pip: [keras]
target:
  gpu: none
