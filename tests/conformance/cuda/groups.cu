// Grid barriers, large tiles, asynchronous copies, split barriers, wmma, DPX and atomics with an
// skip: cuda-standin it would only repeat sm_90, which is slow to compile
// skip: hsa-standin it would only repeat gfx90a, which is slow to compile
// order.
#include "check.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <initializer_list>
#include <mma.h>

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

__global__ void use_large_tiles() {
  __shared__ cg::block_tile_memory<256> memory;
  __shared__ int ring[256];
  auto half = cg::tiled_partition<128>(cg::this_thread_block(memory));
  int self = threadIdx.x, rank = self % 128, first = self - rank;
  CHECK(half.meta_group_rank() == self / 128 && half.meta_group_size() == 2);
  /* Only one of the tiles meets here, so this is no barrier for the block. */
  if (first) {
    ring[self] = self;
    half.sync();
    CHECK(ring[first + (rank + 50) % 128] == first + (rank + 50) % 128);
  }
  CHECK(cg::reduce(half, self, cg::plus<int>()) == 128 * first + 127 * 64);
  CHECK(cg::exclusive_scan(half, 2.0f) == 2 * rank);
  auto quarter = cg::tiled_partition<64>(half);
  CHECK(quarter.shfl(self, 37) == self / 64 * 64 + 37);
  CHECK(quarter.any(self == 100) == (self / 64 == 1));
  auto warp = cg::tiled_partition<32>(quarter);
  CHECK(cg::reduce(warp, -self, cg::less<int>()) == -(self | 31));
  CHECK(cg::invoke_one_broadcast(warp, [=] { return self; }) == (self & -32));
}

/* Each round passes the values on to the next block. */
__global__ void rotate_around_grid(int *values, bool cooperative) {
  cg::grid_group grid = cg::this_grid();
  CHECK(grid.is_valid() == cooperative);
  int self = grid.thread_rank(), count = grid.size(), value = self;
  for (int round = 1; round <= 3 && cooperative; round++) {
    values[self] = value;
    grid.sync();
    value = values[(self + blockDim.x) % count];
    CHECK(value == (self + round * blockDim.x) % count);
    grid.barrier_wait(grid.barrier_arrive());
  }
}

static void check_grid_barrier(int *values) {
  int can = 0;
  OK(cudaDeviceGetAttribute(&can, cudaDevAttrCooperativeLaunch, 0));
  bool cooperative = true;
  void *arguments[] = {&values, &cooperative};
  cudaError_t wanted = can ? cudaSuccess : cudaErrorNotSupported;
  for (int blocks : {3, 2})
    CHECK(cudaLaunchCooperativeKernel((void *)rotate_around_grid, blocks, 40, arguments) == wanted);
  CHECK(cudaGetLastError() == wanted);
  rotate_around_grid<<<2, 32>>>(values, false);
  OK(cudaDeviceSynchronize());
}

__global__ void copy_async(const int *numbers) {
  __shared__ __align__(16) int stages[3][64];
  __shared__ __mbarrier_t barrier;
  cg::thread_block block = cg::this_thread_block();
  int self = threadIdx.x;
  if (self == 0)
    __mbarrier_init(&barrier, 64);
  cg::memcpy_async(block, stages[0], numbers, sizeof stages[0]);
  cg::memcpy_async(block, stages[1], 64, numbers + 1, 100);
  cg::wait_prior<1>(block);
  CHECK(stages[0][63 - self] == 63 - self);
  cg::wait(block);
  CHECK(stages[1][63 - self] == 64 - self);

  if (self < 32)
    __pipeline_memcpy_async(&stages[2][2 * self], &numbers[2 * self], 8, 4);
  __pipeline_commit();
  __pipeline_arrive_on(&barrier);
  __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  while (!__mbarrier_test_wait(&barrier, token)) {
  }
  CHECK(stages[2][self] == (self % 2 ? 0 : self));
}

/* The matrices hold small whole numbers, so every type gives the exact product. */
__device__ int entry(int row, int column, int salt) { return (row * 5 + column * salt) % 7; }

