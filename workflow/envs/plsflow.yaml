# The compiled libraries, for sites that prefer conda. Then `pip install .` adds plsflow and the rest.
name: plsflow
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.14
  - pip
  - matplotlib-base >=3.11
  - netcdf4 >=1.7.6
  - numpy >=2.6
  - pandas >=3.1
  - scipy >=1.18
  - xarray >=2026.12
