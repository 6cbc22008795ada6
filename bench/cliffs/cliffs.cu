/* cliffs [NAME...]: kernels that differ from a plain twin in one feature. For each it prints the
 * name, the median of its runs in milliseconds of CPU time, and a checksum. */
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <cuda/barrier>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

constexpr int THREADS = 256, BLOCKS = 4096, COUNT = THREADS * BLOCKS, SIDE = 512, RUNS = 7;

struct arrays {
  float *out;
  const float *in;
  const half *halves;
  int *flags; /* all are set */
};

enum waiting { NEVER, ONE_THREAD, ALL_THREADS };

/* A sum within each block, with a wait that is over at once, or for the block's own threads. */
template <waiting WAITS> __global__ void block_sum(arrays data) {
  __shared__ float partial[THREADS];
  __shared__ int arrived;
  int t = threadIdx.x;
  if (WAITS == ALL_THREADS && t == 0)
    arrived = 0;
  if (WAITS == ONE_THREAD && t == 0)
    while (atomicAdd(&data.flags[blockIdx.x], 0) == 0) {
    }
  __syncthreads();
  partial[t] = data.in[blockIdx.x * THREADS + t];
  if (WAITS == ALL_THREADS) {
    __threadfence_block();
    atomicAdd(&arrived, 1);
    while (*(volatile int *)&arrived < THREADS) {
    }
  } else {
    __syncthreads();
  }
  for (int step = THREADS / 2; step > 0; step /= 2) {
    if (t < step)
      partial[t] += partial[t + step];
    __syncthreads();
  }
  if (t == 0)
    data.out[blockIdx.x] = partial[0];
}

/* The same sum, with a cuda::barrier in the place of each of its nine barriers. */
__global__ void barrier_sum(arrays data) {
  __shared__ float partial[THREADS];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  int t = threadIdx.x;
  if (t == 0)
    init(&barrier, THREADS);
  __syncthreads();
  partial[t] = data.in[blockIdx.x * THREADS + t];
  barrier.arrive_and_wait();
  for (int step = THREADS / 2; step > 0; step /= 2) {
    if (t < step)
      partial[t] += partial[t + step];
    barrier.arrive_and_wait();
  }
  if (t == 0)
    data.out[blockIdx.x] = partial[0];
}

/* The product after the call keeps the compiler from making a loop of it. */
__device__ __noinline__ float sum_halves(float *partial, int t, int step) {
  if (t < step)
    partial[t] += partial[t + step];
  __syncthreads();
  return step > 1 ? sum_halves(partial, t, step / 2) * 2 - partial[0] : partial[0];
}

__global__ void recursive_sum(arrays data) {
  __shared__ float partial[THREADS];
  partial[threadIdx.x] = data.in[blockIdx.x * THREADS + threadIdx.x];
  __syncthreads();
  float sum = sum_halves(partial, threadIdx.x, THREADS / 2);
  if (threadIdx.x == 0)
    data.out[blockIdx.x] = sum;
}

__device__ float step(float a, float b, float c) { return fmaf(a, b, c); }
__device__ half step(half a, half b, half c) { return __hfma(a, b, c); }
__device__ nv_bfloat16 step(nv_bfloat16 a, nv_bfloat16 b, nv_bfloat16 c) { return __hfma(a, b, c); }
__device__ __nv_fp8_e4m3 step(__nv_fp8_e4m3 a, __nv_fp8_e4m3 b, __nv_fp8_e4m3 c) {
  return __nv_fp8_e4m3(fmaf(float(a), float(b), float(c)));
}

template <class T> __global__ void chain(arrays data) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  T x = T(data.in[i] / 8), sum = x;
  for (int round = 0; round < 64; round++)
    sum = step(sum, x, x);
  data.out[i] = float(sum);
}

