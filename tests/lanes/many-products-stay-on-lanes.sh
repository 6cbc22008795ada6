# A kernel with too many matrix products to copy each one gives what a loop of them gives.
. "$(dirname "$0")/lib.sh"

cat >products.cu <<'END'
#include <cassert>
#include <cstring>
enum { THREADS = 96, PRODUCTS = 160 };

__device__ void multiply(float (&d)[4], const unsigned *from) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
               "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(from[0]), "r"(from[1]), "r"(from[2]), "r"(from[3]), "r"(from[4]), "r"(from[5]));
}

template <int COPIES, bool WAITS = false> __global__ void products(float *out, const unsigned *in) {
  float sums[4] = {};
  __shared__ int turn;
  if (WAITS) {
    /* Lanes of one warp wait for each other, which splits it. */
    turn = 0;
    __syncthreads();
    if (threadIdx.x % 8 == 0)
      while (atomicAdd(&turn, 0) < THREADS / 8) {
      }
    else if (threadIdx.x % 8 == 1)
      while (atomicAdd(&turn, 0) != threadIdx.x / 8 || atomicAdd(&turn, 1) < 0) {
      }
  }
  if (threadIdx.x / 32 != 1) {
#pragma unroll COPIES
    for (int i = 0; i < PRODUCTS; i++)
      multiply(sums, in + threadIdx.x + i);
  }
  __syncthreads();
  if (threadIdx.x % 3)
    memcpy(out + 4 * threadIdx.x, sums, sizeof sums);
}

__managed__ unsigned in[THREADS + PRODUCTS + 6];
__managed__ float looped[4 * THREADS], unrolled[4 * THREADS], waited[4 * THREADS];

int main() {
  unsigned seed = 1;
  for (unsigned &halves : in)
    halves = (seed = seed * 1664525 + 1013904223) & 0xbfffbfff;
  products<1><<<1, THREADS>>>(looped, in);
  products<PRODUCTS><<<1, THREADS>>>(unrolled, in);
  products<PRODUCTS, true><<<1, THREADS>>>(waited, in);
  assert(!cudaDeviceSynchronize() && looped[4] && !memcmp(looped, unrolled, sizeof looped));
  assert(!memcmp(looped, waited, sizeof looped));
}
END
ferry nvcc -O2 -arch=sm_80 products.cu -o products
for width in 4 8 16; do
  FERRY_LANES_WIDTH=$width FERRY_VIRTUAL_TIER=lanes exits 0 ./products
done
FERRY_VIRTUAL_TIER=fibers exits 0 ./products
exits 0 ferry run --check ./products
if has_backend cuda; then
  # The stand-in driver runs the PTX.
  FERRY_DEVICE=cuda FERRY_CUDA_DRIVER=$FERRY_BUILD/tests/lib/libcuda-standin.so exits 0 ./products
fi
