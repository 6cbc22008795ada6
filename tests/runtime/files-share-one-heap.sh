# Objects that each hold a finished image share one heap, whose size can be set until it is used.
. "$(dirname "$0")/../lib.sh"

cat >release.cu <<'END'
static __global__ void kernel(void **block) { free(*block); }
void release(void **block) { kernel<<<1, 1>>>(block); }
END
cat >main.cu <<'END'
#include <assert.h>
void release(void **block);
static __global__ void nothing() {}
static __global__ void take(void **block, size_t size) { *block = malloc(size); }
static bool gets(void **block, size_t mib) {
  take<<<1, 1>>>(block, mib << 20);
  assert(cudaDeviceSynchronize() == cudaSuccess);
  return *block;
}
int main(int argc, char **) {
  void **block;
  cudaMallocManaged(&block, sizeof *block);
  if (argc > 1)
    return !gets(block, 64);
  nothing<<<1, 1>>>();
  assert(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20) == cudaSuccess);
  assert(!gets(block, 64));
  for (int round = 0; round < 3; round++) {
    assert(gets(block, 24));
    release(block);
  }
  assert(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 128 << 20) == cudaErrorInvalidValue);
  size_t size;
  assert(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize) == cudaSuccess && size == 32 << 20);
  return cudaDeviceSynchronize();
}
END
ferry nvcc -c release.cu main.cu
ferry nvcc release.o main.o -o program
./program
(ulimit -v 4000000 && ./program default)
