/* Which accesses happen before which. */
#pragma once

#include "observers/check/threads.h"

/* Whether what thread `other` did at `time` happens before what `thread` does now. */
bool ferry_order_knows(const struct thread *thread, uint32_t other, epoch time);

/* The same for a thread of the same block, by barriers and warp operations alone. */
static inline bool ferry_order_met(const struct thread *thread, uint32_t other, epoch time) {
  if (other == thread->index || time < thread->block->barrier_time)
    return true;
  uint32_t warp_size = thread->block->launch->warp_size;
  if ((other ^ thread->index) >= warp_size)
    return false;
  return time < thread->warp_time ||
         (thread->has_lane_times && time < thread->lane_times[other & (warp_size - 1)]);
}

/* The threads have met: all that are left of a block, or some lanes of one warp. `whole` says that
 * no lane of the warp that has accessed memory is left out. */
void ferry_order_barrier(struct thread **threads, size_t count);
void ferry_order_warp(struct thread **threads, size_t count, bool whole);

void ferry_order_fence(struct thread *thread, enum scope scope);
/* For an atomic read and an atomic write of the variable with this slot. */
void ferry_order_acquire(struct thread *thread, unsigned slot);
void ferry_order_release(struct thread *thread, unsigned slot);
