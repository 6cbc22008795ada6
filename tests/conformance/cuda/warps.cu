// Barriers, warp operations, cooperative groups and atomics. A warp has 32 threads on any device.
#include "check.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

const unsigned all = ~0u;

__global__ void use_barriers() {
  int self = threadIdx.x;
  CHECK(__syncthreads_count(self % 3 == 0) == 32);
  CHECK(__syncthreads_and(self < 96) && !__syncthreads_and(self < 95));
  CHECK(__syncthreads_or(self == 95) && !__syncthreads_or(self == 96));
  __shared__ int slots[96];
  slots[self] = self;
  __syncwarp();
  CHECK(slots[self ^ 1] == (self ^ 1));
  if (self < 64)
    return;
  CHECK(__syncthreads_count(self < 70) == 6 && __syncthreads_count(self < 66) == 2);
}

__global__ void use_warps() {
  int self = threadIdx.x, lane = self % 32, first = self - lane, agree;
  int results[] = {__shfl_sync(all, self, 5),
                   __shfl_sync(all, self, 9, 8),
                   __shfl_up_sync(all, self, 3),
                   __shfl_down_sync(all, self, 3, 16),
                   __shfl_xor_sync(all, self, 16),
                   __shfl_xor_sync(all, self, 8, 8),
                   __any_sync(all, self == 40),
                   __all_sync(all, self != 40),
                   (int)__ballot_sync(all, self % 2 && self < 40)};
  double wide = __shfl_down_sync(all, self * 1e100, 1);
  unsigned same = __match_any_sync(all, (long long)(lane / 4) << 32);
  unsigned whole = __match_all_sync(all, self < 40, &agree);
  CHECK(results[0] == first + 5 && results[1] == self / 8 * 8 + 1);
  CHECK(results[2] == (lane < 3 ? self : self - 3));
  CHECK(results[3] == (lane % 16 > 12 ? self : self + 3));
  CHECK(results[4] == (self ^ 16) && results[5] == (lane & 8 ? self - 8 : self));
  CHECK(results[6] == (first == 32) && results[7] == (first != 32));
  CHECK(results[8] == (first == 0 ? (int)0xaaaaaaaa : first == 32 ? 0xaa : 0));
  CHECK(wide == (lane == 31 ? self : self + 1) * 1e100);
  CHECK(same == 15u << lane / 4 * 4);
  CHECK(agree == (first != 32) && whole == (agree ? all : 0));
#if !defined(__NVCC__) || __CUDA_ARCH__ >= 800
  __syncwarp();
  int sum = __reduce_add_sync(all, lane), least = __reduce_min_sync(all, -lane);
  CHECK(sum == 496 && least == -31);
#endif
  if (lane < 4)
    CHECK(__ballot_sync(15, lane != 2) == 11);
  if (lane >= 10)
    return;
  CHECK(__match_all_sync(all, 7, &agree) == 0x3ff && agree);
}

__global__ void use_groups() {
  cg::thread_block block = cg::this_thread_block();
  int self = block.thread_rank();
  CHECK(block.size() == 64 && self == (int)(threadIdx.y * 16 + threadIdx.x));
  CHECK(cg::this_grid().thread_rank() == blockIdx.x * 64 + self);
  cg::sync(block);

  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(cg::tiled_partition<32>(block));
  int rank = tile.thread_rank(), first = tile.shfl(self, 0), next = tile.shfl_down(self, 1);
  int sum = cg::reduce(tile, self, cg::plus<int>()), before = cg::exclusive_scan(tile, 2);
  unsigned odd = tile.ballot(self % 2);
  CHECK(rank == self % 8 && first == self - rank && next == self + (rank < 7));
  CHECK(sum == 8 * first + 28 && before == 2 * rank && odd == 0xaa);
  CHECK(tile.meta_group_size() == 4 && tile.meta_group_rank() == self % 32 / 8u);
  block.sync();

  cg::thread_group four = cg::tiled_partition(block, 4);
  four.sync();
  CHECK(four.size() == 4 && four.thread_rank() == self % 4u);
  block.sync();
  auto side = cg::binary_partition(tile, rank % 3 == 0);
  int last = side.shfl(rank, side.size() - 1);
  CHECK(rank % 3 ? side.size() == 5 && last == 7 : side.size() == 3 && last == 6);
}

struct Counters {
  int sum, difference, least, most, locked, both, either, odd, block_wide, system_wide;
  unsigned up, down;
  unsigned long long big;
  float real;
  double precise;
};

__global__ void use_atomics(Counters *counters) {
  int self = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&counters->sum, self);
  atomicSub(&counters->difference, 2);
  atomicMin(&counters->least, -self);
  atomicMax(&counters->most, self);
  atomicAnd(&counters->both, ~(1 << self % 8));
  atomicOr(&counters->either, 1 << self % 8);
  atomicXor(&counters->odd, self + 1);
  atomicInc(&counters->up, 9);
  atomicDec(&counters->down, 9);
  atomicAdd(&counters->big, 1ull << 33);
  atomicAdd(&counters->real, 0.5f);
  atomicAdd(&counters->precise, 0.25);
  atomicAdd_system(&counters->system_wide, 1);
  for (int seen = 0, old; (old = atomicCAS(&counters->locked, seen, seen + 3)) != seen;)
    seen = old;

  __shared__ int here;
  __shared__ float slot;
  if (threadIdx.x == 0)
    here = 0, slot = 1;
  __syncthreads();
  atomicAdd_block(&here, (int)atomicExch(&slot, 2.0f));
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0)
    atomicAdd(&counters->block_wide, here);
}

int main() {
  use_barriers<<<2, 96>>>();
  use_warps<<<2, 96>>>();
  use_groups<<<2, dim3(16, 4)>>>();

  Counters *device, got = {};
  got.both = 0xfff;
  OK(cudaMalloc(&device, sizeof got));
  OK(cudaMemcpy(device, &got, sizeof got, cudaMemcpyHostToDevice));
  use_atomics<<<4, 64>>>(device);
  OK(cudaMemcpy(&got, device, sizeof got, cudaMemcpyDeviceToHost));
  CHECK(got.sum == 255 * 128 && got.difference == -512 && got.least == -255 && got.most == 255);
  CHECK(got.both == 0xf00 && got.either == 0xff && got.odd == 256 && got.up == 6 && got.down == 4);
  CHECK(got.big == 1ull << 41 && got.real == 128 && got.precise == 64 && got.locked == 768);
  CHECK(got.block_wide == 4 * 127 && got.system_wide == 256);
  OK(cudaFree(device));
  return finish();
}
