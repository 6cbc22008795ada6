# ferry for conda, built by package.sh beside this file, which sets the variables.
context:
  llvm: ${{ env.get("FERRY_LLVM_MAJOR") }}
  # The oldest C library that the package runs on.
  glibc: "2.28"
  # The C++ library whose headers device code uses.
  gcc: "14"

package:
  name: ferry
  version: ${{ env.get("FERRY_VERSION") }}

source:
  path: ../..

build:
  script:
    env:
      FERRY_LIBCLC_DIR: ${{ env.get("FERRY_LIBCLC_DIR") }}
    content: |
      cmake -S . -B build -G Ninja -DFERRY_TESTS=OFF -DFERRY_LIBCLC_DIR="$FERRY_LIBCLC_DIR" \
        -DFERRY_LLVM_CONFIG="$PREFIX/bin/llvm-config"
      cmake --build build --parallel "$CPU_COUNT"
      cmake --install build --prefix "$PREFIX"

requirements:
  build:
    - cmake >=3.25
    - ninja
  # ferry is built by the clang that it will drive, and remembers where that is. So LLVM belongs in
  # the folder that ferry is installed to, whose path conda corrects at each install.
  host:
    - clangdev ${{ llvm }}.*
    - clangxx ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - lld ${{ llvm }}.*
    - llvm-openmp ${{ llvm }}.*
    - sysroot_${{ target_platform }} ${{ glibc }}.*
    - libgcc-devel_${{ target_platform }} ${{ gcc }}.*
    - libstdcxx-devel_${{ target_platform }} ${{ gcc }}.*
    - xxhash
    - zstd
  run:
    - __glibc >=${{ glibc }}
    - ${{ pin_compatible("clangxx", upper_bound="x.x") }}
    - ${{ pin_compatible("lld", upper_bound="x.x") }}
    - ${{ pin_compatible("llvm-tools", upper_bound="x.x") }}
    - llvm-openmp ${{ llvm }}.*
    - sysroot_${{ target_platform }} >=${{ glibc }}
    - libgcc-devel_${{ target_platform }} ${{ gcc }}.*
    - libstdcxx-devel_${{ target_platform }} ${{ gcc }}.*
  # ferry holds all that it uses of this one.
  ignore_run_exports:
    from_package:
      - xxhash

tests:
  - script: |
      examples=$PREFIX/share/doc/ferry/examples
      export FERRY_DEVICE=virtual FERRY_CACHE_DIR=$PWD/cache OMP_TARGET_OFFLOAD=mandatory
      ferry run --threads 2 "$examples/hello.c" | grep 'Hello from thread 1 of block 0'
      ferry run "$examples/openmp.c"
      ferry run --check "$examples/saxpy.cu"

about:
  summary: Toolchain for C, C++, Fortran, OpenMP, CUDA and HIP on GPUs, with a virtual GPU
  license: Apache-2.0 WITH LLVM-exception
  license_file: LICENSE
