# Cross-compiles for 64-bit Arm Linux. -DCMAKE_SYSROOT names an Arm system that has LLVM, such as the
# one that scripts/aarch64.sh makes. With FERRY_RUNTIME_ONLY, Debian's cross libraries are enough.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
foreach(language C CXX ASM)
  set(CMAKE_${language}_COMPILER_TARGET aarch64-linux-gnu)
endforeach()
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