template <int M, int N, int K, class Operand, class Stored, class Sum, class LayoutA, class LayoutB>
__device__ __noinline__ void check_product(bool a_by_rows, bool b_by_rows, wmma::layout_t layout) {
  __shared__ __align__(32) Stored a[32 * 32], b[32 * 32];
  __shared__ __align__(32) Sum c[32 * 32];
  bool c_by_rows = layout == wmma::mem_row_major;
  for (int line = 0, at = threadIdx.x; line < 32; line++) {
    a[line * 32 + at] = Stored(a_by_rows ? entry(line, at, 3) : entry(at, line, 3));
    b[line * 32 + at] = Stored(b_by_rows ? entry(line, at, 2) : entry(at, line, 2));
    c[line * 32 + at] = Sum(c_by_rows ? entry(line, at, 1) : entry(at, line, 1));
  }
  __syncwarp();
  wmma::fragment<wmma::matrix_a, M, N, K, Operand, LayoutA> left;
  wmma::fragment<wmma::matrix_b, M, N, K, Operand, LayoutB> right;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> sums;
  wmma::load_matrix_sync(left, a, 32);
  wmma::load_matrix_sync(right, b, 32);
  wmma::load_matrix_sync(sums, c, 32, layout);
  wmma::mma_sync(sums, left, right, sums);
  wmma::store_matrix_sync(c, sums, 32, wmma::mem_row_major);
  __syncwarp();
#pragma unroll 1
  for (int i = threadIdx.x; i < M * N; i += 32) {
    int wanted = entry(i / N, i % N, 1);
#pragma unroll 1
    for (int k = 0; k < K; k++)
      wanted += entry(i / N, k, 3) * entry(k, i % N, 2);
    Sum got = c[i / N * 32 + i % N];
    CHECK((float)got == wanted);
  }
}

__global__ void multiply_floats() {
  using wmma::col_major;
  using wmma::row_major;
  check_product<16, 16, 16, half, half, half, row_major, col_major>(1, 0, wmma::mem_row_major);
  check_product<8, 32, 16, nv_bfloat16, nv_bfloat16, float, col_major, row_major>(
      0, 1, wmma::mem_col_major);
  check_product<16, 16, 8, wmma::precision::tf32, float, float, row_major, row_major>(
      1, 1, wmma::mem_col_major);
}

__global__ void multiply_others() {
  using wmma::col_major;
  check_product<32, 8, 16, signed char, signed char, int, col_major, col_major>(
      0, 0, wmma::mem_row_major);
  check_product<8, 8, 4, double, double, double, col_major, col_major>(0, 0, wmma::mem_row_major);
}

__host__ __device__ void check_dpx() {
  CHECK(__vimax3_s32(opaque(-5), -3, -4) == -3 && __vimin3_u32(opaque(-5), 3, 4) == 3);
  CHECK(__viaddmin_s32_relu(opaque(2), -7, 9) == 0 && __viaddmax_u32(opaque(2), 7, 8) == 9);
  CHECK(__viaddmax_s16x2(opaque(0x0001ffff), 0x00010001, 0x0001fff0) == 0x00020000);
  CHECK(__vimin_s16x2_relu(opaque(0x8000'0005), 0x0001'0007) == 5);
  bool high, low;
  CHECK(__vibmax_u16x2(opaque(0x8000'0005), 0x0001'0007, &high, &low) == 0x8000'0007);
  CHECK(high && !low && __vibmin_s32(opaque(4), 4, &low) == 4 && low);
}

__global__ void use_ordered_atomics(int *words) {
  check_dpx();
  if (__nv_atomic_fetch_add(&words[0], 1, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE) == 5)
    __nv_atomic_store_n(&words[2], 7, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_SYSTEM);
  __nv_atomic_max(&words[1], (int)threadIdx.x, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  int old = __nv_atomic_load_n(&words[3], __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE);
  while (!__nv_atomic_compare_exchange_n(&words[3], &old, old + 2, false, __NV_ATOMIC_SEQ_CST,
                                         __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE)) {
  }
  __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_BLOCK);
}

int main() {
  int *numbers;
  OK(cudaMallocManaged(&numbers, 128 * sizeof(int)));
  check_grid_barrier(numbers);
  for (int i = 0; i < 128; i++)
    numbers[i] = i;
  check_dpx();
  use_large_tiles<<<2, 256>>>();
  copy_async<<<2, 64>>>(numbers);
  multiply_floats<<<1, 32>>>();
  multiply_others<<<1, 32>>>();
  use_ordered_atomics<<<2, 32>>>(numbers);
  OK(cudaDeviceSynchronize());
  CHECK(numbers[0] == 64 && numbers[1] == 31 && numbers[2] == 7 && numbers[3] == 131);
  OK(cudaFree(numbers));
  return finish();
}
