/* Locks and critical sections. */
#include "openmp/state.h"

/* An omp_lock_t, an omp_nest_lock_t, or the start of a critical section's name. */
struct lock {
  uint32_t holder; /* 0 when free */
  uint32_t depth;
};

/* Threads that are resident together are close in the grid, so 31 bits tell them apart. */
static uint32_t own_name(void) { return (uint32_t)gpu_thread_in_grid() << 1 | 1; }

void omp_init_lock(struct lock *lock) { *lock = (struct lock){0}; }
void omp_init_lock_with_hint(struct lock *lock, int hint) { omp_init_lock(lock); }
void omp_destroy_lock(struct lock *lock) {}

int omp_test_lock(struct lock *lock) {
  uint32_t nobody = 0;
  if (!gpu_compare_exchange(&lock->holder, &nobody, own_name()))
    return false;
  gpu_fence_device(__ATOMIC_ACQUIRE);
  return true;
}

/* For a caller that is the only running lane of its warp, or whose warp is not in lock step. */
void __ferry_omp_set_lock_in_turn(struct lock *lock) {
  while (!omp_test_lock(lock))
    gpu_pause();
}

/* The thread itself, or on AMD any lane of its wave. */
static bool cannot_run_meanwhile(uint32_t holder) {
  if (GPU_IS_NVIDIA || !holder)
    return holder == own_name();
  uint32_t lane = __gpu_lane_id();
  uint32_t holder_lane = (holder - own_name() + 2 * lane) / 2;
  uint32_t holder_thread = gpu_thread_in_block() - lane + holder_lane;
  return holder_lane < __gpu_num_lanes() && holder_thread < gpu_block_size();
}

void omp_set_lock(struct lock *lock) {
  while (!omp_test_lock(lock)) {
    if (cannot_run_meanwhile(gpu_load(&lock->holder)))
      __ferry_omp_stop("ferry: error: omp_set_lock would wait for ever, since this thread or "
                       "another of its AMD wave holds the lock; unset a lock on every path that "
                       "sets it, with no barrier between, or use 'critical'\n");
    gpu_pause();
  }
}

void omp_unset_lock(struct lock *lock) {
  gpu_fence_device(__ATOMIC_RELEASE);
  gpu_store(&lock->holder, 0);
}

void omp_init_nest_lock(struct lock *lock) { omp_init_lock(lock); }
void omp_init_nest_lock_with_hint(struct lock *lock, int hint) { omp_init_lock(lock); }
void omp_destroy_nest_lock(struct lock *lock) {}

int omp_test_nest_lock(struct lock *lock) {
  if (gpu_load(&lock->holder) != own_name() && !omp_test_lock(lock))
    return 0;
  return (int)++lock->depth;
}

void __ferry_omp_set_nest_lock_in_turn(struct lock *lock) {
  while (!omp_test_nest_lock(lock))
    gpu_pause();
}

void omp_set_nest_lock(struct lock *lock) {
  if (gpu_load(&lock->holder) != own_name())
    omp_set_lock(lock);
  lock->depth++;
}

void omp_unset_nest_lock(struct lock *lock) {
  if (--lock->depth == 0)
    omp_unset_lock(lock);
}

/* Clang lets the lanes of a warp in one at a time. */
void __kmpc_critical(location at, int32_t thread, struct lock *name) {
  __ferry_omp_set_lock_in_turn(name);
}

void __kmpc_end_critical(location at, int32_t thread, struct lock *name) { omp_unset_lock(name); }

void __kmpc_critical_with_hint(location at, int32_t thread, struct lock *name, int32_t hint) {
  __kmpc_critical(at, thread, name);
}

/* For compiler/fixes/openmp_locks.c, which lets the lanes of an AMD wave hold locks in turn. */
int32_t __ferry_omp_has_turn(int32_t is_done) {
  uint64_t waiting = __gpu_ballot(~0ull, !is_done);
  return !is_done && gpu_lane_rank(waiting) == 0;
}

int32_t __ferry_omp_any_waits(int32_t is_done) { return __gpu_ballot(~0ull, !is_done) != 0; }

/* For compiler/fixes/openmp_reduction_lengths.c. */
static struct lock combining;
void __ferry_omp_begin_combining(void) { omp_set_lock(&combining); }
void __ferry_omp_begin_combining_in_turn(void) { __ferry_omp_set_lock_in_turn(&combining); }
void __ferry_omp_end_combining(void) { omp_unset_lock(&combining); }
