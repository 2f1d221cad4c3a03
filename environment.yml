# The compiler, tools and libraries of the build, for a machine where you have no root or whose own
# packages are too old. ROCm and CUDA are not here: the build uses the machine's. See docs/building.md.
#
#   conda env create -f environment.yml && conda activate randassay && ./run
name: randassay
channels:
  - conda-forge
dependencies:
  - gxx>=12,<16  # nvcc 13.0 refuses a later one.
  - binutils
  - gcc
  - cmake>=3.25
  - ninja
  - cli11
  - eigen
  - fmt
  - gmock
  - gtest
  - libboost-devel
  - libhwy>=1.0.3
  - muparser
  - nlohmann_json
  - tbb-devel
  # For the Python package.
  - patchelf
  - pybind11>=2.10
  - python>=3.10
  # For the tests.
  - numpy
  - pytest
  - scipy
  - xz
  # MPI is left out, since it must be the one that the cluster's launcher belongs to.
