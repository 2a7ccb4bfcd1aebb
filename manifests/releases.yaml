# The GPU builds of each release: its CUDA and oldest cuDNN, the compute capabilities that it has
# kernels for, and the lowest that it has PTX for. Of one release's builds, the best comes last.
# A build that names no `platform` is for x86-64, on Linux and on Windows.
catalog: 1

# Only here for their anchors.
scripts:
  sm30-35-52: &sm30-35-52 [3.0, 3.5, 5.2]
  sm30-35-37-52-60-61: &sm30-35-37-52-60-61 [3.0, 3.5, 3.7, 5.2, 6.0, 6.1]
  sm35-37-52-60-61-70: &sm35-37-52-60-61-70 [3.5, 3.7, 5.2, 6.0, 6.1, 7.0]
  sm37: &sm37 [3.7]
  sm35-50-60-70-75-80: &sm35-50-60-70-75-80 [3.5, 5.0, 6.0, 7.0, 7.5, 8.0]
  sm50-60-70-75-80: &sm50-60-70-75-80 [5.0, 6.0, 7.0, 7.5, 8.0]
  sm50-60-70-80-90: &sm50-60-70-80-90 [5.0, 6.0, 7.0, 8.0, 9.0]
  sm60-70-80-89-90: &sm60-70-80-89-90 [6.0, 7.0, 8.0, 8.9, 9.0]
  sm35-50-60-70: &sm35-50-60-70 [3.5, 5.0, 6.0, 7.0]
  sm35-50-60-70-75: &sm35-50-60-70-75 [3.5, 5.0, 6.0, 7.0, 7.5]
  sm37-50-60-70-75: &sm37-50-60-70-75 [3.7, 5.0, 6.0, 7.0, 7.5]
  sm37-50-60-70-75-80: &sm37-50-60-70-75-80 [3.7, 5.0, 6.0, 7.0, 7.5, 8.0]
  sm37-50-60-70: &sm37-50-60-70 [3.7, 5.0, 6.0, 7.0]
  sm37-50-60-70-75-80-86: &sm37-50-60-70-75-80-86 [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6]
  sm37-50-60-70-75-80-86-90: &sm37-50-60-70-75-80-86-90 [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]
  sm50-60-70-75-80-86-90: &sm50-60-70-75-80-86-90 [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]
  sm75-80-86-90-100-120: &sm75-80-86-90-100-120 [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]
  sm70-75-80-86-90-100-120: &sm70-75-80-86-90-100-120 [7.0, 7.5, 8.0, 8.6, 9.0, 10.0, 12.0]
  sm52-60-70-80-90: &sm52-60-70-80-90 [5.2, 6.0, 7.0, 8.0, 9.0]
  sm50-60-70-80-90-100-120: &sm50-60-70-80-90-100-120 [5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 12.0]
  sm75-80-90-100-120: &sm75-80-90-100-120 [7.5, 8.0, 9.0, 10.0, 12.0]
  sm80-90-100-110-120: &sm80-90-100-110-120 [8.0, 9.0, 10.0, 11.0, 12.0]

