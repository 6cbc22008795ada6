/* Which accesses of a launch happen before which. */
#pragma once

#include "observers/check/kernel/threads.h"

/* Whether what thread `other` did at `time` happens before what `thread` does now. */
bool ferry_order_knows(const struct thread *thread, uint32_t other, epoch time);
/* Whether it would, if `thread` made an acquire of the whole device's scope first. */
bool ferry_order_has_heard(const struct thread *thread, uint32_t other, epoch time);
/* Whether the thread has read a release of the variable, and so all atomic writes to it before
 * that. */
bool ferry_order_has_seen(const struct thread *thread, uintptr_t address);

/* The same as ferry_order_knows for a thread of the same block, by barriers and warp operations
 * alone. */
static inline __attribute__((always_inline)) bool ferry_order_met(const struct thread *thread,
                                                                  uint32_t other, epoch time) {
  if (other == thread->index || time < thread->block->barrier_time)
    return true;
  uint32_t warp_size = thread->block->warp_size;
  if ((other ^ thread->index) >= warp_size)
    return false;
  return time < thread->warp_time ||
         (thread->has_lane_times && time < thread->lane_times[other & (warp_size - 1)]);
}

/* The threads have met: all that are left of a block, or some lanes of one warp. `whole` says that
 * no lane of the warp that has accessed memory is left out. */
void ferry_order_barrier(struct thread **threads, size_t count);
void ferry_order_warp(struct thread **threads, size_t count, bool whole);

/* The two halves of a fence. */
void ferry_order_release(struct thread *thread, enum scope scope);
void ferry_order_acquire(struct thread *thread, enum scope scope);
/* An atomic read and an atomic write. The id of a named barrier can stand for an address. */
void ferry_order_read(struct thread *thread, uintptr_t address);
void ferry_order_write(struct thread *thread, uintptr_t address);
/* The same with acquire or release order. Unlike a fence, that holds for this variable alone. */
void ferry_order_read_acquiring(struct thread *thread, uintptr_t address, enum scope scope);
void ferry_order_write_releasing(struct thread *thread, uintptr_t address, enum scope scope);

void ferry_order_end_block(struct block *block);
/* Empties a runner's or a block's table of atomic variables. */
void ferry_order_forget(struct ferry_table *atomics);
