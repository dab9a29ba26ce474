# Run in the kit's folder: conda env create -f environment.yml (or the same with micromamba).
name: phe-carbon
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14 # TenSEAL has no build for 3.15
  - pip
  - cryptography
  - filelock
  - gmpy2
  - ipywidgets
  - jupyterlab
  - lazy-loader
  - numba
  - numpy
  - pandas
  - papermill
  - plotly
  - scikit-learn
  - scipy
  # The programs that the companion studies time.
  - openssl>=3.5
  - nginx
  - valkey-server
  - pip:
      - .[lab,lightphe,meters,post-quantum,lattice,servers,ml]
