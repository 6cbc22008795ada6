#include "buffer.h"
#include "cases.h"

KERNEL(reverse_unsynced, 1, 128) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x; // reverse_unsynced: data-race
  if (!bug)
    __syncthreads();
  data[threadIdx.x] = tile[127 - threadIdx.x];
}

KERNEL(tree_unsynced, 2, 128) {
  __shared__ int partial[128];
  int t = threadIdx.x;
  partial[t] = t;
  __syncthreads();
  for (int step = 64; step > 0; step /= 2) {
    if (t < step)
      partial[t] += partial[t + step]; // tree_unsynced: data-race
    if (!bug)
      __syncthreads();
  }
  if (t == 0)
    data[blockIdx.x] = partial[0];
}

KERNEL(tile_reused_early, 1, 64) {
  __shared__ int tile[64];
  int sum = 0;
  for (int round = 0; round < 2; round++) {
    tile[threadIdx.x] = data[64 * round + threadIdx.x] + round;
    __syncthreads();
    sum += tile[(threadIdx.x + 32) % 64]; // tile_reused_early: data-race
    if (!bug)
      __syncthreads();
  }
  data[512 + threadIdx.x] = sum;
}

KERNEL(warp_in_lock_step, 1, 32) {
  __shared__ int values[32];
  values[threadIdx.x] = threadIdx.x;
  if (!bug)
    __syncwarp();
  data[threadIdx.x] = values[threadIdx.x & 30]; // warp_in_lock_step: data-race
}

KERNEL(syncwarp_for_block, 1, 128) {
  __shared__ int values[128];
  values[threadIdx.x] = threadIdx.x;
  if (bug)
    __syncwarp();
  else
    __syncthreads();
  data[threadIdx.x] = values[threadIdx.x % 32]; // syncwarp_for_block: data-race
}

KERNEL(half_warp_synced, 1, 32) {
  __shared__ int values[32];
  values[threadIdx.x] = threadIdx.x;
  __syncwarp(!bug ? 0xffffffff : threadIdx.x < 16 ? 0xffff : 0xffff0000);
  data[threadIdx.x] = values[threadIdx.x % 16]; // half_warp_synced: data-race
}

KERNEL(scan_in_place, 1, 64) {
  __shared__ int sums[64];
  int t = threadIdx.x;
  sums[t] = 1;
  for (int step = 1; step < 64; step *= 2) {
    __syncthreads();
    int left = t >= step ? sums[t - step] : 0; // scan_in_place: data-race
    if (!bug)
      __syncthreads();
    sums[t] += left;
  }
  data[t] = sums[t];
}

KERNEL(counter_not_atomic, 1, 64) {
  if (bug)
    *data += 1; // counter_not_atomic: data-race
  else
    atomicAdd(data, 1);
}

KERNEL(total_across_blocks, 4, 32) {
  if (threadIdx.x == 0 && bug)
    *data += blockIdx.x; // total_across_blocks: data-race
  else if (threadIdx.x == 0)
    atomicAdd(data, blockIdx.x);
}

KERNEL(block_index_forgotten, 2, 32) {
  int i = bug ? threadIdx.x : blockIdx.x * 32 + threadIdx.x;
  data[i] = blockIdx.x + 1; // block_index_forgotten: data-race
}

KERNEL(stencil_in_place, 4, 32) {
  int i = blockIdx.x * 32 + threadIdx.x, *out = bug ? data : data + 512;
  int sum = data[i] + data[i + 32];
  __syncthreads();
  out[i] = sum + 1; // stencil_in_place: data-race
}

KERNEL(zeroed_beside_atomics, 1, 64) {
  __shared__ int total;
  if (threadIdx.x == 0)
    total = 0;
  if (!bug)
    __syncthreads();
  atomicAdd(&total, 1); // zeroed_beside_atomics: data-race
  __syncthreads();
  data[threadIdx.x] = total;
}

KERNEL(read_beside_atomics, 1, 64) {
  atomicAdd(data, 1);
  if (!bug)
    __syncthreads();
  if (threadIdx.x == 63)
    data[1] = *data; // read_beside_atomics: data-race
}

KERNEL(last_block_unfenced, 8, 32) {
  if (threadIdx.x != 0)
    return;
  data[1 + blockIdx.x] = blockIdx.x;
  if (!bug)
    __threadfence();
  if (atomicAdd(data, 1) != gridDim.x - 1)
    return;
  __threadfence();
  for (int i = 1; i <= 8; i++)
    data[100] += data[i]; // last_block_unfenced: data-race
  *data = 0;
}

KERNEL(fence_too_narrow, 2, 1) {
  if (blockIdx.x == 0) {
    data[1] = 42;
    if (bug)
      __threadfence_block();
    else
      __threadfence();
    atomicExch(data, 1);
  } else {
    while (atomicAdd(data, 0) == 0)
      ;
    __threadfence();
    data[2] = data[1]; // fence_too_narrow: data-race
  }
}

