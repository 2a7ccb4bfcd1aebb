# GPUs by compute capability, and the oldest Linux driver for each CUDA release.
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

# GPUs and drivers that a CUDA release certainly cannot use. What is only doubtful is left to
# the checks. From CUDA 11 on, any driver of the same major release will do.
rules:
  cuda-10-gpu:
    when: {cuda: "<=10"}
    gpu: ">=3.0,<8"
    reason: CUDA before 11 computes correctly only on capabilities 3.0 to 7.5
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
  cuda-9.0-driver: {when: {cuda: 9.0}, driver: ">=9.0", reason: it needs a newer driver}
  cuda-9.1-driver: {when: {cuda: 9.1}, driver: ">=9.1", reason: it needs a newer driver}
  cuda-9.2-driver: {when: {cuda: 9.2}, driver: ">=9.2", reason: it needs a newer driver}
  cuda-10.0-driver: {when: {cuda: 10.0}, driver: ">=10.0", reason: it needs a newer driver}
  cuda-10.1-driver: {when: {cuda: 10.1}, driver: ">=10.1", reason: it needs a newer driver}
  cuda-10.2-driver: {when: {cuda: 10.2}, driver: ">=10.2", reason: it needs a newer driver}
  cuda-11-driver: {when: {cuda: 11}, driver: ">=11", reason: it needs a newer driver}
  cuda-12-driver: {when: {cuda: 12}, driver: ">=12", reason: it needs a newer driver}
  cuda-13-driver: {when: {cuda: 13}, driver: ">=13", reason: it needs a newer driver}
