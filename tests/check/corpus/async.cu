/* cp.async, mbarrier and named barriers, which are NVIDIA's alone. */
#include "buffer.h"
#include "cases.h"

#define INLINE static __device__ __forceinline__ __attribute__((nodebug))

INLINE unsigned shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }

INLINE void copy_async(int *to, const int *from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared_address(to)), "l"(from));
}
INLINE void commit() { asm volatile("cp.async.commit_group;"); }
template <int Kept> INLINE void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Kept) : "memory");
}

KERNEL(wait_missing, 2, 32) {
  __shared__ int tile[32];
  copy_async(&tile[threadIdx.x], data + threadIdx.x);
  commit();
  if (!bug)
    wait_for_copies<0>();
  __syncthreads();
  data[64 + blockIdx.x * 32 + threadIdx.x] = tile[31 - threadIdx.x]; // wait_missing: async-copy
}

KERNEL(wrong_group, 1, 32) {
  __shared__ int tiles[2][32];
  for (int stage = 0; stage < 2; stage++) {
    copy_async(&tiles[stage][threadIdx.x], data + threadIdx.x);
    commit();
  }
  wait_for_copies<1>();
  data[64 + threadIdx.x] = tiles[bug][threadIdx.x]; // wrong_group: async-copy
}

KERNEL(barrier_before_wait, 1, 64) {
  __shared__ int tile[64];
  copy_async(&tile[threadIdx.x], data + threadIdx.x);
  commit();
  __syncthreads();
  wait_for_copies<0>();
  if (!bug)
    __syncthreads();
  data[64 + threadIdx.x] = tile[threadIdx.x / 2]; // barrier_before_wait: data-race
}

typedef unsigned long long mbarrier;

INLINE void init(mbarrier *barrier, unsigned count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(count));
}
INLINE void invalidate(mbarrier *barrier) {
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(shared_address(barrier)));
}
INLINE void arrive_and_wait(mbarrier *barrier) {
  unsigned long long token;
  unsigned done, address = shared_address(barrier);
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(token) : "r"(address) : "memory");
  do // NOLINT(bugprone-infinite-loop): the assembly sets `done`
    asm volatile(
        "{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(address), "l"(token)
        : "memory");
  while (!done);
}

/* The barrier also orders the tile. */
KERNEL(never_initialised, 1, 64) {
  __shared__ mbarrier barriers[2];
  __shared__ int tile[64];
  if (threadIdx.x == 0)
    init(&barriers[0], 64);
  __syncthreads();
  tile[threadIdx.x] = 1;
  arrive_and_wait(&barriers[bug]); // never_initialised: mbarrier
  data[threadIdx.x] = tile[63 - threadIdx.x];
}

KERNEL(used_after_inval, 1, 1) {
  __shared__ mbarrier barrier;
  init(&barrier, 1);
  invalidate(&barrier);
  if (!bug)
    init(&barrier, 1);
  arrive_and_wait(&barrier); // used_after_inval: mbarrier
}

KERNEL(overwritten, 1, 1) {
  __shared__ mbarrier words[2];
  init(&words[0], 1);
  words[!bug] = 0;
  arrive_and_wait(&words[0]); // overwritten: mbarrier
}

KERNEL(too_few_arrive, 1, 32) {
  __shared__ mbarrier barrier;
  if (threadIdx.x == 0)
    init(&barrier, 32 + bug);
  __syncthreads();
  arrive_and_wait(&barrier); // too_few_arrive: deadlock
}

KERNEL(named_count, 1, 128) {
  if (threadIdx.x < 64)
    asm volatile("bar.sync 3, %0;" ::"r"(bug ? 96 : 64)); // named_count: deadlock
  __syncthreads();
}

KERNEL(overwritten_in_flight, 1, 32) {
  __shared__ int tile[32];
  copy_async(&tile[threadIdx.x], data + threadIdx.x);
  commit();
  if (!bug)
    wait_for_copies<0>();
  tile[threadIdx.x] = 5; // overwritten_in_flight: async-copy
  wait_for_copies<0>();
  __syncthreads();
  data[64 + threadIdx.x] = tile[31 - threadIdx.x];
}

/* Only the mbarrier waits for the copies that are handed to it. */
KERNEL(mbarrier_not_awaited, 1, 64) {
  __shared__ mbarrier barrier;
  __shared__ int tile[64];
  if (threadIdx.x == 0)
    init(&barrier, 64);
  __syncthreads();
  copy_async(&tile[threadIdx.x], data + threadIdx.x);
  asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(shared_address(&barrier)));
  if (bug)
    __syncthreads();
  else
    arrive_and_wait(&barrier);
  data[64 + threadIdx.x] = tile[63 - threadIdx.x]; // mbarrier_not_awaited: async-copy
}

KERNEL(bulk_not_awaited, 1, 64) {
  __shared__ mbarrier barrier;
  __shared__ __align__(16) int tile[64];
  if (threadIdx.x == 0) {
    init(&barrier, 64);
    asm volatile("mbarrier.expect_tx.shared.b64 [%0], 256;" ::"r"(shared_address(&barrier)));
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1], 256, [%2];" ::"r"(shared_address(tile)),
                 "l"(data), "r"(shared_address(&barrier))
                 : "memory");
  }
  __syncthreads();
  if (!bug)
    arrive_and_wait(&barrier);
  data[64 + threadIdx.x] = tile[threadIdx.x]; // bulk_not_awaited: async-copy
}

KERNEL(init_not_awaited, 1, 64) {
  __shared__ mbarrier barrier;
  if (threadIdx.x == 0)
    init(&barrier, 64);
  if (!bug)
    __syncthreads();
  arrive_and_wait(&barrier); // init_not_awaited: mbarrier
}

KERNEL(count_of_zero, 1, 1) {
  __shared__ mbarrier barrier;
  init(&barrier, !bug); // count_of_zero: mbarrier
}

INLINE void arrive_for(mbarrier *barrier, unsigned count) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
               "r"(count));
}

KERNEL(too_many_arrive, 1, 1) {
  __shared__ mbarrier barrier;
  init(&barrier, 2);
  arrive_for(&barrier, 2 + bug); // too_many_arrive: mbarrier
}

CORPUS(PROGRAM(wait_missing), PROGRAM(wrong_group), PROGRAM(barrier_before_wait),
       PROGRAM(never_initialised), PROGRAM(used_after_inval), PROGRAM(overwritten),
       PROGRAM(too_few_arrive), PROGRAM(named_count), PROGRAM(overwritten_in_flight),
       PROGRAM(mbarrier_not_awaited), PROGRAM(bulk_not_awaited), PROGRAM(init_not_awaited),
       PROGRAM(count_of_zero), PROGRAM(too_many_arrive))
