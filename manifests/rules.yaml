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
    need: {tensorflow: "*"}
    reason: as a stack entry it brings its CUDA wheels

  # Releases that came later and broke what old frameworks assume.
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
    limit: {numpy: "<1.17"}
    reason: later NumPy prints warnings at every import
  tensorflow-numpy-1.20:
    when: {tensorflow: "<=2.4"}
    limit: {numpy: "<1.20"}
    reason: with later NumPy, recurrent layers fail on symbolic tensors
  tensorflow-numpy-2:
    when: {tensorflow: "<2.18"}
    limit: {numpy: "<2"}
    reason: it was compiled against NumPy 1
  tensorflow-h5py:
    when: {tensorflow: "<2.4"}
    limit: {h5py: "<3"}
    reason: with h5py 3, saved models do not load
  tensorflow-gast:
    when: {tensorflow: "<=1.14"}
    limit: {gast: "<=0.2.2"}
    reason: AutoGraph uses nodes that later releases dropped
  tensorflow-1.4-keras:
    when: {tensorflow: "<=1.4"}
    limit: {keras: "<=2.1.3"}
    reason: later Keras calls functions that this TensorFlow lacks
  tensorflow-1.12-keras:
    when: {tensorflow: ">=1.5,<=1.12"}
    limit: {keras: "<=2.2.4"}
    reason: later Keras calls functions that this TensorFlow lacks
  tensorflow-2.1-keras:
    when: {tensorflow: ">=1.13,<=2.1"}
    limit: {keras: "<=2.3.1"}
    reason: Keras 2.4 requires TensorFlow 2.2
  pytorch-numpy-2:
    when: {pytorch: "<=2.2"}
    limit: {numpy: "<2"}
    reason: it was compiled against NumPy 1
