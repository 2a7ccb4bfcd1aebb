# GPUs by compute capability, and the oldest driver for each CUDA release.
catalog: 1

# A name also stands for itself with any of the details below, so GeForce RTX 4070 is the Ti SUPER too.
# Of the few that were sold with two chips, such as the GT 730, this has the later one.
gpus:
  2.1: [GeForce GTX 560]
  3.0: [GeForce GT 640, GeForce GT 640M, GeForce GT 645M, GeForce GT 650M, GeForce GT 740, GeForce GT 745M,
        GeForce GT 750M, GeForce GT 755M, GeForce GTX 645, GeForce GTX 650, GeForce GTX 660, GeForce GTX 660 Ti,
        GeForce GTX 660M, GeForce GTX 670, GeForce GTX 670MX, GeForce GTX 675MX, GeForce GTX 680, GeForce GTX 680M,
        GeForce GTX 680MX, GeForce GTX 690, GeForce GTX 760, GeForce GTX 760M, GeForce GTX 765M, GeForce GTX 770,
        GeForce GTX 770M, GeForce GTX 775M, GeForce GTX 780M, GeForce GTX 870M, GeForce GTX 880M, GRID K1, GRID K2,
        GRID K340, GRID K520, NVS 510, Quadro 410, Quadro K420, Quadro K600, Quadro K2000, Quadro K2000D,
        Quadro K4000, Quadro K4200, Quadro K5000, Quadro K500M, Quadro K1000M, Quadro K1100M, Quadro K2000M,
        Quadro K2100M, Quadro K3000M, Quadro K3100M, Quadro K4000M, Quadro K4100M, Quadro K5000M, Quadro K5100M,
        Tesla K8, Tesla K10]
  3.5: [GeForce 825M, GeForce 910M, GeForce 920M, GeForce GT 635, GeForce GT 710, GeForce GT 720, GeForce GT 730,
        GeForce GT 730M, GeForce GT 735M, GeForce GT 740M, GeForce GTX 780, GeForce GTX TITAN,
        GeForce GTX TITAN Black, GeForce GTX TITAN Z, Quadro K510M, Quadro K610M, Quadro K5200, Quadro K6000,
        Tesla K20, Tesla K20c, Tesla K20m, Tesla K20s, Tesla K20X, Tesla K20Xm, Tesla K40, Tesla K40c, Tesla K40m,
        Tesla K40s, Tesla K40st, Tesla K40t]
  3.7: [Tesla K80]
  5.0: [GeForce 830M, GeForce 840M, GeForce 845M, GeForce 920MX, GeForce 930M, GeForce 930MX, GeForce 940A,
        GeForce 940M, GeForce 940MX, GeForce 945M, GeForce GTX 745, GeForce GTX 750, GeForce GTX 750 Ti,
        GeForce GTX 850M, GeForce GTX 860M, GeForce GTX 950M, GeForce GTX 960M, GeForce MX110, GeForce MX130,
        NVS 810, Quadro K620, Quadro K620M, Quadro K1200, Quadro K2200, Quadro K2200M, Quadro M500M, Quadro M520,
        Quadro M600M, Quadro M620, Quadro M1000M, Quadro M1200, Quadro M2000M, Tesla M10]
  5.2: [GeForce GTX 950, GeForce GTX 960, GeForce GTX 965M, GeForce GTX 970, GeForce GTX 970M, GeForce GTX 980,
        GeForce GTX 980M, GeForce GTX TITAN X, Quadro M2000, Quadro M2200, Quadro M3000M, Quadro M4000,
        Quadro M4000M, Quadro M5000, Quadro M5000M, Quadro M5500, Quadro M6000, Tesla M4, Tesla M6, Tesla M40,
        Tesla M60]
  6.0: [Tesla P100, Quadro GP100]
  6.1: [GeForce GT 1010, GeForce GT 1030, GeForce GTX 1050, GeForce GTX 1050 Ti, GeForce GTX 1060, GeForce GTX 1070,
        GeForce GTX 1080, GeForce GTX 1080 Ti, GeForce MX150, GeForce MX230, GeForce MX250, GeForce MX330,
        GeForce MX350, TITAN X Pascal, TITAN Xp, Quadro P400, Quadro P500, Quadro P520, Quadro P600, Quadro P620,
        Quadro P1000, Quadro P2000, Quadro P2200, Quadro P3000, Quadro P3200, Quadro P4000, Quadro P4200,
        Quadro P5000, Quadro P5200, Quadro P6000, Tesla P4, Tesla P6, Tesla P10, Tesla P40, P102-100, P104-100,
        P104-101, P106-090, P106-100]
  7.0: [Tesla V100, Tesla V100S, Tesla PG500-216, Tesla PG503-216, TITAN V, Quadro GV100]
  7.2: [Jetson AGX Xavier, Jetson Xavier NX, Xavier]
  7.5: [GeForce GTX 1630, GeForce GTX 1650, GeForce GTX 1660, GeForce MX450, GeForce MX550, GeForce RTX 2060,
        GeForce RTX 2070, GeForce RTX 2080, GeForce RTX 2080 Ti, TITAN RTX, Quadro RTX 3000, Quadro RTX 4000,
        Quadro RTX 5000, Quadro RTX 6000, Quadro RTX 8000, Quadro T400, Quadro T400E, Quadro T500, Quadro T550,
        Quadro T600, Quadro T1000, Quadro T1200, Quadro T2000, Tesla T4, Tesla T4G, Tesla T10, CMP 30HX, CMP 40HX,
        CMP 50HX, DGX Display]
  8.0: [A100, A100X, A30, A30X, A800, AX800, PG506-232, PG509-210, A100-PG509-200, CMP 170HX]
  8.6: [GeForce MX570, GeForce MX570 A, GeForce RTX 2050, GeForce RTX 3050, GeForce RTX 3060, GeForce RTX 3070,
        GeForce RTX 3080, GeForce RTX 3090, A2, A10, A10G, A10M, A16, A40, RTX A400, RTX A500, RTX A1000, RTX A2000,
        RTX A3000, RTX A4000, RTX A4000H, RTX A4500, RTX A5000, RTX A5500, RTX A6000, CMP 70HX, CMP 90HX]
  8.7: [Jetson AGX Orin, Jetson Orin NX, Jetson Orin Nano, Orin]
  8.9: [GeForce RTX 3050 A, GeForce RTX 4050, GeForce RTX 4060, GeForce RTX 4070, GeForce RTX 4080,
        GeForce RTX 4090, L2, L4, L20, L40, L40S, RTX 500 Ada, RTX 1000 Ada, RTX 2000 Ada, RTX 2000E Ada,
        RTX 3000 Ada, RTX 3500 Ada, RTX 4000 Ada, RTX 4500 Ada, RTX 5000 Ada, RTX 5880 Ada, RTX 6000 Ada]
  9.0: [H20, H100, H200, H800, GH200]
  10.0: [B100, B200, GB200]
  10.3: [B300, GB300, GB300-252]
  11.0: [Jetson Thor, Jetson AGX Thor, Thor]
  12.0: [GeForce RTX 5050, GeForce RTX 5060, GeForce RTX 5070, GeForce RTX 5080, GeForce RTX 5090, RTX 6000D,
         RTX PRO 500 Blackwell, RTX PRO 1000 Blackwell, RTX PRO 2000 Blackwell, RTX PRO 3000 Blackwell,
         RTX PRO 4000 Blackwell, RTX PRO 4500 Blackwell, RTX PRO 5000 Blackwell, RTX PRO 5500 Blackwell,
         RTX PRO 6000 Blackwell]
  12.1: [GB10, DGX Spark, RTX Spark N1X]

