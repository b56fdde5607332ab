# The compiled libraries, for sites that prefer conda. Then `pip install .` adds plsflow and the rest.
name: plsflow
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11
  - pip
  - matplotlib-base >=3.10
  - netcdf4 >=1.7
  - numpy >=2.2
  - pandas >=3.1
  - scipy >=1.15
  - xarray >=2025.8
