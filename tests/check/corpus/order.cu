/* Scopes, fences and volatile, and variables that are read before they are set. */
#include "buffer.h"
#include "cases.h"

__device__ void take(int *word) {
  while (atomicCAS(word, 0, 1) != 0)
    ;
}

__device__ void give_up(int *word) {
  __threadfence();
  atomicExch(word, 0);
}

KERNEL(acquire_missing, 4, 1) {
  take(data);
  if (!bug)
    __threadfence();
  data[100] += 1; // acquire_missing: data-race
  give_up(data);
}

KERNEL(acquire_too_narrow, 4, 1) {
  take(data);
  if (bug)
    __threadfence_block();
  else
    __threadfence();
  data[100] += 1; // acquire_too_narrow: data-race
  give_up(data);
}

KERNEL(acquire_missing_in_block, 1, 128) {
  if (threadIdx.x % 64)
    return;
  take(data);
  if (!bug)
    __threadfence_block();
  data[100] += 1; // acquire_missing_in_block: data-race
  give_up(data);
}

KERNEL(relaxed_load, 2, 1) {
  if (blockIdx.x == 0) {
    data[1] = 42;
    __atomic_store_n(data, 1, __ATOMIC_RELEASE);
    return;
  }
  while (!(bug ? __atomic_load_n(data, __ATOMIC_RELAXED) : __atomic_load_n(data, __ATOMIC_ACQUIRE)))
    ;
  data[2] = data[1]; // relaxed_load: data-race
}

KERNEL(block_atomic_across_blocks, 2, 32) {
  atomicAdd_block(data + (bug ? 0 : blockIdx.x), 1); // block_atomic_across_blocks: data-race
}

/* Each block has a lock of its own, but for one that takes its neighbour's data. */
KERNEL(many_locks, 400, 1) {
  int own = blockIdx.x == 399 ? 15 : blockIdx.x;
  int *word = data + (bug ? blockIdx.x : own);
  take(word);
  __threadfence();
  data[512 + own] += 1; // many_locks: data-race
  give_up(word);
}

/* Each flag passes on what all those before it have released, unless one block does not wait. */
KERNEL(flags_in_a_chain, 200, 1) {
  data[512 + blockIdx.x] = 1;
  bool waits = blockIdx.x > 0 && !(bug && blockIdx.x == 100);
  while (waits && !atomicAdd(data + blockIdx.x - 1, 0))
    ;
  __threadfence();
  atomicExch(data + blockIdx.x, 1);
  if (blockIdx.x == 199)
    data[1000] = data[512]; // flags_in_a_chain: data-race
}

KERNEL(volatile_sum, 2, 32) {
  if (bug)
    *(volatile int *)data += 1; // volatile_sum: data-race
  else
    atomicAdd(data, 1);
}

KERNEL(volatile_beside_lock, 2, 1) {
  volatile int *total = data + 1;
  bool locks = !bug || blockIdx.x == 1;
  if (locks)
    take(data);
  total[blockIdx.x / 2] = total[blockIdx.x / 2] + 2; // volatile_beside_lock: data-race
  if (locks)
    give_up(data);
}

KERNEL(volatile_store_beside_atomics, 2, 1) {
  if (blockIdx.x == 0)
    atomicAdd(data, 1);
  else
    ((volatile int *)data)[!bug] = 5; // volatile_store_beside_atomics: data-race
}

KERNEL(volatile_data_unfenced, 2, 1) {
  volatile int *words = data;
  if (blockIdx.x == 0) {
    words[1] = 42;
    if (!bug)
      __threadfence();
    words[0] = 1;
    return;
  }
  while (!words[0])
    ;
  words[2] = words[1]; // volatile_data_unfenced: data-race
}

KERNEL(sum_not_zeroed, 2, 32) {
  int sum;
  if (!bug)
    sum = 0;
  for (int i = 0; i < 4; i++)
    sum += data[i]; // sum_not_zeroed: uninitialised
  data[8 + blockIdx.x * 32 + threadIdx.x] = sum;
}

KERNEL(local_stored, 1, 32) {
  float best;
  if (threadIdx.x < 16 || !bug)
    best = 1;
  ((float *)data)[threadIdx.x] = best; // local_stored: uninitialised
}

KERNEL(local_array_half_set, 1, 32) {
  int values[8];
  for (int i = 0; i < (bug ? 4 : 8); i++)
    values[i] = i;
  if (values[threadIdx.x % 8] > 2) // local_array_half_set: uninitialised
    data[threadIdx.x] = 1;
}

KERNEL(local_member, 1, 1) {
  int2 pair;
  pair.x = 1;
  if (!bug)
    pair.y = 2;
  data[pair.y] = pair.x; // local_member: uninitialised
}