gpu_words:
  # People leave these out. A name without them must then fit one capability only.
  series: [geforce, tesla, quadro, gtx, gt, rtx, pro, pascal, ada, blackwell]
  # These never change the capability. `#` stands for a number.
  details: [nvidia, grid, ti, super, boost, le, d, v#, "#gb", "#g", "#q", "#c", "#b", "#e", sxm, sxm#, pcie, nvl, nvl#,
            hbm#, hbm#e, dgxs, fhhl, ac, lc, ls, active, sff, laptop, mobile, notebook, embedded, gpu, generation,
            with, max, q, design, oem, mac, edition, workstation, server, collectors, tensor, core, nvgpu]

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

  pytorch-ada:
    when: {pytorch: ">=1.11,<=1.12"}
    device: gpu
    gpu: "!=8.9"
    warn: true
    reason: it trains on capability 8.9, but the operations that it compiles as it runs, such as erfinv and prod, fail there

  cuda-9.0-driver: {when: {cuda: 9.0}, driver: ">=9.0", reason: it needs driver 384 (385 on Windows) or later}
  cuda-9.1-driver: {when: {cuda: 9.1}, driver: ">=9.1", reason: it needs driver 390 (391 on Windows) or later}
  cuda-9.2-driver: {when: {cuda: 9.2}, driver: ">=9.2", reason: it needs driver 396 (397 on Windows) or later}
  cuda-10.0-driver: {when: {cuda: 10.0}, driver: ">=10.0", reason: it needs driver 410 (411 on Windows) or later}
  cuda-10.1-driver: {when: {cuda: 10.1}, driver: ">=10.1", reason: it needs driver 418 or later}
  cuda-10.2-driver: {when: {cuda: 10.2}, driver: ">=10.2", reason: it needs driver 440 (441 on Windows) or later}
  cuda-11-driver: {when: {cuda: 11}, driver: ">=11", reason: it needs driver 450 (451 on Windows) or later}
  cuda-12-driver: {when: {cuda: 12}, driver: ">=12", reason: it needs driver 525 (527 on Windows) or later}
  cuda-13-driver: {when: {cuda: 13}, driver: ">=13", reason: it needs driver 580 or later}
  cuda-14-driver: {when: {cuda: ">=14"}, driver: ">=14", reason: it needs a driver of its own major release}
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
