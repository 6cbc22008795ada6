/* Kernels whose threads wait for each other, in every way that we know of. Each traps if it gets a
 * wrong value. `out` starts as zeros, and blocks have 128 threads. */
#include "random.h"

#define KERNEL(name) __gpu_kernel void name(u32 *out, const u32 *in, int n)
#define CHECK(condition) ((condition) ? (void)0 : __builtin_trap())
#define BLOCK_FENCE() __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP)
#define FENCE() __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE)
#define T __gpu_thread_id_x()
#define BLOCK __gpu_block_id_x()
#define BLOCKS __gpu_num_blocks_x()
#define NOINLINE __attribute__((noinline))

enum { THREADS = 128 };

static u32 load(u32 *word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }
static void store(u32 *word, u32 value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }
static u32 add(u32 *word, u32 value) { return __atomic_fetch_add(word, value, __ATOMIC_ACQ_REL); }

static void await(u32 *word, u32 value) {
  while (load(word) < value) {
  }
}

/* The last thread to get here finds that all have counted. */
static void check_count(u32 *out) {
  if (add(out + 2, 1) == BLOCKS * THREADS - 1)
    CHECK(out[1] == BLOCKS * THREADS);
}

KERNEL(plain_flag_and_block_fence) {
  SHARED u32 flag, data;
  if (T == 0)
    flag = 0;
  SYNC();
  if (T == 0) {
    while (!flag) /* NOLINT(bugprone-infinite-loop): another thread sets it. */
      BLOCK_FENCE();
    CHECK(data == 42);
  }
  if (T == 100) {
    data = 42;
    BLOCK_FENCE();
    flag = 1;
  }
}

KERNEL(plain_flag_within_a_warp) {
  while (T == 0 && !out[BLOCK])
    FENCE();
  if (T == 1)
    out[BLOCK] = 1;
}

KERNEL(plain_flag_without_fence) {
  u32 *flag = out + BLOCK;
  if (T == 0) {
    while (!*flag) {
    }
    CHECK(load(flag) == 1);
  }
  if (T == 64)
    store(flag, 1);
}

static u32 peek(const u32 *word) { return *word; }

KERNEL(plain_flag_read_by_a_call) {
  u32 seen = T, spins = 0;
  while (!seen) {
    __gpu_thread_suspend();
    seen = peek(out + BLOCK);
    spins++;
  }
  CHECK(T != 0 || (seen == 1 && spins > 0));
  if (T == 64)
    store(out + BLOCK, 1);
}

/* Nothing but the changing address keeps the compiler from reading the flags once. */
KERNEL(plain_flags_in_turn) {
  u32 *flags = out + 4 * BLOCK;
  if (T == 0)
    for (u32 i = 0; flags[i % 4] != 7; i++)
      flags[1000] = i;
  else if (T == 70)
    flags[3] = 7;
}

KERNEL(lanes_go_backwards) {
  SHARED u32 turn, order[THREADS];
  if (T == 0)
    turn = 0;
  SYNC();
  await(&turn, THREADS - 1 - T);
  order[T] = turn;
  store(&turn, THREADS - T);
  SYNC();
  CHECK(order[T ^ 33] == THREADS - 1 - (T ^ 33));
}

KERNEL(spin_lock) {
  while (__atomic_exchange_n(out, 1, __ATOMIC_ACQUIRE)) {
  }
  out[1]++;
  store(out, 0);
  check_count(out);
}

KERNEL(lock_by_retry) {
  u32 old = 0, assumed;
  do {
    assumed = old;
    old = __sync_val_compare_and_swap(out, assumed, 1);
  } while (old != assumed || old != 0);
  out[1]++;
  store(out, 0);
  check_count(out);
}

/* All lanes read one address, yet each must keep its own value across the barrier. */
KERNEL(ticket_kept_across_barrier) {
  SHARED u32 lock, next, seen[THREADS];
  if (T == 0)
    lock = next = 0;
  SYNC();
  while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {
  }
  u32 ticket = next++;
  store(&lock, 0);
  SYNC();
  seen[ticket] = T;
  SYNC();
  CHECK(seen[ticket] == T);
}

KERNEL(shuffle_after_wait) {
  u32 lane = __gpu_lane_id(), *flag = out + BLOCK * THREADS + T - lane, value = T;
  if (lane == 0) {
    await(flag, 1);
    value = 1000;
  }
  if (lane == 5)
    store(flag, 1);
  CHECK(__gpu_shuffle_idx_u32(ALL, 0, value, __gpu_num_lanes()) == 1000);
  CHECK(__gpu_ballot(ALL, value == 1000) == 1);
}

KERNEL(blocks_go_backwards) {
  SHARED u32 place;
  if (T == 0) {
    await(out, BLOCKS - 1 - BLOCK);
    place = out[1]++;
    store(out, BLOCKS - BLOCK);
  }
  SYNC();
  CHECK(place == BLOCKS - 1 - BLOCK);
}

/* Its loop writes, so it cannot be proved to wait. */
KERNEL(busy_wait_for_last_block) {
  if (T == 0 && BLOCK == BLOCKS - 1)
    store(out, 1);
  while (T == 0 && !load(out))
    add(out + 1, 1);
}

