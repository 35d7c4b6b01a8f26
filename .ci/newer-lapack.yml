channels:
  - conda-forge
dependencies:
  - python=3.13
  - numpy
  - scipy
  - pandas
  - libblas=*=*openblas
  - libopenblas>=0.3.34
  - pip
