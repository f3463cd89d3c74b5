# In the checkout:  conda env create -f environment.yml && conda activate invindex
# Then `invindex lessons my-course --open` opens the course, and `pytest` tests it.
name: invindex
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  # The libraries come from pip, at the tested versions: conda-forge lacks some for this Python.
  - pip:
      - "--only-binary=:all:"
      - --constraint tested-versions.txt
      - jupyterlab
      - matplotlib
      - nbval
      - pandas
      - --editable .[test]  # the course, and the rest of what it needs