releases:
  tensorflow:
    0.12: {date: 2016-12, python: "2.7, 3.4-3.5", cuda: 8.0, cudnn: 5.1, kernels: *sm30-35-52, ptx: 3.0}
    1.0: {date: 2017-02, python: "2.7, 3.4-3.6", cuda: 8.0, cudnn: 5.1, kernels: *sm30-35-52, ptx: 3.0}
    1.1: {date: 2017-04, python: "2.7, 3.4-3.6", cuda: 8.0, cudnn: 5.1, kernels: *sm30-35-52, ptx: 3.0}
    1.2: {date: 2017-06, python: "2.7, 3.4-3.6", cuda: 8.0, cudnn: 5.1, kernels: *sm30-35-52, ptx: 3.0}
    1.3: {date: 2017-08, python: "2.7, 3.4-3.6", cuda: 8.0, cudnn: 6.0, builds: [
      {platform: linux-64, kernels: *sm30-35-37-52-60-61, ptx: 3.0}, {platform: win-64, kernels: *sm30-35-52, ptx: 3.0}]}
    1.4: {date: 2017-11, python: "2.7, 3.4-3.6", cuda: 8.0, cudnn: 6.0, builds: [
      {platform: linux-64, kernels: *sm30-35-37-52-60-61, ptx: 3.0}, {platform: win-64, kernels: *sm30-35-52, ptx: 3.0}]}
    1.5: {date: 2018-01, python: "2.7, 3.4-3.6", cuda: 9.0, cudnn: 7.0, builds: [
      {platform: linux-64, kernels: *sm35-37-52-60-61-70, ptx: 3.5}, {platform: win-64, kernels: *sm30-35-52, ptx: 3.0}]}
    1.6: {date: 2018-03, python: "2.7, 3.4-3.6", cuda: 9.0, cudnn: 7.0, builds: [
      {platform: linux-64, kernels: *sm35-37-52-60-61-70, ptx: 3.5}, {platform: win-64, kernels: *sm30-35-52, ptx: 3.0}]}
    1.7: {date: 2018-03, python: "2.7, 3.4-3.6", cuda: 9.0, cudnn: 7.0, builds: [
      {platform: linux-64, kernels: *sm35-37-52-60-61-70, ptx: 3.5}, {platform: win-64, kernels: *sm30-35-52, ptx: 3.0}]}
    1.8: {date: 2018-04, python: "2.7, 3.4-3.6", cuda: 9.0, cudnn: 7.0, builds: [
      {platform: linux-64, kernels: *sm35-37-52-60-61-70, ptx: 3.5}, {platform: win-64, kernels: *sm30-35-52, ptx: 3.0}]}
    1.9: {date: 2018-07, python: "2.7, 3.4-3.6", cuda: 9.0, cudnn: 7.0, builds: [
      {platform: linux-64, kernels: *sm35-37-52-60-61-70, ptx: 3.5}, {platform: win-64, kernels: *sm30-35-52, ptx: 3.0}]}
    1.10: {date: 2018-08, python: "2.7, 3.4-3.6", cuda: 9.0, cudnn: 7.2, builds: [
      {platform: linux-64, kernels: *sm35-37-52-60-61-70, ptx: 3.5}, {platform: win-64, kernels: *sm30-35-52, ptx: 3.0}]}
    1.11: {date: 2018-09, python: "2.7, 3.4-3.6", cuda: 9.0, cudnn: 7.2, builds: [
      {platform: linux-64, kernels: *sm35-37-52-60-61-70, ptx: 3.5}, {platform: win-64, kernels: *sm37, ptx: 3.7}]}
    1.12.0: {date: 2018-11, python: "2.7, 3.4-3.6", cuda: 9.0, cudnn: 7.2, builds: [
      {platform: linux-64, kernels: *sm35-37-52-60-61-70, ptx: 3.5}, {platform: win-64, kernels: *sm37, ptx: 3.7}]}
    # Built for one capability only, unlike the releases around it.
    ">=1.12.2,<=1.12.3": {date: 2019-04, python: "2.7, 3.4-3.6", cuda: 9.0, cudnn: 7.2, kernels: *sm37, ptx: 3.7}
    1.13: {date: 2019-02, python: "2.7, 3.4-3.7", cuda: 10.0, cudnn: 7.4, kernels: *sm35-37-52-60-61-70, ptx: 3.5}
    1.14: {date: 2019-06, python: "2.7, 3.4-3.7", cuda: 10.0, cudnn: 7.4, kernels: *sm35-37-52-60-61-70, ptx: 3.5}
    1.15: {date: 2019-10, python: "2.7, 3.4-3.7", cuda: 10.0, cudnn: 7.6, kernels: *sm35-37-52-60-61-70, ptx: 3.5}
    2.0: {date: 2019-09, python: "2.7, 3.4-3.7", cuda: 10.0, cudnn: 7.6, kernels: *sm35-37-52-60-61-70, ptx: 3.5}
    2.1: {date: 2020-01, python: "2.7, 3.5-3.7", cuda: 10.1, cudnn: 7.6, kernels: *sm35-37-52-60-61-70, ptx: 3.5}
    2.2: {date: 2020-05, python: 3.5-3.8, cuda: 10.1, cudnn: 7.6, kernels: *sm35-37-52-60-61-70, ptx: 3.5}
    2.3: {date: 2020-07, python: 3.5-3.8, cuda: 10.1, cudnn: 7.6, kernels: *sm35-37-52-60-61-70, ptx: 7.0}
    2.4: {date: 2020-12, python: 3.6-3.8, cuda: 11.0, cudnn: 8.0, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.5: {date: 2021-05, python: 3.6-3.9, cuda: 11.2, cudnn: 8.1, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.6: {date: 2021-08, python: 3.6-3.9, cuda: 11.2, cudnn: 8.1, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.7: {date: 2021-11, python: 3.7-3.9, cuda: 11.2, cudnn: 8.1, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.8: {date: 2022-02, python: 3.7-3.10, cuda: 11.2, cudnn: 8.1, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.9: {date: 2022-05, python: 3.7-3.10, cuda: 11.2, cudnn: 8.1, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.10: {date: 2022-09, python: 3.7-3.10, cuda: 11.2, cudnn: 8.1, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.11: {date: 2022-11, python: 3.7-3.10, cuda: 11.2, cudnn: 8.1, platform: linux-64, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.12: {date: 2023-03, python: 3.8-3.11, cuda: 11.8, cudnn: 8.6, platform: linux-64, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.13: {date: 2023-07, python: 3.8-3.11, cuda: 11.8, cudnn: 8.6, platform: linux-64, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.14: {date: 2023-09, python: 3.9-3.11, cuda: 11.8, cudnn: 8.7, platform: linux-64, kernels: *sm35-50-60-70-75-80, ptx: 8.0}
    2.15: {date: 2023-11, python: 3.9-3.11, cuda: 12.2, cudnn: 8.9, platform: linux-64, kernels: *sm50-60-70-75-80, ptx: 8.0}
    2.16: {date: 2024-03, python: 3.9-3.12, cuda: 12.3, cudnn: 8.9, platform: linux-64, kernels: *sm50-60-70-80-90, ptx: 9.0}
    2.17: {date: 2024-07, python: 3.9-3.12, cuda: 12.3, cudnn: 8.9, platform: linux-64, kernels: *sm60-70-80-89-90, ptx: 9.0}
    2.18: {date: 2024-10, python: 3.9-3.12, cuda: 12.5, cudnn: 9.3, platform: linux-64, kernels: *sm60-70-80-89-90, ptx: 9.0}
    2.19: {date: 2025-03, python: 3.9-3.12, cuda: 12.5, cudnn: 9.3, platform: linux-64, kernels: *sm60-70-80-89-90, ptx: 9.0}
    2.20: {date: 2025-08, python: 3.9-3.13, cuda: 12.5, cudnn: 9.3, platform: linux-64, kernels: *sm60-70-80-89-90, ptx: 9.0}
    2.21: {date: 2026-03, python: 3.10-3.13, cuda: 12.5, cudnn: 9.3, platform: linux-64, kernels: *sm60-70-80-89-90, ptx: 9.0}
    2.22: {cuda: 12.5, cudnn: 9.10, platform: linux-64, kernels: *sm60-70-80-89-90, ptx: 9.0}
  pytorch:
    1.0: {date: 2018-12, python: "2.7, 3.5-3.7", bundled: true, builds: [
      {cuda: 9.0, cudnn: 7.4, kernels: *sm35-50-60-70, ptx: 5.0, platform: linux-64}]}
    1.1: {date: 2019-05, python: "2.7, 3.5-3.7", bundled: true, builds: [
      {cuda: 9.0, cudnn: 7.5, kernels: *sm35-50-60-70, ptx: 5.0, platform: linux-64}]}
    1.2: {date: 2019-08, python: "2.7, 3.5-3.7", bundled: true, builds: [
      {cuda: 10.0, cudnn: 7.6, kernels: *sm35-50-60-70-75, ptx: 5.0, platform: linux-64}]}
    1.3: {date: 2019-10, python: "2.7, 3.5-3.7", bundled: true, builds: [
      {cuda: 10.1, cudnn: 7.6, kernels: *sm37-50-60-70-75, ptx: 3.7, platform: linux-64}]}
    1.4: {date: 2020-01, python: "2.7, 3.5-3.8", bundled: true, builds: [
      {label: cu92, cuda: 9.2, cudnn: 7.6},
      {label: cu101, cuda: 10.1, cudnn: 7.6, kernels: *sm37-50-60-70-75, ptx: 3.7, standard: true}]}
    1.5: {date: 2020-04, python: 3.5-3.8, bundled: true, builds: [
      {label: cu92, cuda: 9.2, cudnn: 7.6},
      {label: cu101, cuda: 10.1, cudnn: 7.6},
      {label: cu102, cuda: 10.2, cudnn: 7.6, kernels: *sm37-50-60-70-75, ptx: 3.7, standard: true}]}
    1.6: {date: 2020-07, python: 3.6-3.8, bundled: true, builds: [
      {label: cu92, cuda: 9.2, cudnn: 7.6},
      {label: cu101, cuda: 10.1, cudnn: 7.6},
      {label: cu102, cuda: 10.2, cudnn: 7.6, kernels: *sm37-50-60-70-75, standard: true}]}
    1.7: {date: 2020-10, python: 3.6-3.8, bundled: true, builds: [
      {label: cu92, cuda: 9.2, cudnn: 7.6},
      {label: cu101, cuda: 10.1, cudnn: 7.6},
      {label: cu102, cuda: 10.2, cudnn: 7.6, kernels: *sm37-50-60-70-75, standard: true},
      {label: cu110, cuda: 11.0, cudnn: 8.0, kernels: *sm37-50-60-70-75-80}]}
    1.8: {date: 2021-03, python: 3.6-3.9, bundled: true, builds: [
      {label: cu101, cuda: 10.1, cudnn: 7.6, kernels: *sm37-50-60-70},
      {label: cu102, cuda: 10.2, cudnn: 7.6, kernels: *sm37-50-60-70, standard: true},
      {label: cu111, cuda: 11.1, cudnn: 8.0, kernels: *sm37-50-60-70-75-80-86}]}
    1.9: {date: 2021-06, python: 3.6-3.9, bundled: true, builds: [
      {label: cu102, cuda: 10.2, cudnn: 7.6, kernels: *sm37-50-60-70, standard: true},
      {label: cu111, cuda: 11.1, cudnn: 8.0, kernels: *sm37-50-60-70-75-80-86}]}
    1.10: {date: 2021-10, python: 3.6-3.9, bundled: true, builds: [
      {label: cu102, cuda: 10.2, cudnn: 7.6, kernels: *sm37-50-60-70, standard: true},
      {label: cu111, cuda: 11.1, cudnn: 8.0, kernels: *sm37-50-60-70-75-80-86, platform: linux-64},
      {label: cu113, cuda: 11.3, cudnn: 8.2, kernels: *sm37-50-60-70-75-80-86}]}
    1.11: {date: 2022-03, python: 3.7-3.10, bundled: true, builds: [
      {label: cu102, cuda: 10.2, cudnn: 7.6, kernels: *sm37-50-60-70, standard: true, platform: linux-64},
      {label: cu113, cuda: 11.3, cudnn: 8.2, kernels: *sm37-50-60-70-75-80-86},
      {label: cu115, cuda: 11.5, cudnn: 8.3, kernels: *sm37-50-60-70-75-80-86}]}
    1.12: {date: 2022-06, python: 3.7-3.10, bundled: true, builds: [
      {label: cu102, cuda: 10.2, cudnn: 7.6, kernels: *sm37-50-60-70, standard: true, platform: linux-64},
      {label: cu113, cuda: 11.3, cudnn: 8.3, kernels: *sm37-50-60-70-75-80-86},
      {label: cu116, cuda: 11.6, cudnn: 8.3, kernels: *sm37-50-60-70-75-80-86}]}
    1.13: {date: 2022-10, python: 3.7-3.10, builds: [
      {label: cu116, cuda: 11.6, cudnn: 8.3, kernels: *sm37-50-60-70-75-80-86, bundled: true},
      {label: cu117, cuda: 11.7, cudnn: 8.5, kernels: *sm37-50-60-70-75-80-86, standard: true}]}
    2.0: {date: 2023-03, python: 3.8-3.11, builds: [
      {label: cu117, cuda: 11.7, cudnn: 8.5, kernels: *sm37-50-60-70-75-80-86, standard: true},
      {label: cu118, cuda: 11.8, cudnn: 8.7, kernels: *sm37-50-60-70-75-80-86-90, bundled: true}]}
    2.1: {date: 2023-10, python: 3.8-3.11, builds: [
      {label: cu118, cuda: 11.8, cudnn: 8.7, kernels: *sm37-50-60-70-75-80-86-90, bundled: true},
      {label: cu121, cuda: 12.1, cudnn: 8.9, kernels: *sm50-60-70-75-80-86-90, standard: true}]}
    2.2: {date: 2024-01, python: 3.8-3.12, builds: [
      {label: cu118, cuda: 11.8, cudnn: 8.7, kernels: *sm37-50-60-70-75-80-86-90},
      {label: cu121, cuda: 12.1, cudnn: 8.9, kernels: *sm50-60-70-75-80-86-90, standard: true}]}
    2.3: {date: 2024-04, python: 3.8-3.12, builds: [
      {label: cu118, cuda: 11.8, cudnn: 8.7, kernels: *sm37-50-60-70-75-80-86-90},
      {label: cu121, cuda: 12.1, cudnn: 8.9, kernels: *sm50-60-70-75-80-86-90, standard: true}]}
    2.4: {date: 2024-07, python: 3.8-3.12, builds: [
      {label: cu118, cuda: 11.8, cudnn: 9.1, kernels: *sm37-50-60-70-75-80-86-90},
      {label: cu121, cuda: 12.1, cudnn: 9.1, kernels: *sm50-60-70-75-80-86-90, standard: true},
      {label: cu124, cuda: 12.4, cudnn: 9.1, kernels: *sm50-60-70-75-80-86-90}]}
    2.5: {date: 2024-10, python: 3.9-3.12, builds: [
      {label: cu118, cuda: 11.8, cudnn: 9.1, kernels: *sm37-50-60-70-75-80-86-90},
      {label: cu121, cuda: 12.1, cudnn: 9.1, kernels: *sm50-60-70-75-80-86-90},
      {label: cu124, cuda: 12.4, cudnn: 9.1, kernels: *sm50-60-70-75-80-86-90, standard: true}]}
    2.6: {date: 2025-01, python: 3.9-3.13, builds: [
      {label: cu118, cuda: 11.8, cudnn: 9.1, kernels: *sm37-50-60-70-75-80-86-90},
      {label: cu124, cuda: 12.4, cudnn: 9.1, kernels: *sm50-60-70-75-80-86-90, standard: true},
      {label: cu126, cuda: 12.6, cudnn: 9.5, kernels: *sm50-60-70-75-80-86-90}]}
    2.7: {date: 2025-04, python: 3.9-3.13, builds: [
      {label: cu118, cuda: 11.8, cudnn: 9.1, kernels: *sm37-50-60-70-75-80-86-90},
      {label: cu126, cuda: 12.6, cudnn: 9.5, kernels: *sm50-60-70-75-80-86-90, standard: true},
      {label: cu128, cuda: 12.8, cudnn: 9.7, kernels: *sm75-80-86-90-100-120, ptx: 12.0}]}
    2.8: {date: 2025-08, python: 3.9-3.13, builds: [
      {label: cu126, cuda: 12.6, cudnn: 9.10, kernels: *sm50-60-70-75-80-86-90},
      {label: cu128, cuda: 12.8, cudnn: 9.10, kernels: *sm70-75-80-86-90-100-120, standard: true},
      {label: cu129, cuda: 12.9, cudnn: 9.10, kernels: *sm70-75-80-86-90-100-120, ptx: 12.0}]}
    2.9: {date: 2025-10, python: 3.10-3.14, builds: [
      {label: cu126, cuda: 12.6, cudnn: 9.10, kernels: *sm50-60-70-75-80-86-90},
      {label: cu128, cuda: 12.8, cudnn: 9.10, kernels: *sm70-75-80-86-90-100-120, standard: true},
      {label: cu130, cuda: 13.0, cudnn: 9.13, kernels: *sm75-80-86-90-100-120, ptx: 12.0}]}
    2.10: {date: 2026-01, python: 3.10-3.14, builds: [
      {label: cu126, cuda: 12.6, cudnn: 9.10, kernels: *sm50-60-70-75-80-86-90},
      {label: cu128, cuda: 12.8, cudnn: 9.10, kernels: *sm70-75-80-86-90-100-120, standard: true},
      {label: cu130, cuda: 13.0, cudnn: 9.15, kernels: *sm75-80-86-90-100-120, ptx: 12.0}]}
    2.11: {date: 2026-03, python: 3.10-3.14, builds: [
      {platform: linux-aarch64, cuda: 13.0, cudnn: 9.19, kernels: *sm80-90-100-110-120},
      {label: cu126, cuda: 12.6, cudnn: 9.10, kernels: *sm50-60-70-75-80-86-90},
      {label: cu128, cuda: 12.8, cudnn: 9.17, kernels: *sm75-80-86-90-100-120},
      {label: cu130, cuda: 13.0, cudnn: 9.19, kernels: *sm75-80-86-90-100-120, standard: true}]}
    2.12: {date: 2026-05, python: 3.10-3.14, builds: [
      {platform: linux-aarch64, cuda: 13.0, cudnn: 9.20, kernels: *sm80-90-100-110-120},
      {label: cu126, cuda: 12.6, cudnn: 9.10, kernels: *sm50-60-70-75-80-86-90},
      {label: cu130, cuda: 13.0, cudnn: 9.20, kernels: *sm75-80-86-90-100-120, standard: true},
      {label: cu132, cuda: 13.2, cudnn: 9.20, kernels: *sm75-80-86-90-100-120, ptx: 12.0}]}
    2.13: {date: 2026-07, python: 3.10-3.14, builds: [
      {platform: linux-aarch64, cuda: 13.0, cudnn: 9.20, kernels: *sm80-90-100-110-120},
      {label: cu126, cuda: 12.6, cudnn: 9.10, kernels: *sm50-60-70-75-80-86-90},
      {label: cu130, cuda: 13.0, cudnn: 9.20, kernels: *sm75-80-86-90-100-120, standard: true},
      {label: cu132, cuda: 13.2, cudnn: 9.20, kernels: *sm75-80-86-90-100-120, ptx: 12.0}]}
    2.14: {date: 2026-09, python: 3.10-3.15, builds: [
      {platform: linux-aarch64, cuda: 13.0, cudnn: 9.24, kernels: *sm80-90-100-110-120},
      {label: cu126, cuda: 12.6, cudnn: 9.10, kernels: *sm50-60-70-75-80-86-90},
      {label: cu130, cuda: 13.0, cudnn: 9.24, kernels: *sm75-80-86-90-100-120, standard: true},
      {label: cu132, cuda: 13.2, cudnn: 9.24, kernels: *sm75-80-86-90-100-120, ptx: 12.0}]}
    2.15: {date: 2026-10, builds: [
      {platform: linux-aarch64, cuda: 13.2, cudnn: 9.26, kernels: *sm80-90-100-110-120},
      {label: cu132, cuda: 13.2, cudnn: 9.26, kernels: *sm75-80-86-90-100-120, standard: true}]}
    2.16: {date: 2026-12, builds: [
      {platform: linux-aarch64, cuda: 13.2, cudnn: 9.28, kernels: *sm80-90-100-110-120},
      {label: cu132, cuda: 13.2, cudnn: 9.28, kernels: *sm75-80-86-90-100-120, standard: true}]}
  jax:
    ">=0.4.1,<=0.4.6": {date: 2022-12, python: 3.8 or later, platform: linux-64, builds: [
      {package: jaxlib, label: cuda11.cudnn86, cuda: 11, cudnn: 8.6}]}
    ">=0.4.7,<=0.4.12": {date: 2023-03, python: 3.8 or later, platform: linux-64, builds: [
      {package: jaxlib, label: cuda11.cudnn86, cuda: 11, cudnn: 8.6},
      {package: jaxlib, label: cuda12.cudnn88, cuda: 12, cudnn: 8.8}]}
    ">=0.4.13,<=0.4.22": {date: 2023-06, python: 3.8 or later, platform: linux-64, builds: [
      {package: jaxlib, label: cuda11.cudnn86, cuda: 11, cudnn: 8.6, kernels: *sm52-60-70-80-90, ptx: 9.0},
      {package: jaxlib, label: cuda12.cudnn89, cuda: 12, cudnn: 8.9, kernels: *sm52-60-70-80-90, ptx: 9.0}]}
    ">=0.4.23,<=0.4.25": {date: 2023-12, python: 3.9 or later, platform: linux-64, builds: [
      {package: jaxlib, label: cuda11.cudnn86, cuda: 11, cudnn: 8.6, kernels: *sm50-60-70-80-90, ptx: 9.0},
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 8.9, kernels: *sm50-60-70-80-90, ptx: 9.0}]}
    ">=0.4.26,<=0.4.28": {date: 2024-04, python: 3.9 or later, platform: linux-64, builds: [
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 8.9, kernels: *sm50-60-70-80-90, ptx: 9.0}]}
    ">=0.4.29,<=0.4.38": {date: 2024-06, python: 3.9 or later, platform: linux-*, builds: [
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 9.1, kernels: *sm50-60-70-80-90, ptx: 9.0}]}
    0.5: {date: 2025-01, python: 3.10 or later, platform: linux-*, builds: [
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 9.1, kernels: *sm50-60-70-80-90, ptx: 9.0}]}
    0.6: {date: 2025-04, python: 3.10 or later, platform: linux-*, builds: [
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 9.8, kernels: *sm50-60-70-80-90-100-120, ptx: 12.0}]}
    0.7: {date: 2025-07, python: 3.11 or later, platform: linux-*, builds: [
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 9.8, kernels: *sm50-60-70-80-90-100-120, ptx: 12.0},
      {package: jax-cuda13-plugin, cuda: 13, cudnn: 9.12, kernels: *sm75-80-90-100-120, ptx: 12.0}]}
    0.8: {date: 2025-10, python: 3.11 or later, platform: linux-*, builds: [
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 9.8, kernels: *sm50-60-70-80-90-100-120, ptx: 12.0},
      {package: jax-cuda13-plugin, cuda: 13, cudnn: 9.12, kernels: *sm75-80-90-100-120, ptx: 12.0}]}
    0.9: {date: 2026-01, python: 3.11 or later, platform: linux-*, builds: [
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 9.8, kernels: *sm50-60-70-80-90-100-120, ptx: 12.0},
      {package: jax-cuda13-plugin, cuda: 13, cudnn: 9.12, kernels: *sm75-80-90-100-120, ptx: 12.0}]}
    0.10: {date: 2026-04, python: 3.11 or later, platform: linux-*, builds: [
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 9.8, kernels: *sm50-60-70-80-90-100-120, ptx: 12.0},
      {package: jax-cuda13-plugin, cuda: 13, cudnn: 9.12, kernels: *sm75-80-90-100-120, ptx: 12.0}]}
    0.11: {date: 2026-07, python: 3.12 or later, platform: linux-*, builds: [
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 9.8, kernels: *sm50-60-70-80-90-100-120, ptx: 12.0},
      {package: jax-cuda13-plugin, cuda: 13, cudnn: 9.12, kernels: *sm75-80-90-100-120, ptx: 12.0}]}
    0.12: {python: 3.12 or later, platform: linux-*, builds: [
      {package: jax-cuda12-plugin, cuda: 12, cudnn: 9.10, kernels: *sm50-60-70-80-90-100-120, ptx: 12.0},
      {package: jax-cuda13-plugin, cuda: 13, cudnn: 9.12, kernels: *sm75-80-90-100-120, ptx: 12.0}]}
  onnxruntime:
    ">=1.15,<=1.18": {date: 2023-05, platform: linux-64, cuda: 11, cudnn: 8, kernels: &sm52-80 [5.2, 6.0, 6.1, 7.0, 7.5, 8.0], ptx: 5.2}
    ">=1.19,<=1.20": {date: 2024-08, platform: linux-64, cuda: 12, cudnn: 9, kernels: *sm52-80, ptx: 5.2}
    ">=1.21,<=1.26": {date: 2025-03, platform: linux-64, cuda: 12, cudnn: 9, kernels: [6.0, 7.0, 7.5, 8.0, 8.6, 9.0], ptx: 9.0}
    ">=1.27,<=1.28": {platform: linux-64, cuda: 13, cudnn: 9, kernels: [7.5, 8.0, 8.6, 8.9, 9.0, 10.0, 12.0], ptx: 12.0}
    ">=1.29,<=1.32": {platform: linux-64, cuda: 13, cudnn: 9, kernels: [7.5, 8.0, 8.6, 8.9, 9.0, 12.0]}
  # Most of CuPy's kernels are compiled at their first use. These are the rest: sorting and random numbers.
  cupy:
    ">=13,<=14": {date: 2024-01, platform: linux-64, builds: [
      {package: cupy-cuda11x, cuda: 11, kernels: [3.5, 3.7, 5.0, 5.2, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 8.9, 9.0], ptx: 9.0},
      {package: cupy-cuda12x, cuda: 12, kernels: [5.0, 5.2, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 8.9, 9.0, 10.0, 12.0], ptx: 10.0},
      {package: cupy-cuda13x, cuda: 13, kernels: [7.5, 8.0, 8.6, 8.9, 9.0, 10.0, 12.0], ptx: 12.0}]}
  vllm:
    ">=0.4,<=0.8": {date: 2024-03, platform: linux-64, cuda: 12, kernels: [7.0, 7.5, 8.0, 8.6, 8.9, 9.0]}
    ">=0.9,<=0.19": {date: 2025-05, platform: linux-64, cuda: 12, kernels: [7.0, 7.5, 8.0, 8.9, 9.0, 10.0, 12.0], ptx: 8.0}
    ">=0.20,<=0.36": {platform: linux-64, cuda: 13, kernels: [7.5, 8.0, 8.6, 8.9, 9.0, 10.0, 12.0], ptx: 8.0}
  cuda:
    8.0: {date: 2016-09}
    9.0: {date: 2017-09}
    9.1: {date: 2017-12}
    9.2: {date: 2018-05}
    10.0: {date: 2018-09}
    10.1: {date: 2019-02}
    10.2: {date: 2019-11}
    11.0: {date: 2020-07, platform: "*"}
    11.1: {date: 2020-09, platform: "*"}
    11.2: {date: 2020-12, platform: "*"}
    11.3: {date: 2021-04, platform: "*"}
    11.4: {date: 2021-06, platform: "*"}
    11.5: {date: 2021-10, platform: "*"}
    11.6: {date: 2022-01, platform: "*"}
    11.7: {date: 2022-05, platform: "*"}
    11.8: {date: 2022-10, platform: "*"}
    12.0: {date: 2022-12, platform: "*"}
    12.1: {date: 2023-02, platform: "*"}
    12.2: {date: 2023-06, platform: "*"}
    12.3: {date: 2023-10, platform: "*"}
    12.4: {date: 2024-03, platform: "*"}
    12.5: {date: 2024-05, platform: "*"}
    12.6: {date: 2024-08, platform: "*"}
    12.8: {date: 2025-01, platform: "*"}
    12.9: {date: 2025-05, platform: "*"}
    13.0: {date: 2025-08, platform: "*"}
    13.1: {date: 2025-12, platform: "*"}
    13.2: {date: 2026-03, platform: "*"}
    13.3: {date: 2026-05, platform: "*"}
