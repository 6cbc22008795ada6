/* A runner's view of one region, with its memory of past accesses there.
 *
 * A granule of memory has up to three cells: its last plain write, a plain read and an atomic
 * access. They are made a chunk and a kind at a time, with granules as large as the accesses allow.
 */
#pragma once

#include "observers/check/defined.h"
#include "observers/check/kernel/threads.h"

/* From the top: time, thread, two flags, place. 0 is no access. */
typedef uint64_t cell;
enum {
  CELL_WRITES = 1 << PLACE_BITS,
  CELL_LOCKED = CELL_WRITES << 1, /* a volatile write by a thread that had taken a lock */
  CELL_THREAD_SHIFT = PLACE_BITS + 2,
  CELL_TIME_SHIFT = CELL_THREAD_SHIFT + THREAD_BITS,
  ATOMIC_CELLS = ATOMIC_WRITE, /* atomic reads are there too */
  CELL_KINDS,
};

struct chunk {
  cell *cells[CELL_KINDS];
  unsigned granule_shift;
};

/* Shadows are recycled but never freed, because site slots keep pointers to them. */
struct shadow {
  uintptr_t start;
  size_t size; /* 0 while it is closed */
  uintptr_t shift;
  struct region *region;
  struct chunk *chunks; /* null unless the region is watched */
  bool is_shared;
  bool lasts;      /* other operations can use the memory too, so it has a history */
  uint32_t serial; /* the region's */
  /* For shared memory: the read of the first undefined value from which something here has been
   * computed, or NO_PLACE. */
  uint32_t spoiled_by;
  FERRY_LIST(size_t) used; /* the chunks that have cells */
  struct shadow *next_spare;
};

/* These stand for memory that is valid and has nothing to check, and for an access that is dropped.
 * Both are closed. */
extern struct shadow ferry_unchecked, ferry_invalid;

static inline bool ferry_shadow_holds(const struct shadow *shadow, uintptr_t address, size_t size) {
  size_t offset = address - shadow->start;
  return offset < shadow->size && size <= shadow->size - offset;
}

/* For a block's own variables. */
struct shadow *ferry_shadow_create(struct runner *runner, struct region *region);
/* Forgets its accesses, and makes it hold no address. */
void ferry_shadow_close(struct runner *runner, struct shadow *shadow);
void ferry_shadow_recycle(struct runner *runner, struct shadow *shadow);

/* For all other memory, which the runner keeps a list of. */
struct shadow *ferry_shadow_of(struct runner *runner, struct region *region);
void ferry_shadows_forget(struct runner *runner, const struct region *region);
/* Forgets those whose regions the host has freed. */
void ferry_shadows_review(struct runner *runner);
/* Turns all cells into fresh marks (history.h). */
void ferry_shadows_fold(struct runner *runner);
void ferry_shadows_drop(struct runner *runner);

/* Gives the chunk cells of `kind`, for granules no larger than `shift` says. */
void ferry_shadow_prepare(struct runner *runner, struct shadow *shadow, size_t index, unsigned kind,
                          unsigned shift);

static inline epoch ferry_cell_time(cell past) { return past >> CELL_TIME_SHIFT; }
static inline uint32_t ferry_cell_place(cell past) { return past & ferry_low_bits(PLACE_BITS); }
static inline uint32_t ferry_cell_thread(cell past) {
  return past >> CELL_THREAD_SHIFT & ferry_low_bits(THREAD_BITS);
}
