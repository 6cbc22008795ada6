// Launches the kernels that its arguments name: "N" or "N-M", with one thread if "small" came
// before.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifndef FACTOR
#define FACTOR 1
#endif

__device__ int calls;

template <int N> __global__ void numbered(int *out) {
  out[threadIdx.x] = N * (N == 3 ? FACTOR : 1) + threadIdx.x;
}

struct Shape {
  __device__ virtual int sides() const { return 0; }
};
struct Square : Shape {
  __device__ int sides() const override {
    __shared__ volatile int last;
    last = 4;
    atomicAdd(&calls, 1);
    return last;
  }
};
__device__ __noinline__ int seven() { return 7; }
__device__ Shape *shape;
__device__ int (*function)();

__global__ void make(int *) {
  shape = new Square;
  function = seven;
}

// Its own shared memory must not lie on that of the function that it calls.
__global__ void use(int *out) {
  __shared__ volatile int own[32];
  own[threadIdx.x] = 100;
  out[threadIdx.x] = shape->sides() + own[threadIdx.x] + (function == seven ? function() : 0);
}

__global__ void unsupported(int *out) { asm volatile("wgmma.fence.sync.aligned;"); }
__global__ void faulty(int *out) { out[-(1L << 44) - threadIdx.x] = 1; }

template <int... N> void (*const table[])(int *) = {make, use, unsupported, faulty, numbered<N>...};
#define TEN(n) n##0, n##1, n##2, n##3, n##4, n##5, n##6, n##7, n##8, n##9

int main(int argc, char **argv) {
  auto &kernels = table<3, TEN(1), TEN(2), TEN(3)>;
  int *out, threads = 32;
  cudaMallocManaged(&out, 32 * sizeof *out);
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "small") == 0) {
      threads = 1;
      continue;
    }
    char *end;
    int first = strtol(argv[i], &end, 10), last = *end ? atoi(end + 1) : first;
    for (int kernel = first; kernel <= last; kernel++) {
      kernels[kernel]<<<1, kernel ? threads : 1>>>(out);
      if (cudaGetLastError() || cudaDeviceSynchronize())
        return 1;
      if (kernel)
        printf("%d ", out[0]);
    }
  }
  return cudaFree(out);
}
