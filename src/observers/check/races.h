/* Finds data races, by remembering past accesses in shadow memory.
 *
 * A granule of memory has up to three cells: its last plain write, a plain read and an atomic
 * access. Of reads that are not ordered the first stays, which loses little, because threads run in
 * turns as long as they can. The shadow is made a chunk and a kind of cell at a time, with granules
 * as large as the accesses allow, and lasts for one launch. */
#pragma once

#include "observers/check/order.h"

enum access_kind { PLAIN_WRITE, PLAIN_READ, ATOMIC_WRITE, ATOMIC_READ };

/* From the top: time, thread, whether it writes, place. 0 is no access. */
typedef uint64_t cell;
enum {
  CELL_WRITES = 1 << PLACE_BITS,
  CELL_THREAD_SHIFT = PLACE_BITS + 1,
  CELL_TIME_SHIFT = CELL_THREAD_SHIFT + THREAD_BITS,
  CHUNK_SIZE = 1024,
  ATOMIC_CELLS = ATOMIC_WRITE,
};

struct chunk {
  cell *cells[ATOMIC_CELLS + 1];
  unsigned granule_shift;
};

struct shadow {
  size_t first, end; /* of the chunks that are in use */
  struct chunk chunks[];
};

struct access {
  struct region *region;
  size_t offset, size;
  enum access_kind kind;
  uint32_t place;
  const void *value; /* the bytes that a plain write stores, or null if unknown */
};

void ferry_races_check(const struct access *access);
void ferry_races_forget(struct region *region);
/* Forgets all accesses. */
void ferry_races_reset(void);

static inline epoch ferry_cell_time(cell past) { return past >> CELL_TIME_SHIFT; }
static inline uint32_t ferry_cell_place(cell past) { return past & ferry_low_bits(PLACE_BITS); }
static inline uint32_t ferry_cell_thread(cell past) {
  return past >> CELL_THREAD_SHIFT & ferry_low_bits(THREAD_BITS);
}

static inline cell ferry_cell_now(const struct thread *thread, bool writes, uint32_t place) {
  return ferry_checker.now << CELL_TIME_SHIFT | (cell)thread->index << CELL_THREAD_SHIFT |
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
ferry_races_check_quickly(const struct thread *thread, const struct region *region, size_t offset,
                          size_t size, bool writes, uint32_t place) {
  if (!region->shadow)
    return false;
  const struct chunk *chunk = &region->shadow->chunks[offset / CHUNK_SIZE];
  cell *written = chunk->cells[PLAIN_WRITE], *read = chunk->cells[PLAIN_READ];
  if (size != 1u << chunk->granule_shift || offset & (size - 1) || chunk->cells[ATOMIC_CELLS] ||
      !(writes ? written : read))
    return false;
  size_t index = offset % CHUNK_SIZE >> chunk->granule_shift;
  if (written && !ferry_cell_is_past(thread, written[index]))
    return false;
  bool after_read = !read || ferry_cell_is_past(thread, read[index]);
  if (after_read)
    (writes ? written : read)[index] = ferry_cell_now(thread, writes, place);
  if (after_read || writes)
    return after_read;
  epoch time = ferry_cell_time(read[index]);
  return time >= thread->block->resume_time || time < thread->block->start_time;
}
