/* Finds data races among the threads of one launch, from the cells of shadows.h. Of reads that are
 * not ordered the first stays, which loses little, because threads run in turns as long as they
 * can. */
#pragma once

#include "observers/check/kernel/order.h"
#include "observers/check/kernel/shadows.h"

enum race_cause {
  NO_RACE,
  UNORDERED,
  NARROW_ATOMIC,  /* between blocks, and one of the two atomics has only its block's scope */
  LOST_UPDATE,    /* two volatile writes */
  STALE_VOLATILE, /* a volatile read of data, after a wait that does not cover the write */
};

/* For the running thread. */
void ferry_races_check(const struct access *access);

static inline cell ferry_cell_now(const struct runner *runner, bool writes, uint32_t place) {
  return runner->now << CELL_TIME_SHIFT | (cell)runner->running->index << CELL_THREAD_SHIFT |
         (writes ? CELL_WRITES : 0) | place;
}

/* True only if the access is ordered; false also where finding out would be slow. */
static inline __attribute__((always_inline)) bool ferry_cell_is_past(const struct thread *thread,
                                                                     cell past) {
  epoch time = ferry_cell_time(past);
  return !past || (time >= thread->block->resume_time &&
                   ferry_order_met(thread, ferry_cell_thread(past), time));
}

/* Handles the usual plain access, which covers one granule and is plainly ordered. */
static inline __attribute__((always_inline)) bool
ferry_races_check_quickly(const struct runner *runner, const struct shadow *shadow, size_t offset,
                          size_t size, bool writes, uint32_t place) {
  const struct thread *thread = runner->running;
  const struct chunk *chunk = &shadow->chunks[offset / CHUNK_SIZE];
  cell *written = chunk->cells[PLAIN_WRITE], *read = chunk->cells[PLAIN_READ];
  if (size != 1u << chunk->granule_shift || offset & (size - 1) || chunk->cells[ATOMIC_CELLS] ||
      !(writes ? written : read))
    return false;
  size_t index = offset % CHUNK_SIZE >> chunk->granule_shift;
  if (written && !ferry_cell_is_past(thread, written[index]))
    return false;
  bool after_read = !read || ferry_cell_is_past(thread, read[index]);
  if (after_read)
    (writes ? written : read)[index] = ferry_cell_now(runner, writes, place);
  if (after_read || writes)
    return after_read;
  epoch time = ferry_cell_time(read[index]);
  return time >= thread->block->resume_time || time < thread->block->start_time;
}
