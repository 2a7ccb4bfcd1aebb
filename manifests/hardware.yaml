# GPUs by compute capability, and the oldest driver for each CUDA release.
catalog: 1

gpus:
  2.1: [GeForce GTX 560]
  3.0: [GeForce GTX 660 Ti, GeForce GT 750M, GRID K520]
  3.5: [Tesla K40, GeForce GTX 780]
  3.7: [Tesla K80]
  5.0: [GeForce GTX 960M, Quadro M2000M, GeForce GTX 750 Ti, GeForce 940MX]
  5.2: [GeForce GTX 960, GeForce GTX 970, GeForce GTX 980, GeForce GTX TITAN X, Tesla M60]
  6.0: [Tesla P100]
  6.1: [GeForce GTX 1050 Ti, GeForce GTX 1060, GeForce GTX 1070, GeForce GTX 1080,
        GeForce GTX 1080 Ti, TITAN Xp, Tesla P40]
  7.0: [Tesla V100, TITAN V]
  7.5: [GeForce GTX 1660, GeForce RTX 2060, GeForce RTX 2070, GeForce RTX 2080 Ti, Tesla T4]
  8.0: [A100, A30]
  8.6: [GeForce RTX 2050, GeForce RTX 3060, GeForce RTX 3070, GeForce RTX 3080, GeForce RTX 3090,
        A10, A40, RTX A6000]
  8.9: [GeForce RTX 4060, GeForce RTX 4070, GeForce RTX 4090, L4, L40S, RTX 6000 Ada]
  9.0: [H100, H200, GH200]
  10.0: [B200, GB200]
  10.3: [B300]
  12.0: [GeForce RTX 5070, GeForce RTX 5080, GeForce RTX 5090, RTX PRO 6000 Blackwell]
  12.1: [GB10, DGX Spark]

drivers:
  8.0: 367.48
  9.0: 384.81
  9.1: 390.46
  9.2: 396.26
  10.0: 410.48
  10.1: 418.39
  10.2: 440.33
  11.0: 450.51.05
  11.1: 455.23
  11.2: 460.27.03
  11.3: 465.19.01
  11.4: 470.42.01
  11.5: 495.29.05
  11.6: 510.39.01
  11.7: 515.43.04
  11.8: 520.61.05
  12.0: 525.60.13
  12.1: 530.30.02
  12.2: 535.54.03
  12.3: 545.23.06
  12.4: 550.54.14
  12.5: 555.42.02
  12.6: 560.28.03
  12.8: 570.26
  12.9: 575.51.03
  13.0: 580.65.06
  13.1: 590.44.01
  13.2: 595.45.04
  13.3: 610.43.02

# From CUDA 13 on, only the branch is published.
windows_drivers:
  8.0: 369.30
  9.0: 385.54
  9.1: 391.29
  9.2: 397.44
  10.0: 411.31
  10.1: 418.96
  10.2: 441.22
  11.0: 451.48
  11.1: 456.38
  11.2: 460.82
  11.3: 465.89
  11.4: 471.11
  11.5: 496.04
  11.6: 511.23
  11.7: 516.01
  11.8: 520.06
  12.0: 527.41
  12.1: 531.14
  12.2: 536.25
  12.3: 545.84
  12.4: 551.61
  12.5: 555.85
  12.6: 560.76
  12.8: 570.65
  12.9: 576.02
  13.0: 580

# The driver keeps what it has compiled only if there is room.
jit_env: &jit
  CUDA_CACHE_MAXSIZE: 4294967296