__device__ void lock(int *word) {
  while (atomicCAS(word, 0, 1) != 0) // never_unlocked, locks_in_a_cycle: deadlock
    ;
  __threadfence();
}

__device__ void unlock(int *word) {
  __threadfence();
  atomicExch(word, 0);
}

KERNEL(different_locks, 4, 1) {
  int *word = data + (bug ? blockIdx.x : 0);
  lock(word);
  data[100] += 1; // different_locks: data-race
  unlock(word);
}

KERNEL(unlocked_too_soon, 4, 1) {
  lock(data);
  if (bug)
    unlock(data);
  data[100] += 1; // unlocked_too_soon: data-race
  if (!bug)
    unlock(data);
}

KERNEL(never_unlocked, 2, 1) {
  lock(data);
  if (!bug)
    unlock(data);
}

KERNEL(locks_in_a_cycle, 1, 2) {
  int first = bug ? threadIdx.x : 0;
  lock(data + first);
  if (bug)
    __syncthreads();
  lock(data + 1 - first);
  unlock(data);
  unlock(data + 1);
}

KERNEL(overlapping_bytes, 1, 32) {
  char *bytes = (char *)data;
  if (bug)
    *(short *)(bytes + threadIdx.x / 2 * 2) = threadIdx.x + 1; // overlapping_bytes: data-race
  else
    bytes[threadIdx.x] = threadIdx.x + 1;
}

KERNEL(barrier_in_branch, 1, 64) {
  if (threadIdx.x < 32 || !bug)
    __syncthreads(); // barrier_in_branch: divergent-barrier
  data[threadIdx.x] = 1;
}

KERNEL(barrier_in_each_arm, 1, 64) {
  if (threadIdx.x % 2 == 0 || !bug) {
    data[threadIdx.x] = 1;
    __syncthreads(); // barrier_in_each_arm: divergent-barrier
    data[64 + threadIdx.x] = 3;
  } else {
    __syncthreads();
    data[threadIdx.x] = 2;
  }
}

KERNEL(barrier_in_uneven_loop, 1, 64) {
  int sum = 0;
  for (int i = threadIdx.x; i < (bug ? 100 : 128); i += 64) {
    sum += data[i];
    __syncthreads(); // barrier_in_uneven_loop: divergent-barrier
  }
  __syncthreads();
  data[threadIdx.x] = sum;
}

__device__ __noinline__ int block_vote(int yes) {
  return __syncthreads_count(yes); // barrier_in_callee: divergent-barrier
}
KERNEL(barrier_in_callee, 1, 64) {
  int votes = 0;
  if (threadIdx.x < 48 || !bug)
    votes = block_vote(1);
  data[threadIdx.x] = votes;
}

KERNEL(full_mask_in_branch, 1, 32) {
  int value = threadIdx.x;
  unsigned mask = bug ? 0xffffffff : 0xffff;
  if (threadIdx.x < 16)
    value = __shfl_sync(mask, value, 0); // full_mask_in_branch: warp-mask
  data[threadIdx.x] = value;
}

KERNEL(lane_at_a_barrier, 1, 32) {
  if (threadIdx.x < 8)
    __syncwarp(bug ? 0xffff : 0xff); // lane_at_a_barrier: warp-mask
  __syncthreads();
}

KERNEL(own_lane_left_out, 1, 32) {
  unsigned mask = bug ? 0x7fffffff : 0xffffffff;
  data[threadIdx.x] = __ballot_sync(mask, 1); // own_lane_left_out: warp-mask
}

KERNEL(shuffle_from_exited, 1, 32) {
  if (bug && threadIdx.x >= 20)
    return;
  int sum = threadIdx.x < 20;
  for (int step = 16; step > 0; step /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, step); // shuffle_from_exited: warp-mask
  if (threadIdx.x == 0)
    *data = sum;
}

CORPUS(PROGRAM(reverse_unsynced), PROGRAM(tree_unsynced), PROGRAM(tile_reused_early),
       PROGRAM(warp_in_lock_step), PROGRAM(syncwarp_for_block), PROGRAM(half_warp_synced),
       PROGRAM(scan_in_place), PROGRAM(counter_not_atomic), PROGRAM(total_across_blocks),
       PROGRAM(block_index_forgotten), PROGRAM(stencil_in_place), PROGRAM(zeroed_beside_atomics),
       PROGRAM(read_beside_atomics), PROGRAM(last_block_unfenced), PROGRAM(fence_too_narrow),
       PROGRAM(never_unlocked), PROGRAM(locks_in_a_cycle), PROGRAM(different_locks),
       PROGRAM(unlocked_too_soon), PROGRAM(overlapping_bytes), PROGRAM(barrier_in_branch),
       PROGRAM(barrier_in_each_arm), PROGRAM(barrier_in_uneven_loop), PROGRAM(barrier_in_callee),
       PROGRAM(full_mask_in_branch), PROGRAM(lane_at_a_barrier), PROGRAM(own_lane_left_out),
       PROGRAM(shuffle_from_exited))
