. "$(dirname "$0")/../lib.sh"

cat >region.c <<'EOF'
#include <omp.h>
int main(void) {
  int on_host;
#pragma omp target map(from: on_host)
  on_host = omp_is_initial_device();
  return on_host;
}
EOF

builds_for() {
  local arch=$1
  shift
  ferry cc -fopenmp -O1 "$@" region.c -o region
  ferry inspect region >contents
  has contents "^image 0: $arch"
  ./region
}
builds_for sm_80 -fopenmp-targets=nvptx64-nvidia-cuda -Xopenmp-target -march=sm_80
builds_for gfx908 -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx908
builds_for '(sm_|gfx)' --offload-arch=native

mkdir t,u
cp region.c a,b.c
TMPDIR=$PWD/t,u ferry cc -fopenmp a,b.c -o c,d
./c,d

cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.20)
project(region C)
find_package(OpenMP REQUIRED)
add_executable(region region.c)
target_link_libraries(region OpenMP::OpenMP_C)
EOF
CC=ferry-cc exits 0 cmake -B cmake-build
exits 0 cmake --build cmake-build
cmake-build/region