# A GPU or driver that certainly cannot run a release is refused. One that is only doubtful gets a
# warning and is left to the checks. From CUDA 11 on, a driver of the same major release will do.
rules:
  cuda-8-gpu:
    when: {cuda: "<=8"}
    gpu: ">=2.0,<8"
    reason: CUDA 8 computes correctly only on capabilities 2.0 to 7.5
  cuda-10-gpu:
    when: {cuda: ">=9,<=10"}
    gpu: ">=3.0,<8"
    reason: CUDA 9 and 10 compute correctly only on capabilities 3.0 to 7.5
  cuda-11-gpu:
    when: {cuda: "11"}
    gpu: ">=3.5"
    reason: CUDA 11 starts at capability 3.5
  cuda-12-gpu:
    when: {cuda: "12"}
    gpu: ">=5.0"
    reason: CUDA 12 starts at capability 5.0
  cuda-13-gpu:
    when: {cuda: ">=13"}
    gpu: ">=7.5"
    reason: CUDA 13 starts at capability 7.5
  cudnn-gpu:
    when: {cudnn: "<8.9"}
    gpu: ">=3.0"
    reason: cuDNN starts at capability 3.0
  cudnn-8.9-gpu:
    when: {cudnn: ">=8.9,<9.11"}
    gpu: ">=5.0"
    reason: cuDNN 8.9 starts at capability 5.0
  cudnn-9.11-gpu:
    when: {cudnn: ">=9.11"}
    gpu: ">=7.5"
    reason: cuDNN 9.11 starts at capability 7.5

  cuda-8-unproven:
    when: {cuda: "<=8"}
    gpu: "<7"
    warn: true
    env: *jit
    reason: its libraries have no kernels past capability 6.2, which makes them slow to start and unproven
  cuda-9-unproven:
    when: {cuda: 9}
    gpu: "<7.5"
    warn: true
    reason: its cuBLAS is known to fail large batched products from capability 7.5 on
  cuda-11.7-unproven:
    when: {cuda: ">=11,<11.8"}
    gpu: "<9"
    warn: true
    env: *jit
    reason: its libraries have no kernels past capability 8, which makes them slow to start and unproven
  cuda-12.6-unproven:
    when: {cuda: ">=11.8,<12.8"}
    gpu: "<10"
    warn: true
    env: *jit
    reason: its libraries have no kernels past capability 9, which makes them slow to start and unproven
  cudnn-8-unproven:
    when: {cudnn: 8}
    gpu: "<10"
    warn: true
    reason: cuDNN works on later GPUs than its own only from release 9
  tensorflow-blackwell:
    when: {tensorflow: ">=2.18,<=2.20"}
    from: pip
    device: gpu
    gpu: "<12"
    warn: true
    reason: known bad; on capability 12.0 its PTX is rejected with CUDA_ERROR_INVALID_PTX

  cuda-9.0-driver: {when: {cuda: 9.0}, driver: ">=9.0", reason: it needs driver 384 (385 on Windows) or later}
  cuda-9.1-driver: {when: {cuda: 9.1}, driver: ">=9.1", reason: it needs driver 390 (391 on Windows) or later}
  cuda-9.2-driver: {when: {cuda: 9.2}, driver: ">=9.2", reason: it needs driver 396 (397 on Windows) or later}
  cuda-10.0-driver: {when: {cuda: 10.0}, driver: ">=10.0", reason: it needs driver 410 (411 on Windows) or later}
  cuda-10.1-driver: {when: {cuda: 10.1}, driver: ">=10.1", reason: it needs driver 418 or later}
  cuda-10.2-driver: {when: {cuda: 10.2}, driver: ">=10.2", reason: it needs driver 440 (441 on Windows) or later}
  cuda-11-driver: {when: {cuda: 11}, driver: ">=11", reason: it needs driver 450 (451 on Windows) or later}
  cuda-12-driver: {when: {cuda: 12}, driver: ">=12", reason: it needs driver 525 (527 on Windows) or later}
  cuda-13-driver: {when: {cuda: 13}, driver: ">=13", reason: it needs driver 580 or later}
  cuda-11.1-driver:
    when: {cuda: ">=11.1,<12"}
    platform: linux-*
    driver_version: ">=450.80.02"
    reason: it needs driver 450.80.02 or later
  cuda-11.1-windows-driver:
    when: {cuda: ">=11.1,<12"}
    platform: win-64
    driver_version: ">=452.39"
    reason: it needs driver 452.39 or later

alternatives:
  nvidia-tensorflow:
    when: {tensorflow: 1}
    gpu: ">=7,<10"
    platform: linux-64
    line: "stack: {tensorflow: {version: 1.15, from: vendor}}  # NVIDIA's build, for current GPUs"
  compat-v1:
    when: {tensorflow: "<=1"}
    gpu: ">=7.5"
    line: "stack: {tensorflow: 2}  # with `import tensorflow.compat.v1 as tf; tf.disable_v2_behavior()`"