/* A matrix product, with a square of this many results in each thread. */
template <int TILE> __global__ void product(arrays data) {
  constexpr int WIDTH = 16 * TILE;
  __shared__ float left[16][WIDTH], right[16][WIDTH];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * WIDTH, column = blockIdx.x * WIDTH;
  float sums[TILE][TILE] = {};
  for (int base = 0; base < SIDE; base += 16) {
    for (int i = 0; i < TILE; i++) {
      left[x][i * 16 + y] = data.in[(row + i * 16 + y) * SIDE + base + x];
      right[y][i * 16 + x] = data.in[(base + y) * SIDE + column + i * 16 + x];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < TILE; i++)
        for (int j = 0; j < TILE; j++)
          sums[i][j] += left[k][y * TILE + i] * right[k][x * TILE + j];
    __syncthreads();
  }
  for (int i = 0; i < TILE; i++)
    for (int j = 0; j < TILE; j++)
      data.out[(row + y * TILE + i) * SIDE + column + x * TILE + j] = sums[i][j];
}

/* The same product on tensor cores, with a tile of 16 by 16 in each warp. */
__global__ void tensor_product(arrays data) {
  using namespace nvcuda::wmma;
  int column = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * 16;
  int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sums;
  fill_fragment(sums, 0.0f);
  for (int base = 0; base < SIDE; base += 16) {
    load_matrix_sync(left, data.halves + row * SIDE + base, SIDE);
    load_matrix_sync(right, data.halves + base * SIDE + column, SIDE);
    mma_sync(sums, left, right, sums);
  }
  store_matrix_sync(data.out + row * SIDE + column, sums, SIDE, mem_row_major);
}

template <class T> static T *managed(int count) {
  T *items;
  cudaMallocManaged(&items, count * sizeof(T));
  return items;
}

int main(int argc, char **argv) {
  const struct {
    const char *name;
    void (*kernel)(arrays);
    dim3 grid, block;
  } cases[] = {
      {"sum", block_sum<NEVER>, BLOCKS, THREADS},
      {"one_waits", block_sum<ONE_THREAD>, BLOCKS, THREADS},
      {"all_wait", block_sum<ALL_THREADS>, BLOCKS, THREADS},
      {"cuda_barrier", barrier_sum, BLOCKS, THREADS},
      {"recursive", recursive_sum, BLOCKS, THREADS},
      {"fmaf", chain<float>, BLOCKS, THREADS},
      {"half", chain<half>, BLOCKS, THREADS},
      {"bfloat16", chain<nv_bfloat16>, BLOCKS, THREADS},
      {"fp8", chain<__nv_fp8_e4m3>, BLOCKS, THREADS},
      {"tile_1", product<1>, {SIDE / 16, SIDE / 16}, {16, 16}},
      {"tile_4", product<4>, {SIDE / 64, SIDE / 64}, {16, 16}},
      {"tile_8", product<8>, {SIDE / 128, SIDE / 128}, {16, 16}},
      {"wmma", tensor_product, {SIDE / 64, SIDE / 64}, {128, 4}},
  };
  float *in = managed<float>(COUNT);
  half *halves = managed<half>(COUNT);
  arrays data = {managed<float>(COUNT), in, halves, managed<int>(BLOCKS)};
  std::fill_n(data.flags, BLOCKS, 1);
  for (int i = 0; i < COUNT; i++)
    halves[i] = in[i] = i * 2654435761u >> 29;
  for (const auto &test : cases) {
    auto names_it = [&](const char *word) { return strcmp(word, test.name) == 0; };
    if (argc > 1 && std::none_of(argv + 1, argv + argc, names_it))
      continue;
    std::fill_n(data.out, COUNT, 0);
    double times[RUNS], checksum = 0;
    for (double &time : times) {
      clock_t start = clock();
      test.kernel<<<test.grid, test.block>>>(data);
      if (cudaDeviceSynchronize())
        return fprintf(stderr, "%s failed\n", test.name), 1;
      time = (clock() - start) * 1e3 / CLOCKS_PER_SEC;
    }
    std::sort(times, times + RUNS);
    for (int i = 0; i < COUNT; i++)
      checksum += data.out[i] * (i % 251 + 1.0);
    printf("%s %.3f %.17g\n", test.name, times[RUNS / 2], checksum);
  }
}
