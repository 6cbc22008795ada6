/* A place is a site together with the calls that led to it: a whole call stack in one small number.
 * Places outlive the code that they are in. */
#pragma once

#include "abi/checked.h"
#include "observers/source.h"
#include "runtime/types.h"
#include "support/alloc.h"

enum { PLACE_BITS = 18, NO_PLACE = 0 };

struct place {
  uint32_t caller, depth, serial;
  uint32_t size, flags; /* as in the site */
  uint64_t meeting, follows;
  const struct ferry_source_frame *frame;
  uint32_t reported; /* a bit for each rule */
  bool raced_first;  /* a write came later that nothing made this read wait for */
  /* What the last read here found undefined: an address, or a local variable. */
  uintptr_t undefined_at;
  const struct ferry_checked_object *unset;
};

void ferry_places_begin(void);
struct place *ferry_place(uint32_t place);
/* Also gives the site its serial number, which is not 0. */
uint32_t ferry_place_make(struct ferry_site *site, uint32_t caller);

/* Whether a thread at `place` has gone round the barrier or warp operation at `meeting`. */
bool ferry_place_bypasses(uint32_t place, uint32_t meeting);

/* Return addresses on the host, innermost first. */
enum { CALLER_LIMIT = 32 };
struct callers {
  size_t count;
  void *items[CALLER_LIMIT];
};
/* A lasting copy of the calling thread's. */
const struct callers *ferry_callers_here(void);

/* Where something was done: by the host if there is an origin, else by a kernel. */
struct trail {
  const struct ferry_origin *origin;
  const struct callers *callers; /* may be null */
  uint32_t place;
};

static inline struct trail ferry_at(uint32_t place) { return (struct trail){.place = place}; }
/* A trail that holds a lasting copy of `origin`. Either argument may be null. */
struct trail ferry_trail_of(const struct ferry_origin *origin, const struct callers *callers);
static inline struct trail ferry_trail_here(const struct ferry_origin *origin) {
  return ferry_trail_of(origin, ferry_callers_here());
}
