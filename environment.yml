# Kaldi and Python. `./run` then installs the project and its Python packages from pyproject.toml.
name: promptsv
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - kaldi=5.5.1172=cpu*
  - pip
