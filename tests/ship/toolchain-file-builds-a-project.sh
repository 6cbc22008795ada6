# A project that knows nothing of GPUs: probes, a library, generated dependencies, ccache and ctest.
. "$(dirname "$0")/../lib.sh"
need ccache "$llvm/clang-check"

cat >CMakeLists.txt <<'M'
cmake_minimum_required(VERSION 3.20)
project(plain C CXX)
include(CheckTypeSize)
include(CheckFunctionExists)
check_type_size("long double" LONG_DOUBLE)
check_function_exists(strtod HAVE_STRTOD)
check_function_exists(fork HAVE_FORK)
message(STATUS "facts: ${CMAKE_SIZEOF_VOID_P} ${LONG_DOUBLE} [${HAVE_STRTOD}] [${HAVE_FORK}]")
add_library(lanes lanes.c)
target_compile_features(lanes PUBLIC c_std_11)
add_executable(lanes-test test.cpp)
target_link_libraries(lanes-test lanes m)
enable_testing()
add_test(NAME lanes COMMAND lanes-test)
M
printf '#include <gpuintrin.h>\nint lanes(void) { return __gpu_num_lanes(); }\n' >lanes.c
printf '#include <array>\nextern "C" int lanes();\nint main() { return std::array{lanes()}[0] != 32; }\n' >test.cpp

export CCACHE_DIR=$PWD/ccache
unset CCACHE_BASEDIR CCACHE_DISABLE
exits 0 cmake -B build -G Ninja --toolchain "$FERRY_BUILD/lib/cmake/ferry/gpu-toolchain.cmake" \
  -DFERRY_ARCHS=sm_90 -DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
has out 'facts: 8 8 \[1\] \[\]'
exits 0 "$llvm/clang-check" -p build lanes.c test.cpp
lacks err 'error'
cmake --build build
ccache --zero-stats
rm build/CMakeFiles/lanes.dir/lanes.c.*
cmake --build build
ccache --print-stats >stats
has stats '^(direct|preprocessed)_cache_hit[[:space:]]+1$'
ctest --test-dir build --no-tests=error
