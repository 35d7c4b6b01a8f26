# The reference: R 4.6.1 on the reference BLAS and LAPACK. The recordings come from it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - r-base=4.6.1
  - libblas=3.11.0=*netlib
  - liblapack=3.11.0=*netlib
