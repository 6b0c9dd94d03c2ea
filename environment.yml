name: segfold
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Compiler stack. These move together.
  - mlir=21.1.8
  - llvmdev=21.1.8
  - llvm-tools=21.1.8
  - clangxx=21.1.8
  - clang-tools=21.1.8
  - compiler-rt=21.1.8
  # Clang finds the C++ headers only when these two have the same version.
  - libgcc-devel_linux-64=14.4
  - libstdcxx-devel_linux-64=14.4
  # The oldest C library that the wheel and the archive run on.
  - sysroot_linux-64=2.28
  # Needed by LLVM's CMake package.
  - zlib
  - zstd
  - libxml2-devel
  # Build.
  - cmake>=3.29
  - ninja
  - ccache
  - mold
  - bison
  # Libraries.
  - libarrow=25
  - libarrow-compute=25
  - libparquet=25
  - libabseil
  - re2
  - libutf8proc
  - cli11
  - indicators
  # Python package.
  - python=3.12
  - pip
  - pyarrow=25
  - nanobind
  - scikit-build-core
  - tqdm
  - dask-core
  # Packaging.
  - python-build
  - patchelf
  - auditwheel
  - tzdata
  # Tests, linters and benchmark peers.
  - lit
  - gtest
  - benchmark
  - pytest
  - pkg-config
  - minio-server
  - distributed
  - ruff
  - mypy
  - numpy
  - numba
  - pandas
  - python-duckdb
  - polars
