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
