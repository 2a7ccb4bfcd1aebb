# Libraries from conda, and one from PyPI that uses conda's NumPy.
stack:
  python: 3.12
conda: [numpy, scipy, pandas, notebook]
pip: [patsy]
verify:
  - run: [python, -c, "import pandas, patsy, scipy.linalg; print(scipy.linalg.det([[2, 0], [0, 3]]))"]
    expect: "6.0"