/* Unlike a fence, an atomic's own order holds only for its variable. */
KERNEL(release_of_other_flag, 2, 1) {
  if (blockIdx.x == 0) {
    data[2] = 42;
    __atomic_store_n(data + bug, 1, __ATOMIC_RELEASE);
    __atomic_store_n(data, 1, __ATOMIC_RELAXED);
    return;
  }
  while (!__atomic_load_n(data, __ATOMIC_ACQUIRE))
    ;
  data[3] = data[2]; // release_of_other_flag: data-race
}

KERNEL(acquire_of_other_flag, 2, 1) {
  if (blockIdx.x == 0) {
    data[2] = 42;
    __atomic_store_n(data, 1, __ATOMIC_RELEASE);
    return;
  }
  while (!__atomic_load_n(data, __ATOMIC_RELAXED))
    ;
  data[4] = __atomic_load_n(data + bug, __ATOMIC_ACQUIRE);
  data[3] = data[2]; // acquire_of_other_flag: data-race
}

KERNEL(volatile_maximum, 2, 32) {
  volatile int *best = data;
  int own = threadIdx.x;
  if (!bug)
    atomicMax(data, own);
  else if (*best < own)
    *best = own; // volatile_maximum: data-race
}

KERNEL(volatile_store_after_lock, 2, 1) {
  bool locks = !bug || blockIdx.x == 0;
  if (locks)
    take(data);
  __threadfence();
  ((volatile int *)data)[1] = 1 + blockIdx.x; // volatile_store_after_lock: data-race
  if (locks)
    give_up(data);
}

struct Sum {
  int total;
  __device__ void add(int value) {
    total += value; // local_object: uninitialised
  }
};

KERNEL(local_object, 1, 32) {
  Sum sum;
  if (!bug)
    sum.total = 0;
  sum.add(1);
  data[threadIdx.x] = sum.total;
}

__device__ __noinline__ void set_first(int *values, int count) {
  for (int i = 0; i < count; i++)
    values[i] = 0xa5a5a5a5;
}

KERNEL(local_half_set_by_callee, 1, 32) {
  int values[8];
  set_first(values, bug ? 4 : 8);
  data[threadIdx.x] = values[threadIdx.x % 8] + 1; // local_half_set_by_callee: uninitialised
}

KERNEL(large_local, 1, 2) {
  int values[1100];
  for (int i = 0; i < 1100 - bug; i++)
    values[i] = i;
  data[threadIdx.x] = values[1098 + threadIdx.x] + 1; // large_local: uninitialised
}

/* The sums past the data are harmless until one is used. */
KERNEL(scan_past_data, 1, 32) {
  __shared__ int sums[32];
  if (threadIdx.x < 20)
    sums[threadIdx.x] = 1;
  __syncthreads();
  int own = sums[threadIdx.x]; // scan_past_data: uninitialised
  int before = __shfl_up_sync(~0u, own, 1);
  __syncthreads();
  sums[threadIdx.x] = own + before;
  __syncthreads();
  if (threadIdx.x == 0)
    *data = sums[bug ? 20 : 19];
}

/* One thread tells another of its block, whose own fence carries that to the next block. */
KERNEL(passed_on_too_narrowly, 2, 33) {
  int turn = 2 * blockIdx.x + threadIdx.x / 32;
  if (threadIdx.x % 32 || turn > 2)
    return;
  if (turn == 0)
    data[1] = 42;
  while (atomicAdd(data, 0) != turn)
    ;
  if (turn == 0 || (turn == 1 && bug))
    __threadfence_block();
  else
    __threadfence();
  if (turn == 2)
    data[2] = data[1]; // passed_on_too_narrowly: data-race
  atomicExch(data, turn + 1);
}

CORPUS(PROGRAM(acquire_missing), PROGRAM(acquire_too_narrow), PROGRAM(acquire_missing_in_block),
       PROGRAM(relaxed_load), PROGRAM(block_atomic_across_blocks), PROGRAM(many_locks),
       PROGRAM(flags_in_a_chain), PROGRAM(volatile_sum), PROGRAM(volatile_beside_lock),
       PROGRAM(volatile_store_beside_atomics), PROGRAM(volatile_data_unfenced),
       PROGRAM(sum_not_zeroed), PROGRAM(local_stored), PROGRAM(local_array_half_set),
       PROGRAM(local_member), PROGRAM(release_of_other_flag), PROGRAM(acquire_of_other_flag),
       PROGRAM(volatile_maximum), PROGRAM(volatile_store_after_lock), PROGRAM(local_object),
       PROGRAM(local_half_set_by_callee), PROGRAM(large_local), PROGRAM(scan_past_data),
       PROGRAM(passed_on_too_narrowly))
