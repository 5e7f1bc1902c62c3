# All that builds and tests catenc, for any Linux. See docs/install.md.
name: catenc
channels:
  - conda-forge
  - nodefaults
dependencies:
  # To build
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - llvmdev >=19
  - zlib
  - zstd
  - fmt
  - cli11
  - xxhash
  - libboost-headers
  # To test, and for the Python package and catenc-mpi
  - python >=3.11,<3.15  # the pinned NumPy and SciPy of the tests have no later wheels
  - pip
  - catch2 >=3
  - nlohmann_json
  - z3-solver
  - mpich
