/* Barriers, single and masked. */
#include "openmp/state.h"

/* The hardware barrier takes the whole block, so a smaller team counts arrivals. Every lane does
 * the same, which keeps this safe where a warp runs in lock step. */
OUTLINED static void wait_for_team(uint32_t size) {
  gpu_fence_block(__ATOMIC_RELEASE);
  uint64_t ticket = gpu_fetch(add, &__ferry_omp_arrivals, 1);
  uint64_t goal = ticket - ticket % size + size;
  while (gpu_load(&__ferry_omp_arrivals) < goal)
    gpu_pause();
  gpu_fence_block(__ATOMIC_ACQUIRE);
}

void __kmpc_barrier(location at, int32_t thread) {
  uint32_t size = own_place().count;
  if (size <= 1)
    return;
  if (size == __gpu_num_threads_x())
    gpu_sync_block_unaligned();
  else
    wait_for_team(size);
}

INLINED void __ferry_omp_plain_barrier(location at, int32_t thread) { gpu_sync_block(); }

/* Cancellation is off on the device, as omp_get_cancellation says. */
int32_t __kmpc_cancel(location at, int32_t thread, int32_t kind) { return false; }
int32_t __kmpc_cancellationpoint(location at, int32_t thread, int32_t kind) { return false; }

int32_t __kmpc_cancel_barrier(location at, int32_t thread) {
  __kmpc_barrier(at, thread);
  return false;
}

int32_t __kmpc_masked(location at, int32_t thread, int32_t filter) {
  return own_place().id == (uint32_t)filter;
}

int32_t __kmpc_master(location at, int32_t thread) { return own_place().id == 0; }
int32_t __kmpc_single(location at, int32_t thread) { return own_place().id == 0; }
void __kmpc_end_masked(location at, int32_t thread) {}
void __kmpc_end_master(location at, int32_t thread) {}
void __kmpc_end_single(location at, int32_t thread) {}