KERNEL(grid_barriers) {
  u32 own[4] = {0}, *words = out + 8;
  for (u32 round = 0; round < 4; round++) {
    words[round * BLOCKS * THREADS + BLOCK * THREADS + T] = round + T;
    SYNC();
    if (T == 0) {
      add(out, 1);
      await(out, (round + 1) * BLOCKS);
    }
    SYNC();
    own[(round + in[T]) % 4] = words[round * BLOCKS * THREADS + (BLOCK + 1) % BLOCKS * THREADS + T];
  }
  CHECK(own[0] + own[1] + own[2] + own[3] == 4 * T + 6);
}

KERNEL(one_polls_for_its_block) {
  if (T == 0)
    add(out, 1);
  do {
    SYNC();
    if (T == 0)
      out[1 + BLOCK] = add(out, 0);
    SYNC();
  } while (out[1 + BLOCK] < BLOCKS);
}

KERNEL(barrier_made_of_atomics) {
  SHARED u32 arrived, values[THREADS];
  if (T == 0)
    arrived = 0;
  SYNC();
  for (u32 round = 1; round <= 3; round++) {
    values[T] = round * T;
    add(&arrived, 1);
    await(&arrived, (2 * round - 1) * THREADS);
    CHECK(values[THREADS - 1 - T] == round * (THREADS - 1 - T));
    add(&arrived, 1);
    await(&arrived, 2 * round * THREADS);
  }
}

KERNEL(wait_with_time_limit) {
  u32 tries = 0;
  while (T == 0 && tries < 4000000000 && !load(out + BLOCK))
    tries++;
  if (T == 127)
    store(out + BLOCK, 1);
  CHECK(tries < 4000000000);
}

KERNEL(wait_in_endless_loop) {
  if (T == 0)
    for (;;)
      if (load(out + BLOCK))
        __gpu_exit();
  store(out + BLOCK, 1);
}

KERNEL(loop_with_two_ways_in) {
  if (T == 64)
    store(out + BLOCK, 1);
  if (T > 1)
    return;
  if (T == 0)
    goto second;
first:
  if (load(out + BLOCK))
    return;
  __gpu_thread_suspend();
second:
  if (load(out + BLOCK) != 1)
    goto first;
}

NOINLINE static u32 wait_deep_down(u32 *flag, u32 depth) {
  if (depth)
    return wait_deep_down(flag, depth - 1) * 3 + 1;
  await(flag, THREADS - 1 - T);
  return add(flag, 1);
}

KERNEL(wait_in_recursion) {
  u32 expected = THREADS - 1 - T;
  for (u32 i = 0; i < T % 3; i++)
    expected = expected * 3 + 1;
  CHECK(wait_deep_down(out + BLOCK, T % 3) == expected);
}

static void wait_for_flag(u32 *flag) { await(flag, 1); }
static void set_flag(u32 *flag) { store(flag, 1); }
static void (*volatile const roles[])(u32 *) = {wait_for_flag, set_flag};

KERNEL(wait_in_indirect_call) { roles[T == 3](out + BLOCK); }

NOINLINE static u32 sum_by_halves(u32 *values, u32 thread, u32 half) {
  if (thread < half)
    values[thread] += values[thread + half];
  SYNC();
  u32 sum = half > 1 ? sum_by_halves(values, thread, half / 2) : values[0];
  SYNC();
  return sum;
}

KERNEL(barrier_in_recursion) {
  SHARED u32 values[THREADS];
  values[T] = T;
  SYNC();
  CHECK(sum_by_halves((u32 *)values, T, THREADS / 2) == THREADS * (THREADS - 1) / 2);
}

/* Threads meet at whichever barrier they are at, and those that have ended are not waited for. */
KERNEL(uneven_barriers) {
  SHARED u32 values[THREADS];
  values[T] = T;
  for (u32 i = 0; i <= T % 3; i++)
    SYNC();
  CHECK(values[THREADS - 1 - T] == THREADS - 1 - T);
  SYNC();
}

#ifdef __AMDGPU__
/* However long one lane waits for another block, the wave comes together again. */
KERNEL(warp_reconverges) {
  for (u32 round = 1; round <= 2; round++) {
    CHECK(__gpu_lane_mask() == ALL);
    if (T == 0) {
      add(out, 1);
      await(out, round * BLOCKS);
    }
  }
  CHECK(__gpu_lane_mask() == ALL);
}
#else
KERNEL(meet_across_branch) {
  if (T & 1)
    CHECK(__gpu_shuffle_idx_u32(ALL, 0, T * 3, 32) == T / 32 * 32 + 1000);
  else
    CHECK(__gpu_shuffle_idx_u32(ALL, 1, T + 1000, 32) == (T / 32 * 32 + 1) * 3);
}

KERNEL(named_barriers) {
  SHARED u32 values[64];
  for (u32 round = 0; round < 3; round++) {
    if (T >= 64)
      values[T - 64] = T + round;
    __nvvm_barrier_sync_cnt(1, THREADS);
    if (T < 64) {
      CHECK(values[T] == T + 64 + round);
      __nvvm_barrier_sync_cnt(2, 64);
    }
    __nvvm_barrier_sync_cnt(3, THREADS);
  }
}
#endif
