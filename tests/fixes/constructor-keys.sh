# Inline variables with constructors give readable bitcode for AMD, in every mode.
. "$(dirname "$0")/lib.sh"

cat >main.cpp <<'END'
#ifndef __device__
#define __device__
#endif
#pragma omp begin declare target
struct Counter {
  int count;
  __device__ Counter() { count = 42; }
};
__device__ inline Counter counter;
#pragma omp end declare target
#ifdef __HIP__
__managed__ int count;
__global__ void kernel() { count = counter.count; }
int main() { kernel<<<1, 1>>>(); return hipDeviceSynchronize() || count != 42; }
#else
int main() {
  int count;
#pragma omp target map(from : count)
  count = counter.count;
  return count != 42;
}
#endif
END
stock "${amd[@]}" main.cpp >stock.ll
refuses 'error' "$llvm/llvm-as" stock.ll

holds c++ --gpu=gfx90a main.cpp
holds c++ -fopenmp --offload-arch=gfx90a main.cpp
holds c++ -x hip -fgpu-allow-device-init --offload-arch=gfx90a main.cpp
