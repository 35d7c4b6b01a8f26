# R 4.6.1, linked against a BLAS and LAPACK that install-lapack then replaces.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - r-base=4.6.1
  - libblas=3.11.0=*netlib
  - liblapack=3.11.0=*netlib
