# What the indexes do not say about Python projects.
catalog: 1

# Conda packages that install PyPI projects under another name, or none under their own.
# Any other package that depends on python is taken to install the project of its name.
provides:
  brotli-python: [brotli]
  cupy-core: [cupy]
  dask-core: [dask]
  matplotlib-base: [matplotlib]
  msgpack-python: [msgpack]
  py-opencv: [opencv-python, opencv-python-headless]
  py-xgboost: [xgboost]
  pyarrow-core: [pyarrow]
  pyqt: [pyqt5]
  pytables: [tables]
  python-blosc: [blosc]
  python-build: [build]
  python-duckdb: [duckdb]
  python-fastjsonschema: [fastjsonschema]
  python-flatbuffers: [flatbuffers]
  python-graphviz: [graphviz]
  python-kaleido: [kaleido]
  python-lmdb: [lmdb]
  python-tzdata: [tzdata]
  python-xxhash: [xxhash]
  pytorch: [torch]
  ruamel_yaml: [ruamel-yaml-conda]
  seaborn-base: [seaborn]
  tensorflow-base: [tensorflow]

# Source distributions that do not declare their dependencies.
projects:
  - {project: html5lib, versions: "0.9999999", requires: [six]}
  - {project: termcolor, versions: "<=1.1", requires: []}
  - {project: wrapt, versions: "<=1.12", requires: []}
  - {project: pyyaml, versions: "<=5.3", requires: []}

# Backports for Python 2 that some wheels ask for on every Python.
repairs:
  enum34:
    projects: [tensorflow, tensorflow-gpu, tensorflow-tensorboard, tensorboard, absl-py]
    requirement: enum34
    marker: python_version < '3.4'
    reason: on later Pythons it hides the standard enum
  futures:
    projects: [tensorflow, tensorflow-gpu, tensorflow-tensorboard, tensorboard, grpcio]
    requirement: futures
    marker: python_version < '3'
    reason: it does not install on Python 3

# The month of each release, for `as_of` on an index that gives no dates. A release counts as of the
# newest one listed that is not later than it. Frameworks have theirs in releases.yaml.
dates:
  # From when most libraries had builds for it, which is half a year after its release.
  python: {3.5: 2016-03, 3.6: 2017-06, 3.7: 2019-01, 3.8: 2020-05, 3.9: 2021-05, 3.10: 2022-05,
           3.11: 2023-05, 3.12: 2024-05, 3.13: 2025-05, 3.14: 2026-05}
  cython: {0.28: 2018-03, 0.29: 2018-10, 3.0: 2023-07, 3.1: 2025-05}
  setuptools: {38: 2017-11, 40: 2018-07, 41: 2019-04, 45: 2020-01, 50: 2020-08, 57: 2021-05, 58: 2021-09,
               60: 2021-12, 61: 2022-03, 65: 2022-08, 66: 2023-01, 68: 2023-06, 69: 2023-11, 70: 2024-05,
               75: 2024-09, 78: 2025-03, 80: 2025-04, 81: 2026-02}
  wheel: {0.30: 2017-09, 0.33: 2019-02, 0.36: 2020-12, 0.37: 2021-08, 0.38: 2022-11, 0.40: 2023-03,
          0.42: 2023-11, 0.44: 2024-08, 0.45: 2024-11, 0.46: 2025-04}
  h5py: {2.6: 2016-04, 2.7: 2017-03, 2.8: 2018-06, 2.9: 2018-12, 2.10: 2019-09, 3.0: 2020-10,
         3.2: 2021-03, 3.7: 2022-05, 3.9: 2023-06, 3.11: 2024-04, 3.13: 2025-02}
  jaxlib: {0.1.32: 2019-10, 0.1.47: 2020-05, 0.1.59: 2021-01, 0.1.65: 2021-04, 0.1.70: 2021-08, 0.1.75: 2021-12,
           0.3.0: 2022-02, 0.3.7: 2022-04, 0.3.14: 2022-06, 0.3.20: 2022-09, 0.3.25: 2022-11}
  keras: {1.2: 2016-12, 2.0: 2017-03, 2.0.7: 2017-08, 2.0.9: 2017-11, 2.1.3: 2018-01, 2.1.5: 2018-03,
          2.2: 2018-06, 2.2.3: 2018-10, 2.2.5: 2019-08, 2.3: 2019-09, 2.4: 2020-06, 2.6: 2021-08,
          2.9: 2022-05, 2.12: 2023-03, 3.0: 2023-11}
  numpy: {1.11: 2016-03, 1.12: 2017-01, 1.13: 2017-06, 1.14: 2018-01, 1.15: 2018-07, 1.16: 2019-01,
          1.17: 2019-07, 1.18: 2019-12, 1.19: 2020-06, 1.20: 2021-01, 1.21: 2021-06, 1.22: 2021-12,
          1.23: 2022-06, 1.24: 2022-12, 1.25: 2023-06, 1.26: 2023-09, 2.0: 2024-06, 2.1: 2024-08,
          2.2: 2024-12, 2.3: 2025-06}
  pandas: {0.19: 2016-10, 0.20: 2017-05, 0.21: 2017-10, 0.22: 2017-12, 0.23: 2018-05, 0.24: 2019-01,
           0.25: 2019-07, 1.0: 2020-01, 1.1: 2020-07, 1.2: 2020-12, 1.3: 2021-07, 1.4: 2022-01,
           1.5: 2022-09, 2.0: 2023-04, 2.1: 2023-08, 2.2: 2024-01, 2.3: 2025-06}
  protobuf: {3.1: 2016-09, 3.2: 2017-01, 3.3: 2017-05, 3.4: 2017-08, 3.5: 2017-11, 3.6: 2018-06,
             3.7: 2019-03, 3.11: 2019-11, 3.12: 2020-05, 3.15: 2021-02, 3.18: 2021-09, 3.20: 2022-04,
             4.21: 2022-05, 5.26: 2024-03, 6.30: 2025-03}
  scipy: {0.18: 2016-07, 0.19: 2017-03, 1.0: 2017-10, 1.1: 2018-05, 1.2: 2018-12, 1.3: 2019-05,
          1.4: 2019-12, 1.5: 2020-06, 1.6: 2020-12, 1.7: 2021-06, 1.8: 2022-02, 1.9: 2022-07,
          1.10: 2023-01, 1.11: 2023-06, 1.12: 2024-01, 1.13: 2024-04, 1.14: 2024-06, 1.15: 2025-01}
